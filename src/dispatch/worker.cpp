#include "dispatch/worker.hpp"

#include "core/clock.hpp"
#include "dispatch/signals.hpp"
#include "dispatch/simulation_thread_pool.hpp"
#include "results/journal/record_codec.hpp"

namespace pherosweep {
namespace {

constexpr int master_rank = 0;

void send_results(Communicator& communicator, SimulationThreadPool& thread_pool) {
  std::string bytes;
  for (const RunRecord& record : thread_pool.collect_results()) encode_record(record, bytes);
  if (!bytes.empty()) communicator.send(master_rank, Tag::results, std::move(bytes));
}

void simulate_until_stopped(Communicator& communicator, SimulationThreadPool& thread_pool) {
  bool has_reported_signal = false;
  for (Seconds next_report_time{};;) {
    while (const std::optional<Message> message = communicator.receive()) {
      if (message->tag == Tag::stop) return;
      if (message->tag == Tag::revoke) {
        send_results(communicator, thread_pool);
        communicator.send(master_rank, Tag::revoked_runs, pack_runs(thread_pool.revoke_queued_runs()));
      } else {
        thread_pool.submit_runs(unpack_runs(message->bytes), message->tag == Tag::last_runs);
      }
    }
    if (thread_pool.wait_for_results(poll_period) || get_wall_time() >= next_report_time) {
      send_results(communicator, thread_pool);
      next_report_time = get_wall_time() + report_period;
    }
    if (is_stop_requested() && !std::exchange(has_reported_signal, true))
      communicator.send(master_rank, Tag::signaled);
  }
}

}  // namespace

void run_worker(Communicator& communicator, ThreadConfig thread_config,
                const std::function<Sweep()>& load_sweep) {
  try {
    const Sweep sweep = load_sweep();
    InputFileCache inputs;
    SimulationThreadPool thread_pool(sweep, inputs, thread_config);
    communicator.send(master_rank, Tag::ready, std::to_string(thread_config.count));
    simulate_until_stopped(communicator, thread_pool);
  } catch (const std::exception& error) {
    communicator.send(master_rank, Tag::error, error.what());
    for (std::optional<Message> message; !message || message->tag != Tag::stop;
         message = communicator.receive()) {
      sleep_for(poll_period);
    }
  }
  communicator.send(master_rank, Tag::stopped);
  while (!communicator.are_sends_complete()) sleep_for(poll_period);
}

}  // namespace pherosweep
