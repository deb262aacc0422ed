#pragma once

#include <bit>
#include <cstdint>

namespace pherosweep {

/// Returns `condition ? if_true : if_false` without a branch, for conditions that are unpredictable.
inline double branchless_select(bool condition, double if_true, double if_false) {
  const std::uint64_t mask = -static_cast<std::uint64_t>(condition);
  return std::bit_cast<double>((std::bit_cast<std::uint64_t>(if_true) & mask) |
                               (std::bit_cast<std::uint64_t>(if_false) & ~mask));
}

}  // namespace pherosweep
