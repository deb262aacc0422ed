#pragma once

#include <cmath>
#include <cstdint>

namespace pherosweep {

/// Returns base^exponent for `exponent` >= 0. Unlike std::pow, the result is bit-identical on every CPU.
inline double reproducible_power(double base, double exponent) {
  // Each binary digit of the exponent stands for a repeated square, or a repeated square root, of the base.
  double power = 1;
  double square = base;
  for (auto integer_part = static_cast<std::uint64_t>(exponent); integer_part > 0;
       integer_part /= 2, square *= square) {
    if (integer_part % 2 == 1) power *= square;
  }
  double fractional_part = exponent - std::floor(exponent);
  while (fractional_part > 0 && base != 1) {
    base = std::sqrt(base);
    fractional_part *= 2;
    if (fractional_part >= 1) power *= base;
    fractional_part -= std::floor(fractional_part);
  }
  return power;
}

}  // namespace pherosweep
