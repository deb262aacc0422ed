#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numbers>

namespace pherosweep {

/// Returns base^exponent for `base` in (0, 1] and `exponent` >= 0. The result is at least 2^-40, so that the
/// product of two results is a normal float.
///
/// glibc's pow() gives different bits on different CPUs. This function uses only correctly rounded
/// operations, and has no branch, so loops over it vectorize.
inline float portable_power(float base, float exponent) {
  constexpr std::int32_t sqrt_half_bits = 0x3f3504f3;  // The bits of sqrt(1/2).
  constexpr float log_two = std::numbers::ln2_v<float>;
  const auto bits = std::bit_cast<std::int32_t>(base);
  const std::int32_t base_exponent = (bits - sqrt_half_bits) >> 23;
  const auto mantissa = std::bit_cast<float>(bits - base_exponent * (1 << 23));
  const float ratio = (mantissa - 1) / (mantissa + 1);
  const float ratio_squared = ratio * ratio;
  const float log_mantissa =
      2 * ratio * (1 + ratio_squared * (1.0F / 3 + ratio_squared * (1.0F / 5 + ratio_squared * (1.0F / 7))));

  const float log2_result =
      std::max(-40.0F, exponent * (static_cast<float>(base_exponent) + log_mantissa * (1 / log_two)));
  const auto integer_part = static_cast<std::int32_t>(log2_result - 0.5F);
  const float remainder = (log2_result - static_cast<float>(integer_part)) * log_two;
  const float high_order_terms = 1.0F / 6 + remainder * (1.0F / 24 + remainder * (1.0F / 120));
  return (1 + remainder * (1 + remainder * (0.5F + remainder * high_order_terms))) *
         std::bit_cast<float>((integer_part + 127) << 23);
}

}  // namespace pherosweep
