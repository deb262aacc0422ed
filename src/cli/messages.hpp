#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstdio>
#include <string>
#include <system_error>
#include <vector>

#include "core/units.hpp"

namespace pherosweep {

/// Prints to standard error. Unlike fmt::print, it ignores write errors, because the log may be on a full
/// disk.
template <class... Arguments>
void print_error(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  std::fputs(fmt::format(format, std::forward<Arguments>(arguments)...).c_str(), stderr);
}

inline void print_warning(const std::string& warning) {
  print_error("pherosweep: warning: {}\n", warning);
}

inline void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) print_warning(warning);
}

inline void flush_standard_output() {
  if (std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

/// Formats `duration` as "2:05", or as "1:02:05" if it is at least an hour.
inline std::string format_duration(Seconds duration) {
  const std::int64_t seconds = std::llround(duration.value);
  if (seconds < 3600) return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

}  // namespace pherosweep
