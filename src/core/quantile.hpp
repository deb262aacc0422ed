#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

namespace pherosweep {

/// Which of n sorted values is the quantile q. No rule interpolates.
enum class QuantileRule {
  nearest_rank,   ///< the smallest value that at least q n values do not exceed
  next_rank,      ///< the smallest value with at least q n values before it, or else the largest
  nearest_index,  ///< the value whose index, from 0, is nearest to q (n - 1)
};

/// Returns the quantile `fraction` of `values`, which must not be empty. Reorders `values`.
inline double select_quantile(std::span<double> values, double fraction, QuantileRule rule) {
  const auto count = static_cast<double>(values.size());
  const double index = rule == QuantileRule::nearest_index
                           ? std::round(fraction * (count - 1))
                           : std::ceil(fraction * count) - (rule == QuantileRule::nearest_rank ? 1 : 0);
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(std::clamp(index, 0.0, count - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

}  // namespace pherosweep
