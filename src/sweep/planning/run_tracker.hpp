#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sweep/planning/precision_test.hpp"
#include "sweep/planning/race.hpp"
#include "sweep/planning/run_status.hpp"
#include "sweep/planning/running_statistics.hpp"

namespace pherosweep {

/// Tracks which runs a sweep requires, and which of them have finished.
///
/// Under a stopping rule, a combination requires its first n repeats, for the smallest n at which they pass
/// the precision test. That n does not depend on the order in which runs finish: a run that finishes early
/// counts only once it is required. The same holds in a race, where a combination requires the repeats of the
/// steps in which it takes part.
class RunTracker {
 public:
  explicit RunTracker(const RunIndex& runs);

  /// Marks `run` and all earlier repeats of its combination as required, regardless of the stopping rule.
  void require_run(std::size_t run);
  /// `metrics` is null if `run` failed. A failure may be recorded again, or replaced by a success.
  void record_result(std::size_t run, const Metrics* metrics);

  /// Returns pending, ok or failed, whether or not `run` is required.
  RunStatus get_run_status(std::size_t run) const { return statuses_[run]; }
  /// Returns the status that a results file stores for `row`.
  RunStatus get_row_status(std::size_t row) const;
  /// Returns the number of runs that are known to be required and have not finished. The sweep is complete at
  /// 0.
  std::size_t get_pending_count() const { return pending_count_; }
  /// Returns the number of runs with `status` among those that are known to be required.
  std::size_t count_runs(RunStatus status) const;

  /// Returns null unless the sweep is a race.
  const Race* get_race() const { return race_ ? &*race_ : nullptr; }
  /// Returns the number of race steps so far. When it changes, combinations other than the last recorded one
  /// may require more repeats.
  std::size_t get_race_step_count() const { return race_step_count_; }

  // The following functions require a distinct `combination`.
  std::size_t get_required_repeats(std::size_t combination) const;
  bool is_converged(std::size_t combination) const;
  /// Returns a forecast of get_required_repeats() at convergence.
  std::size_t get_expected_repeats(std::size_t combination) const;
  std::size_t get_finished_count(std::size_t combination) const { return finished_counts_[combination]; }

 private:
  struct StoppingState {
    RunningStatistics statistics;
    std::uint32_t sampled_repeats = 0;  ///< leading repeats that are included in `statistics`
    std::uint32_t required_repeats = 0;
    std::uint32_t expected_repeats = 0;
    bool is_converged = false;
  };

  void raise_required_repeats(std::size_t combination, std::size_t repeat_count);
  void apply_stopping_rule(std::size_t combination);
  void begin_race();
  void advance_race();

  const RunIndex& runs_;
  std::size_t repeat_count_;
  std::vector<RunStatus> statuses_;
  std::vector<std::uint32_t> finished_counts_;
  std::size_t pending_count_ = 0;
  // The remaining members are used only with a stopping rule or a race.
  std::optional<PrecisionTest> precision_test_;
  std::vector<StoppingState> stopping_states_;
  std::vector<double> metric_values_;
  std::vector<double> completions_;  ///< indexed by run, in a race; NaN for a failed run
  std::optional<Race> race_;
  std::size_t race_step_count_ = 0;
  /// The number of leading combinations of the current race step whose runs have all finished.
  std::size_t finished_combination_count_ = 0;
};

}  // namespace pherosweep
