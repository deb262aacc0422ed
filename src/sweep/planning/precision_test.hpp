#pragma once

#include <cstddef>
#include <vector>

#include "sweep/planning/rare_events.hpp"
#include "sweep/planning/running_statistics.hpp"
#include "sweep/spec/sweep_options.hpp"

namespace pherosweep {

/// Tests whether a confidence interval is as narrow as a stopping rule requires.
class PrecisionTest {
 public:
  explicit PrecisionTest(const StoppingRule& rule) : rule_(rule) {}

  /// Returns the interval's half-width divided by the maximum that the rule allows, so the test passes at 1
  /// or below. The half-width includes the bias bound of `rare_events`. Infinite with fewer than two values.
  double get_width_ratio(const RunningStatistics& statistics, const RareEvents& rare_events);

 private:
  double get_t_quantile(std::size_t degrees_of_freedom);

  StoppingRule rule_;
  std::vector<double> quantiles_;  ///< indexed by degrees of freedom; 0 until computed
};

}  // namespace pherosweep
