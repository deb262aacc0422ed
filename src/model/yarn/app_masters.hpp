#pragma once

#include "model/state/hdfs_state.hpp"
#include "model/yarn/app_master_launcher.hpp"
#include "model/yarn/attempt_manager.hpp"
#include "model/yarn/reducer_ramp.hpp"

namespace pherosweep {

/// The application masters of all jobs. They request containers, handle the end of each attempt, and end
/// their jobs.
class AppMasters {
 public:
  AppMasters(View& view, JobTable& jobs, HdfsState& hdfs, EventLoop& events, Metrics& metrics,
             ReduceRunner& reducers, ContainerTracker& containers, AppMasterLauncher& launcher,
             AttemptManager& attempts, Scheduler& scheduler, Speculator& speculator)
      : view_(view),
        jobs_(jobs),
        hdfs_(hdfs),
        events_(events),
        metrics_(metrics),
        reducers_(reducers),
        containers_(containers),
        launcher_(launcher),
        attempts_(attempts),
        scheduler_(scheduler),
        speculator_(speculator) {}

  /// Called after the JobSubmitter has created job `id`.
  void submit_job(JobId id);
  /// Called when the setup time of job `id` has elapsed.
  void start_job(JobId id);
  /// Called when the cleanup time of job `id` has elapsed. Removes the job.
  void end_job(JobId id);

  // The next three functions do nothing if job `id` is not active.
  /// Updates the number of requested reducers, and preempts reducers if the job's maps are starved.
  void on_heartbeat(JobId id);
  /// Replaces the job's speculative requests by those that the speculator returns.
  void run_speculation(JobId id);
  /// Requeues the maps whose output was on `vm`.
  void reexecute_maps(JobId id, VmId vm, bool counts_as_failure);

  void on_container_granted(Grant& grant, VmId vm);
  void on_attempt_succeeded(AttemptId id);
  void on_attempt_failed(AttemptId id);
  void kill_attempt(AttemptId id);
  /// Skips the last `map_count` maps that have never run. Map 0 is never shed.
  void shed_maps(JobId id, std::size_t map_count);
  /// Ends job `id` early, and sets the metric `reason` (failed or dropped) to 1.
  void abort_job(JobId id, double JobMetrics::* reason);
  /// Returns false once the tasks of job `id` have ended, even during its cleanup.
  bool is_active(JobId id) const { return view_.active_jobs[id] != nullptr; }
  /// Reports a change of job `id` to the HeartbeatSchedule and the scheduler.
  void notify_job_updated(JobId id);

  /// Returns the metrics of the jobs of the round that has just ended.
  std::vector<JobMetrics> take_job_metrics() { return std::exchange(job_metrics_, {}); }

 private:
  /// Starts the cleanup of job `id` if it is complete. Otherwise schedules its heartbeat and reports the
  /// change.
  void update_job(JobId id);
  void begin_job_cleanup(JobId id);
  void preempt_reducers(JobState& job, std::int64_t count);
  void schedule_heartbeat(JobId id, Seconds time);
  JobProgress get_job_progress(const JobState& job) const;

  View& view_;
  JobTable& jobs_;
  HdfsState& hdfs_;
  EventLoop& events_;
  Metrics& metrics_;
  ReduceRunner& reducers_;
  ContainerTracker& containers_;
  AppMasterLauncher& launcher_;
  AttemptManager& attempts_;
  Scheduler& scheduler_;
  Speculator& speculator_;
  IdVector<DatasetId, JobMetrics> job_metrics_;
};

}  // namespace pherosweep
