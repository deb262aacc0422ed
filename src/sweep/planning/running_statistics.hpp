#pragma once

#include <cstddef>
#include <cstdint>

namespace pherosweep {

/// The running mean and variance of a sample, by Welford's method. NaN values are ignored.
struct RunningStatistics {
  std::uint32_t count = 0;
  double mean = 0;
  double squared_deviation_sum = 0;  ///< sum of squared deviations from the mean

  void add(double value);
  /// Requires `count` >= 2.
  double get_standard_error() const;
};

/// Returns the `probability` quantile of Student's t-distribution, with the same bits on every machine.
double compute_t_quantile(std::size_t degrees_of_freedom, double probability);

}  // namespace pherosweep
