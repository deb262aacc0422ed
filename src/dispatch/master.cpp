#include "dispatch/master.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/clock.hpp"
#include "core/hash.hpp"
#include "dispatch/signals.hpp"
#include "results/journal/record_codec.hpp"

namespace pherosweep {

Master::Master(Communicator& communicator, ThreadConfig thread_config)
    : communicator_(communicator),
      thread_config_(thread_config),
      thread_counts_by_rank_(static_cast<std::size_t>(communicator.size())) {
  thread_counts_by_rank_[0] = static_cast<std::size_t>(thread_config.count);
}

Master::~Master() {
  stop_workers();
  for (int running_count = communicator_.size() - 1;
       running_count > 0 || !communicator_.are_sends_complete();) {
    const std::optional<Message> message = communicator_.receive();
    if (!message) sleep_for(poll_period);
    if (message && message->tag == Tag::stopped) --running_count;
  }
}

void Master::stop_workers() {
  if (std::exchange(has_sent_stop_, true)) return;
  for (int rank = 1; rank < communicator_.size(); ++rank) communicator_.send(rank, Tag::stop);
}

std::size_t Master::wait_for_workers() {
  while (receive_message(), std::count(thread_counts_by_rank_.begin(), thread_counts_by_rank_.end(), 0) > 0) {
    throw_if_stop_requested();
    sleep_for(poll_period);
  }
  return std::reduce(thread_counts_by_rank_.begin(), thread_counts_by_rank_.end());
}

void Master::run(const ValidatedSweep& runs, RunQueue& run_queue, const ResultCallback& on_results) {
  SimulationThreadPool thread_pool(runs.get_sweep(), runs.get_input_cache(), thread_config_);
  LoadBalancer load_balancer(runs, run_queue, thread_counts_by_rank_);
  for (bool should_continue = true;
       should_continue && !run_queue.is_complete() && !is_worker_signaled_ && !is_stop_requested();) {
    dispatch_runs(load_balancer, thread_pool);
    thread_pool.wait_for_results(communicator_.size() > 1 ? poll_period : report_period);
    const ResultBatch results = collect_results(load_balancer, thread_pool);
    should_continue = on_results(results.runs, results.records);
    for (std::size_t index = 0; index < results.runs.size(); ++index) {
      run_queue.on_run_finished(results.runs[index], {results.records[index].result.metrics.cpu_time});
    }
  }
  stop_workers();
}

void Master::dispatch_runs(LoadBalancer& load_balancer, SimulationThreadPool& thread_pool) {
  const LoadBalancer::DispatchPlan plan = load_balancer.assign_runs();
  for (const auto& [rank, batch] : plan.batches) {
    if (rank == 0) {
      thread_pool.submit_runs(batch, plan.is_last);
    } else {
      communicator_.send(static_cast<int>(rank), plan.is_last ? Tag::last_runs : Tag::runs, pack_runs(batch));
    }
  }
  for (const std::size_t rank : plan.ranks_to_revoke) {
    if (rank == 0) {
      load_balancer.requeue_runs(0, thread_pool.revoke_queued_runs());
    } else {
      communicator_.send(static_cast<int>(rank), Tag::revoke);
    }
  }
}

std::optional<Message> Master::receive_message() {
  while (std::optional<Message> message = communicator_.receive()) {
    if (message->tag == Tag::error)
      throw InputError(fmt::format("rank {}: {}", message->source, message->bytes));
    if (message->tag == Tag::signaled) {
      is_worker_signaled_ = true;
    } else if (message->tag == Tag::ready) {
      thread_counts_by_rank_[static_cast<std::size_t>(message->source)] = std::stoul(message->bytes);
    } else {
      return message;
    }
  }
  return std::nullopt;
}

Master::ResultBatch Master::collect_results(LoadBalancer& load_balancer, SimulationThreadPool& thread_pool) {
  ResultBatch results{{}, thread_pool.collect_results()};
  const auto complete_new_runs = [&](std::size_t rank) {
    for (const RunRecord& record : std::span(results.records).subspan(results.runs.size())) {
      const std::optional<std::size_t> run = load_balancer.complete_run(rank, record.simulation);
      if (!run) {
        throw std::runtime_error(fmt::format(
            "rank {} does not have the same program, sweep and input files as rank 0: {}", rank,
            record.is_ok() ? fmt::format("it returned simulation {}, which was not assigned to it",
                                         format_hash(record.simulation))
                           : record.error));
      }
      results.runs.push_back(*run);
    }
  };
  complete_new_runs(0);
  while (const std::optional<Message> message = receive_message()) {
    const auto rank = static_cast<std::size_t>(message->source);
    if (message->tag == Tag::revoked_runs) {
      load_balancer.requeue_runs(rank, unpack_runs(message->bytes));
      continue;
    }
    for (std::string_view bytes = message->bytes; !bytes.empty();)
      results.records.push_back(decode_record(bytes).value());
    complete_new_runs(rank);
  }
  return results;
}

}  // namespace pherosweep
