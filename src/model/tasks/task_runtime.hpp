#pragma once

#include "model/observer.hpp"
#include "model/state/event_loop.hpp"
#include "model/state/job_table.hpp"
#include "model/view.hpp"

namespace pherosweep {

/// The attempt id of a write from the page cache to disk, for which no task waits.
inline constexpr AttemptId write_behind_attempt{UINT32_MAX - 1};
/// The rate limit of a transfer that crosses no disk or link.
inline constexpr Rate memory_bandwidth{1e10};

/// The operations that map and reduce attempts share: phase changes, local writes and cancellation.
class TaskRuntime {
 public:
  TaskRuntime(const View& view, JobTable& jobs, TransferManager& transfers, EventLoop& events,
              Metrics& metrics, Observer& observer)
      : view_(view),
        jobs_(jobs),
        transfers_(transfers),
        events_(events),
        metrics_(metrics),
        observer_(observer) {}

  /// Starts the start-up phase of attempt `id`. Returns false, and does nothing, if it has no start-up time.
  bool try_begin_startup(AttemptId id);
  /// Ends the current phase of `attempt`, and marks its vCPUs busy if `phase` computes.
  void set_phase(AttemptState& attempt, Phase phase);
  /// Enters `next_phase` after the attempt's last computation. Under phase scheduling this frees its vCPUs.
  void finish_computing(AttemptId id, Phase next_phase);
  /// Reports a transition of attempt `id` to the ResourceManager.
  void post_transition(AttemptTransition::Kind kind, AttemptId id) {
    events_.post_transition({kind, id, jobs_.get_attempt(id).serial});
  }
  /// Cancels the transfers and pending events of attempt `id`. The attempt keeps its container.
  void abort_attempt(AttemptId id);

  /// Returns the path of a write to the disk of `vm`. If `job` is buffered, the path is empty, and a
  /// background transfer writes `bytes` to the disk.
  Path prepare_write_path(const JobState& job, VmId vm, Bytes bytes, TransferType type);
  /// Starts `transfer`, at no more than memory_bandwidth if its path is empty.
  void start_transfer(Transfer transfer);
  /// Returns `nominal_speed` scaled by the host's CPU, any straggler slowdown, and the skew of the block or
  /// reducer `item_index`. CPU contention is applied later, by the TransferManager.
  Rate get_task_speed(const AttemptState& attempt, Rate nominal_speed, std::uint32_t item_index) const;

 private:
  double get_speed_factor(const AttemptState& attempt) const {
    return view_.cluster.get_speed_factor(attempt.vm) * attempt.injected_fault.speed_factor;
  }
  void set_computing(AttemptState& attempt, bool is_computing);

  const View& view_;
  JobTable& jobs_;
  TransferManager& transfers_;
  EventLoop& events_;
  Metrics& metrics_;
  Observer& observer_;
};

}  // namespace pherosweep
