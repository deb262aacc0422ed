#pragma once

#include <deque>

#include "model/state/event_loop.hpp"
#include "model/state/node_liveness.hpp"
#include "model/yarn/container_tracker.hpp"

namespace pherosweep {

/// Starts jobs. Each job waits, in order of submission, for the container of its application master, and then
/// for its setup time. Masters never take so much of a VM that the workload's largest container no longer
/// fits there, so some task can always run.
class AppMasterLauncher {
 public:
  AppMasterLauncher(const View& view, JobTable& jobs, const NodeLiveness& liveness, EventLoop& events,
                    ContainerTracker& containers, const Workload& workload, RandomKey key);

  /// Returns whether `job` can start immediately. Otherwise a job_start event starts it.
  bool submit_job(JobId job);
  /// Call after resources have been released.
  void retry_pending() {
    if (!pending_jobs_.empty()) launch_pending();
  }
  void release_container(const JobState& job);

 private:
  void launch_pending();
  void schedule_job_start(JobId job);

  const View& view_;
  JobTable& jobs_;
  const NodeLiveness& liveness_;
  EventLoop& events_;
  ContainerTracker& containers_;
  Resources container_;  ///< of each master; empty if masters take no container
  Resources max_task_container_;
  RandomStream random_;
  std::deque<JobId> pending_jobs_;
  IdVector<VmId, std::int64_t> master_count_by_vm_;
  std::int64_t running_count_ = 0;
};

/// Returns the smallest resources that can fit each of the workload's containers.
Resources get_max_container(const Workload& workload, const SimulationConfig& config);
/// Returns the time from the grant of the master of `job` to its first container request, or nullopt if the
/// job starts on submission.
std::optional<Seconds> get_setup_time(const JobSpec& job, const SimulationConfig& config);

}  // namespace pherosweep
