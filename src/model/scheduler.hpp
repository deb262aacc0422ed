#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "model/metrics.hpp"
#include "model/policy_services.hpp"
#include "model/view.hpp"

namespace pherosweep {

/// Hot-plugs a container's resources from the offered VM into `target_vm`, where the task runs. They return
/// when the attempt ends. Requires View::can_move_resources(), and a job without phase scheduling.
struct VcpuLoan {
  VmId target_vm;
  Seconds delay;  ///< duration of the hot-plug
};

/// A scheduler's answer to an offer. Only a non-speculative map may have `reservations` or
/// `read_assignments`.
struct Grant {
  JobId job;
  TaskKind kind;
  /// Ignored for reducers and speculative attempts, which the application master chooses.
  TaskId map{};
  bool is_speculative = false;
  /// An attempt paused on the offered VM, to resume instead of starting a task.
  std::optional<AttemptId> resumed{};
  std::optional<VcpuLoan> loan{};
  std::vector<Reservation> reservations{};         ///< empty, or one per block slice of the map's split
  std::vector<ReadAssignment> read_assignments{};  ///< empty, or one per block slice; applied in order
};

/// The decisions of a review, applied in the order `planned_finishes`, `preempted_attempts`, `shed_maps`,
/// `dropped_jobs`. An entry whose attempt or job has ended by its turn is ignored.
struct Orders {
  std::vector<AttemptId> preempted_attempts{};
  /// For each job, how many more never-started maps to skip, highest id first; map 0 is never skipped.
  std::vector<std::pair<JobId, std::size_t>> shed_maps{};
  std::vector<JobId> dropped_jobs{};
  /// A time of infinite_time means that the job's deadline is infeasible.
  std::vector<std::pair<JobId, Seconds>> planned_finishes{};
};

/// The measurements of a successful map attempt.
struct MapReport {
  JobId job;
  VmId vm;
  Seconds latency;        ///< from the grant to the end of the attempt
  Seconds read_duration;  ///< from the launch until the split was read and processed
  Bytes bytes;
  Bytes local_bytes;
  Bytes off_rack_bytes;
};

/// Decides which task gets each free container. A scheduler reads the View and modifies only its own state.
/// One instance serves all rounds of a run.
///
/// At one simulated instant, transfer completions and other events are handled first, with their callbacks
/// and out-of-band offers. A due review is next, and regular heartbeats are last.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  /// Called when the application master of `job` starts, which need not be in submission order, and then
  /// whenever the job's requests or usage may have changed: after the callbacks about the attempts involved,
  /// and before the next offer.
  virtual void on_job_changed(JobId job) = 0;
  /// The last callback for `job`, which has completed, failed or been dropped. It follows on_attempt_ended()
  /// for the job's remaining attempts and a final on_job_changed(), even if the job never started.
  /// View::job(job) is valid until this call returns.
  virtual void on_job_finished(JobId job) = 0;
  /// Called when a grant creates `attempt`, before its launch. Not called when a paused attempt resumes.
  virtual void on_attempt_started(const Attempt& /*attempt*/) {}
  /// Called when `attempt` succeeds, fails or is killed. Its container has been released, but its task is not
  /// yet counted as completed or pending.
  virtual void on_attempt_ended(const Attempt& /*attempt*/) {}
  /// Called after on_attempt_ended() when a map succeeds for the first time, so not for a re-execution.
  virtual void on_map_finished(const MapReport& /*report*/) {}
  /// Called when `map` becomes pending again because its only attempt was killed, or its output was lost with
  /// an expired node. Not called after a failure or a fetch timeout: PendingMaps::get_failed_map() returns
  /// those maps.
  virtual void on_map_requeued(JobId /*job*/, TaskId /*map*/) {}

  /// Called when `vm` has sent no heartbeat for faults.node_timeout, after its attempts have been killed and
  /// the maps whose output it held have been requeued.
  virtual void on_node_lost(VmId /*vm*/) {}

  /// Returns the task to run on `vm`, or nullopt to decline. Called at each heartbeat of a VM that can fit a
  /// requested container or resume a paused task. A VM also sends an out-of-band heartbeat when an attempt
  /// that holds its resources succeeds, fails, or ends a phase under grants_phases().
  ///
  /// Each grant takes effect at once, and the call repeats until the scheduler declines, nothing fits, or
  /// yarn.containers_per_heartbeat containers are granted (resumed tasks do not count). A grant for a task
  /// that is not requested or does not fit fails the run, as does declining forever. A declined VM is offered
  /// again at its next heartbeat, except that some heartbeats are skipped after 10,000 idle rounds.
  virtual std::optional<Grant> offer(VmId vm) = 0;

  /// Returns the free resources that the application master of `job` may count on while its maps wait. A
  /// fragment too small for a map is excluded, as CapacityScheduler reserves it and counts it as used. Called
  /// at the master's heartbeats, to decide how many reducers to request or preempt.
  virtual Resources get_headroom(const Job& job, const View& view) const {
    return view.get_headroom(job.map_container);
  }
  /// Returns whether tasks hold vCPUs only while they compute. If so, a reducer pauses after its shuffle
  /// until a grant resumes it. Called once, before the first submission.
  virtual bool grants_phases() const { return false; }

  Seconds get_next_review_time() const { return next_review_time_; }
  /// Called by the simulator at get_next_review_time(). Clears that time, so review() must call review_by()
  /// to run again.
  Orders run_review() {
    next_review_time_ = infinite_time;
    return review();
  }
  /// Returns the metrics of the round that has just ended, and resets them. Called once per round.
  virtual SchedulerMetrics take_metrics() { return {}; }

 protected:
  /// Requests a review at `time`, or immediately if `time` has passed. Only the earliest request is kept. A
  /// NaN is kept, and fails the run.
  void review_by(Seconds time) {
    if (!(time >= next_review_time_) && !std::isnan(next_review_time_.value)) next_review_time_ = time;
  }

 private:
  /// Returns the decisions of the review that review_by() requested.
  virtual Orders review() { return {}; }

  Seconds next_review_time_ = infinite_time;
};

}  // namespace pherosweep
