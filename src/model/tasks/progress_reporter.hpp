#pragma once

#include <vector>

#include "engine/event_queue.hpp"
#include "model/hardware/transfer_manager.hpp"
#include "model/state/job_table.hpp"
#include "model/view.hpp"

namespace pherosweep {

/// Records the progress of each attempt every `progress_report_interval` from its launch, which is all that
/// policies see of it. A report changes nothing in the run, so it is not a simulation event, and none is
/// recorded until enable() is called.
class ProgressReporter {
 public:
  ProgressReporter(const View& view, JobTable& jobs, TransferManager& transfers)
      : view_(view), jobs_(jobs), transfers_(transfers) {}

  void enable();
  /// Called when attempt `id` launches.
  void add_attempt(AttemptId id) {
    if (is_enabled_) schedule_report(id, view_.now);
  }
  /// Records the latest report of each attempt up to `time`. No flow may start or end before `time`.
  void record_until(Seconds time) {
    while (reports_.get_next_time() <= time) record_next_report(time);
  }
  /// Returns the running attempts of `job` with their latest reports, and enables reporting.
  std::vector<RunningAttempt> get_running_attempts(JobId job, TaskKind kind);

 private:
  struct Report {
    AttemptId attempt;
    std::uint64_t serial;
  };

  /// Schedules the first report of attempt `id` after `time`.
  void schedule_report(AttemptId id, Seconds time);
  void record_next_report(Seconds time);
  double compute_progress(AttemptId id) const;

  const View& view_;
  JobTable& jobs_;
  TransferManager& transfers_;
  EventQueue<Report> reports_;
  bool is_enabled_ = false;
};

}  // namespace pherosweep
