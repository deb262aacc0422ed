#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <queue>
#include <tuple>
#include <vector>

#include "sweep/planning/run_tracker.hpp"

namespace pherosweep {

/// Determines the order in which runs start. No result depends on that order.
///
/// One repeat of each combination starts first, in descending order of estimated time, which times every
/// combination and soon gives a plot all its points. The other repeats follow, longest first, so that a sweep
/// ends on short runs. Runs that failed in an earlier execution start last, so that they never delay new
/// runs.
class RunQueue {
 public:
  RunQueue(const ValidatedSweep& runs, const RunTracker& tracker);

  /// Removes and returns the next run that is required, or likely to be.
  std::optional<std::size_t> pop();
  /// Returns a run that a stopping rule or a race may later require, for a thread that would otherwise be
  /// idle.
  std::optional<std::size_t> pop_speculative();
  /// Returns a popped `run` that was not started to the front of the queue.
  void requeue(std::size_t run) { requeued_runs_.push_front(run); }
  /// Must be called after the RunTracker has recorded the result of `run`.
  void on_run_finished(std::size_t run, Seconds cpu_time);

  bool is_complete() const { return get_remaining_count() == 0; }
  /// Returns the number of runs that are known to be required and have not finished.
  std::size_t get_remaining_count() const { return tracker_.get_pending_count() + pending_retry_count_; }
  /// Returns the estimated CPU time of `run`, or `infinite_time` before any run has been timed.
  Seconds estimate_run_time(std::size_t run) const;

  struct Forecast {
    std::size_t run_count;
    Seconds cpu_time;
  };
  /// Returns a forecast of all remaining runs. Takes time linear in the number of combinations.
  Forecast estimate_remaining_work() const;

 private:
  struct QueueEntry {
    bool is_first_repeat;
    float expected_seconds;
    std::uint32_t combination;
    /// Ties go to the earlier combination.
    bool operator<(const QueueEntry& rhs) const {
      return std::tie(is_first_repeat, expected_seconds, rhs.combination) <
             std::tie(rhs.is_first_repeat, rhs.expected_seconds, combination);
    }
  };
  struct CombinationState {
    std::uint32_t next_repeat = 0;  ///< the next repeat to start
    float measured_seconds = 0;
    float queued_seconds = 0;  ///< `expected_seconds` of the valid queue entry; 0 if there is none
  };

  /// Returns whether `combination` has a repeat below `max_repeats` to start. Advances `next_repeat` to it.
  bool has_unstarted_repeat(std::size_t combination, std::size_t max_repeats);
  std::size_t get_target_repeats(std::size_t combination) const;
  void enqueue(std::uint32_t combination);

  const ValidatedSweep& runs_;
  const RunTracker& tracker_;
  std::size_t repeat_count_;
  std::vector<CombinationState> states_;
  std::priority_queue<QueueEntry> queue_;
  std::deque<std::size_t> requeued_runs_;
  std::deque<std::uint32_t> unconverged_combinations_;
  std::vector<std::size_t> retry_runs_;  ///< in ascending order
  std::size_t started_retry_count_ = 0;
  std::size_t pending_retry_count_ = 0;
  std::size_t race_step_count_ = 0;  ///< race steps whose runs have been queued
  double time_scale_ = 0;            ///< moving average of measured time / estimated time
};

}  // namespace pherosweep
