#pragma once

#include <numbers>

#include "core/power.hpp"
#include "core/random.hpp"

namespace pherosweep {

/// Returns a log-normal cost factor with mean 1, where `skew` is the standard deviation of the logarithm. The
/// normal variate is a sum of twelve uniform variates, so the result does not depend on the C library.
inline double sample_cost_factor(double skew, RandomKey key) {
  constexpr int term_count = 12;
  RandomStream random(key);
  double normal = -term_count / 2.0;
  for (int term = 0; term < term_count; ++term) normal += random.uniform_real();
  const double logarithm = skew * normal - skew * skew / 2;
  const double power = reproducible_power(std::numbers::e, std::abs(logarithm));
  return logarithm < 0 ? 1 / power : power;
}

}  // namespace pherosweep
