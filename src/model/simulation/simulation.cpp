#include "model/simulation/simulation.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <stdexcept>

#include "core/clock.hpp"
#include "core/prefetch.hpp"
#include "core/string_utils.hpp"
#include "model/simulation/components.hpp"
#include "model/simulation/round_summary.hpp"
#include "model/simulation/stall_detector.hpp"
#include "model/yarn/policy_validation.hpp"

namespace pherosweep {
namespace {

/// The main loop of one run: advances the clock, and routes each event to the component that handles it.
class Simulation : private Components {
 public:
  Simulation(const Scenario& scenario, const Cluster& cluster, RandomKey key,
             const ExecutionOptions& execution, Observer& observer)
      : Components(scenario, cluster, key, execution, observer),
        workload_(*scenario.workload),
        observer_(observer),
        key_(key),
        stall_detector_(cluster.worker_count) {}

  RunResult run() {
    if (view.config.faults.node_failure_count > 0)
      failure_injector.schedule_failures(workload_.jobs.front().submit_time, key_ / "losses");
    RunResult result;
    for (int round_index = 0; round_index < view.config.round_count; ++round_index) {
      if (round_index > 0) result.earlier_rounds.push_back(result.metrics);
      for (const auto& column : get_round_columns()) metrics.*column.member = 0;
      run_round(round_index);
      if (round_index + 1 == view.config.round_count) cancel_background_transfers();
      static_cast<SchedulerMetrics&>(metrics) = policies.scheduler->take_metrics();
      validate_scheduler_metrics(metrics);
      result.jobs = app_masters.take_job_metrics();
      metrics.makespan_bound = lower_bounds.finish_round(result.jobs).value;
      result.metrics = summarize_round(metrics, view.cluster,
                                       {.jobs = result.jobs,
                                        .map_latencies = collector.take_map_latencies(),
                                        .usage = transfers.take_counters(),
                                        .resource_time = containers.take_resource_time()});
    }
    result.metrics.flows = static_cast<double>(transfers.get_flow_count());
    return result;
  }

 private:
  /// The order within one instant is: the EventLoop's events, a change of interference, rebalancing, the
  /// scheduler's review, and heartbeats.
  void run_round(int round_index) {
    observer_.on_round_started(round_index);
    jobs.start_round(round_index);
    arrivals.start_round();

    while (jobs.get_ended_job_count() < workload_.jobs.size()) {
      arrivals.continue_chain();
      const Seconds next_event_time = events.get_next_time();
      const Seconds next_scheduler_time = std::min(get_review_time(), heartbeats.get_next_time(view.now));
      if (next_event_time == infinite_time &&
          (next_scheduler_time == infinite_time || stall_detector_.is_stalled(view.now)))
        throw_stalled();
      const Seconds next_timer_time = get_next_periodic_time();
      const Seconds now = std::min({next_event_time, next_scheduler_time, next_timer_time});
      progress_reporter.record_until(now);
      view.now = now;
      transfers.advance_to(now);
      if (now == next_event_time) process_due_events();
      interference.advance_to_now();
      if (now >= rebalancer.get_next_time()) rebalancer.rebalance(now);
      if (now == next_event_time) continue;
      if (now < next_timer_time) {
        invoke_scheduler(next_event_time);
      } else {
        stall_detector_.record_timer();
      }
      execution_context.count_event();
    }
  }

  /// Returns the time of the next change of interference or rebalancing. Neither wakes an idle cluster.
  Seconds get_next_periodic_time() const {
    const bool is_idle = jobs.get_active_job_count() + copier.get_active_copy_count() == 0;
    return is_idle ? infinite_time
                   : std::min(interference.get_next_change_time(), rebalancer.get_next_time());
  }

  Seconds get_review_time() const {
    const Seconds time = policies.scheduler->get_next_review_time();
    if (time >= view.now) return time;
    validate_review_time(time);
    return view.now;
  }

  /// Runs the review or the heartbeat that is due. No heartbeat is skipped beyond `next_event_time`.
  void invoke_scheduler(Seconds next_event_time) {
    const Seconds now = view.now;
    if (get_review_time() == now) {
      stall_detector_.record_timer();
      resource_manager.run_scheduler_review();
    } else if (resource_manager.handle_heartbeat()) {
      stall_detector_.record_activity(now);
    } else if (const Seconds resume_time = stall_detector_.record_declined_offer(now); resume_time > now) {
      heartbeats.skip_until(std::min({resume_time, next_event_time, get_review_time()}));
    }
  }

