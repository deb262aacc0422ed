#pragma once

#include "model/speculator.hpp"
#include "model/state/metrics_collector.hpp"
#include "model/tasks/reduce_runner.hpp"
#include "model/yarn/container_tracker.hpp"

namespace pherosweep {

/// Manages each attempt from its grant to the release of its container, and updates the state of its task.
class AttemptManager {
 public:
  AttemptManager(const View& view, JobTable& jobs, const NodeLiveness& liveness, EventLoop& events,
                 Metrics& metrics, MetricsCollector& collector, Observer& observer, TaskRuntime& runtime,
                 ReduceRunner& reducers, ContainerTracker& containers, Scheduler& scheduler,
                 Speculator& speculator)
      : view_(view),
        jobs_(jobs),
        liveness_(liveness),
        events_(events),
        metrics_(metrics),
        collector_(collector),
        observer_(observer),
        runtime_(runtime),
        reducers_(reducers),
        containers_(containers),
        scheduler_(scheduler),
        speculator_(speculator) {}

  /// Starts the attempt that `grant` assigns to the offered `vm`. Returns the time at which the job's
  /// application master learns of the grant.
  Seconds start_attempt(Grant& grant, VmId vm);
  /// Ends attempt `id` successfully, and kills any other attempt at its task.
  void complete_attempt(AttemptId id);
  /// Kills attempt `id`, and requeues its task unless another attempt at it is running.
  void kill_attempt(AttemptId id);
  /// Like kill_attempt(), but counts a failure. Returns false if the task has reached faults.attempts.
  bool fail_attempt(AttemptId id);
  /// Requeues the finished `map`, whose output is lost. Returns false if it has reached faults.attempts.
  bool invalidate_map_output(JobId job, TaskId map, bool counts_as_failure);

 private:
  TaskId dequeue_task(JobState& job, const Grant& grant, VmId vm);
  void end_attempt(AttemptId id, AttemptOutcome outcome);
  bool requeue_task(JobId job, TaskKind kind, TaskId task, bool has_failed);

  const View& view_;
  JobTable& jobs_;
  const NodeLiveness& liveness_;
  EventLoop& events_;
  Metrics& metrics_;
  MetricsCollector& collector_;
  Observer& observer_;
  TaskRuntime& runtime_;
  ReduceRunner& reducers_;
  ContainerTracker& containers_;
  Scheduler& scheduler_;
  Speculator& speculator_;
  std::uint64_t last_serial_ = 0;
};

}  // namespace pherosweep
