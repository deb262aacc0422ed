#pragma once

#include <vector>

#include "model/scenario.hpp"
#include "sweep/spec/sweep_options.hpp"

namespace pherosweep {

/// The random events of a scenario that a small sample of repeats may not contain: stragglers, task failures,
/// lost nodes, interference bursts and the tail of the skew.
///
/// A t-interval reflects only the variance that the sample shows. The scenario's parameters give each event's
/// probability in one run, and so the repeats after which the sample is almost sure to contain it. With fewer
/// repeats, a stopping rule or a race widens its interval by the event's expected effect on the mean.
class RareEvents {
 public:
  /// Constructs the empty set, for a scenario without rare events.
  RareEvents() = default;
  /// `sweep_options` must have a stopping rule or a race, which gives the metric and the confidence level.
  RareEvents(const Scenario& scenario, const Settings& settings, const SweepOptions& sweep_options);

  /// Returns a bound on the bias of a `mean` of `repeat_count` values, due to events that the sample may not
  /// contain. Infinite if the effect on the metric has no known bound.
  double get_bias_bound(std::size_t repeat_count, double mean) const;
  /// Returns whether the job failure rate exceeds that of `other` by enough that the full sweep could show
  /// the difference, while `repeat_count` repeats may not.
  bool may_hide_job_failures(std::size_t repeat_count, const RareEvents& other) const;

 private:
  struct Event {
    double min_repeats;
    double relative_bias;  ///< expected effect on the mean, as a fraction of the mean
  };

  /// `rate` is the expected number of occurrences in one run.
  void add_event(double rate, double relative_bias, bool is_bounded);
  double get_min_repeats(double rate) const;

  std::vector<Event> events_;
  double log_miss_probability_ = 0;
  double min_observable_rate_ = 0;  ///< even the full sweep is unlikely to contain an event of a lower rate
  double job_failure_rate_ = 0;
};

}  // namespace pherosweep
