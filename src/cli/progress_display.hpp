#pragma once

#include <span>

#include "sweep/planning/execute_run.hpp"
#include "sweep/planning/run_queue.hpp"

namespace pherosweep {

/// Reports a sweep's progress on standard error: as a bar on a terminal, or as periodic lines in a log file.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(const RunQueue& run_queue);
  void update(std::span<const RunRecord> records);
  /// Prints the final progress line, with the thread utilization if the sweep completed and took over a
  /// second.
  void finish(std::size_t thread_count) const;
  /// Returns the number of runs that have failed in this execution.
  std::size_t get_failure_count() const { return failure_count_; }

 private:
  std::string format_line() const;

  const RunQueue& run_queue_;
  std::size_t finished_count_ = 0;
  std::size_t failure_count_ = 0;
  Seconds cpu_time_;
  bool is_terminal_;
  Seconds start_time_;
  Seconds next_update_time_;
};

}  // namespace pherosweep