  [[noreturn]] void throw_stalled() const {
    throw std::logic_error(fmt::format(
        "stalled: the scheduler starts no task after {1:.1f} s of simulated time, with {0} unfinished",
        format_count(jobs.get_active_job_count(), "job"),
        (view.now - stall_detector_.get_idle_time(view.now)).value));
  }

  void process_due_events() {
    stall_detector_.record_activity(view.now);
    events.process_due_events(view.now, [this](const auto& event) {
      handle_event(event);
      execution_context.count_event();
    });
  }

  void handle_event(const AttemptTransition& transition) { resource_manager.handle_transition(transition); }

  void handle_event(const TransferManager::Completion& transfer) {
    if (transfer.attempt == write_behind_attempt) return;
    if (transfer.attempt != no_attempt) prefetch(jobs.get_attempt(transfer.attempt));
    switch (transfer.type) {
      case TransferType::start:
        return start_task(transfer.attempt);
      case TransferType::read:
        return maps.on_read_complete(transfer.attempt, transfer.bytes);
      case TransferType::map_output:
        return runtime.post_transition(AttemptTransition::Kind::succeeded, transfer.attempt);
      case TransferType::fetch:
        return reducers.on_fetch_complete(transfer);
      case TransferType::spill:
        return reducers.on_spill_complete(transfer);
      case TransferType::reduce:
        return reducers.on_reduce_complete(transfer);
      case TransferType::write:
        return writer.on_write_complete(transfer.attempt);
      case TransferType::cache_fill:
        return cache.on_fill_complete(transfer);
      case TransferType::migration:
        return rebalancer.on_migration_complete(transfer);
      case TransferType::repair:
        return replication_monitor.on_copy_ended(transfer, transfer.bytes);
    }
  }

  void handle_event(const Event& event) {
    switch (event.kind) {
      case Event::Kind::job_submit:
        return submit_job(event.job);
      case Event::Kind::job_start:
        return app_masters.start_job(event.job);
      case Event::Kind::job_end:
        return app_masters.end_job(event.job);
      case Event::Kind::master_heartbeat:
        return app_masters.on_heartbeat(event.job);
      case Event::Kind::speculation:
        progress_reporter.enable();
        return app_masters.run_speculation(event.job);
      case Event::Kind::fetch_timeout:
        return app_masters.reexecute_maps(event.job, event.vm, true);
      case Event::Kind::node_failure:
        return failure_injector.fail_node(event.vm);
      case Event::Kind::node_timeout:
        return resource_manager.expire_node(event.vm);
      case Event::Kind::replication:
        return replication_monitor.replicate_lost_blocks(event.vm);
      case Event::Kind::launch:
      case Event::Kind::poll:
        break;
    }
    const AttemptState& attempt = jobs.get_attempt(event.attempt);
    prefetch(attempt);
    if (attempt.serial != event.serial) return;
    if (event.kind == Event::Kind::poll) return reducers.poll_map_outputs(event.attempt);
    progress_reporter.add_attempt(event.attempt);
    if (!runtime.try_begin_startup(event.attempt)) start_task(event.attempt);
  }

  void submit_job(JobId id) {
    const DatasetId dataset{id.value % workload_.jobs.size()};
    const JobState& job = submitter.submit_job(dataset, workload_.jobs[JobId{dataset.value}]);
    lower_bounds.add_job(job, {.replica_count = hdfs.get_replica_count(),
                               .has_active_copies = copier.get_active_copy_count() > 0});
    app_masters.submit_job(id);
    arrivals.on_job_submitted();
  }

  void start_task(AttemptId id) {
    jobs.get_attempt(id).kind == TaskKind::map ? maps.start_map(id) : reducers.start_reducer(id);
  }

  /// Cancels the block copies and page cache writes that remain after the last job, and counts their bytes.
  void cancel_background_transfers() {
    for (const TransferManager::Cancellation& transfer :
         transfers.cancel_if([](const Transfer&) { return true; })) {
      if (transfer.attempt == no_attempt) copier.end_copy(transfer, transfer.transferred_bytes);
    }
  }

  const Workload& workload_;
  Observer& observer_;
  RandomKey key_;
  StallDetector stall_detector_;
};

}  // namespace

RunResult simulate(const Scenario& scenario, RandomKey key, const ExecutionOptions& execution) {
  const Seconds start_cpu_time = get_thread_cpu_time();
  Observer null_observer;
  Observer& observer = execution.observer == nullptr ? null_observer : *execution.observer;
  const Cluster cluster(scenario.cluster, key / "cluster");
  observer.on_cluster_built(cluster, scenario.cluster);
  RunResult result = Simulation(scenario, cluster, key, execution, observer).run();
  result.metrics.cpu_time += (get_thread_cpu_time() - start_cpu_time).value;
  return result;
}

}  // namespace pherosweep
