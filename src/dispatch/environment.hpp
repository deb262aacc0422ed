#pragma once

#include <cstdlib>
#include <optional>

namespace pherosweep {

/// Returns the positive integer at the start of the environment variable `name` (4 for OMP_NUM_THREADS=4,2),
/// or nothing if there is none.
inline std::optional<int> read_environment_count(const char* name) {
  constexpr long max_count = 1 << 20;
  const char* text = std::getenv(name);
  const long count = text == nullptr ? 0 : std::strtol(text, nullptr, 10);
  return count > 0 && count < max_count ? std::optional(static_cast<int>(count)) : std::nullopt;
}

}  // namespace pherosweep
