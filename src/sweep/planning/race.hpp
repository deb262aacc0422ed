#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sweep/planning/run_index.hpp"

namespace pherosweep {

/// Racing, after irace (López-Ibáñez and others, 2016): all candidates run the same repeats, and after each
/// step a paired test against the leader eliminates those that are significantly no better. Unlike irace, the
/// race samples no new candidates.
///
/// The leader is the candidate with the highest completion; ties go to the best mean. If the leader's
/// completion falls below that of an eliminated candidate, that candidate is readmitted and runs the repeats
/// that it missed.
///
/// A candidate is one combination or, with race.across, all combinations that differ only along that axis.
/// The race depends only on the runs' values, so a resumed sweep replays it.
class Race {
 public:
  struct Candidate {
    std::uint32_t first_combination = 0;
    std::uint32_t repeat_count = 0;  ///< repeats at the candidate's last test
    double mean = 0;                 ///< over the repeats that have a value; NaN if none has
    double completion = 1;           ///< mean over the repeats; 1 if the metric does not depend on completion
    bool has_failed_run = false;
    bool is_alive = true;
  };
  /// Both spans are indexed by run, with NaN for a failed run.
  struct Results {
    std::span<const double> values;
    std::span<const double> completions;
  };

  explicit Race(const RunIndex& runs);

  bool is_finished() const { return running_combinations_.empty(); }
  /// Returns the distinct combinations of the current step, in ascending order.
  const std::vector<std::uint32_t>& get_running_combinations() const { return running_combinations_; }
  /// Returns the number of repeats that each running combination needs for the current step.
  std::size_t get_required_repeats() const { return required_repeats_; }
  /// Returns the number of repeats in the last test.
  std::size_t get_tested_repeats() const { return tested_repeat_count_; }
  /// Returns the tested repeats of one distinct `combination`, which are fewer if it was eliminated.
  std::size_t get_tested_repeats(std::size_t combination) const { return tested_repeats_[combination]; }
  /// Returns the number of runs in all steps so far, including the current one.
  std::size_t get_run_count() const { return run_count_; }

  /// Ends the current step, and begins the next one unless the race is finished.
  void eliminate_candidates(const Results& results);
  /// Returns the leader, then the other alive candidates, then the eliminated ones by descending repeat
  /// count.
  std::vector<Candidate> get_ranking() const;

 private:
  std::span<const std::uint32_t> get_combinations(std::size_t candidate) const {
    return {combinations_.data() + candidate * point_count_, point_count_};
  }
  double get_mean_value(std::size_t candidate, std::size_t repeat, std::span<const double> values) const;
  double get_mean_completion(std::size_t candidate, std::size_t repeat, const Results& results) const;
  bool ranks_before(const Candidate& lhs, const Candidate& rhs) const;
  void update_candidate(std::size_t index, const Results& results);
  /// Returns whether `candidate` could still prove better than `leader`. `quantile` is the t-quantile for
  /// get_tested_repeats().
  bool can_beat(std::size_t candidate, std::size_t leader, const Results& results, double quantile) const;
  /// Starts a step of the candidates in `alive_indices`. Returns false if the step is unnecessary or would
  /// exceed the budget.
  bool begin_step(std::vector<std::uint32_t> alive_indices, std::size_t repeat_count);

  const RunIndex& runs_;
  const Sweep& sweep_;
  RaceRule rule_;
  std::size_t point_count_;
  double max_runs_;
  std::vector<Candidate> candidates_;
  std::vector<std::uint32_t> combinations_;   ///< the distinct combination at each point of each candidate
  std::vector<std::uint32_t> alive_indices_;  ///< indices into `candidates_`
  std::vector<std::uint32_t> running_combinations_;
  std::vector<std::uint32_t> tested_repeats_;  ///< indexed by combination
  std::size_t required_repeats_ = 0;
  std::size_t tested_repeat_count_ = 0;
  std::size_t run_count_ = 0;
};

}  // namespace pherosweep
