#pragma once

#include <vector>

#include "model/view.hpp"

namespace pherosweep {

/// Decides which running tasks get a speculative attempt. The first attempt to succeed wins, and the other is
/// killed. This base class never speculates.
class Speculator {
 public:
  struct Decision {
    /// Replaces the job's speculative requests. Each must name a different task that has exactly one running
    /// attempt. The simulator removes a request when it is granted or that attempt ends.
    ByKind<std::vector<SpeculativeRequest>> requests{};
    Seconds next_scan_delay = infinite_time;  ///< must be above 0; infinite_time ends the job's scans
  };

  virtual ~Speculator() = default;

  /// Called right after the first grant to a task of `job`, and then after each Decision::next_scan_delay
  /// until the job finishes.
  virtual Decision scan_job(JobId /*job*/) { return {}; }
  /// Called when `attempt` succeeds, even as a re-execution: after Scheduler::on_attempt_ended(), and before
  /// the task's other attempt is killed. `duration` is measured from the attempt's launch.
  virtual void on_task_finished(const Attempt& /*attempt*/, Seconds /*duration*/) {}
  /// The last callback for `job`, right after Scheduler::on_job_finished().
  virtual void on_job_finished(JobId /*job*/) {}
};

}  // namespace pherosweep
