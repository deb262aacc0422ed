#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/errors.hpp"
#include "model/cluster/interference.hpp"

namespace pherosweep {

/// One report of iostat, from its text or its JSON. Column names are in lower case.
struct IostatReport {
  std::size_t line = 0;
  bool is_since_boot = false;             ///< the first report of an invocation
  std::optional<double> clock_seconds{};  ///< seconds, of which only the value modulo 12 h is meaningful
  double cpu_utilization = 0;
  std::map<std::string, HostRecording::DiskUsage> disks{};  ///< `access_count` is per second
  bool has_throughput = false;
  std::size_t row_count = 0;

  void add_cpu_value(std::string_view column, double percentage);
  /// `unit_size` is in bytes, and is set if `value` has its own unit suffix, as with `iostat -h`.
  void add_device_value(const std::string& device, const std::string& column, double value,
                        std::optional<double> unit_size = {});
};

/// Returns the time in a timestamp of any locale, for IostatReport::clock_seconds, or nullopt if `text` has
/// no hours, minutes and seconds. `text` must be folded to ASCII.
std::optional<double> parse_iostat_clock(std::string_view text);

InputError make_iostat_error(const std::string& file_name, std::size_t line, std::string_view message);

// Both functions ignore a truncated last report, and throw InputError with `file_name`, the line and the
// cause.
std::vector<IostatReport> read_iostat_text(std::string_view text, const std::string& file_name);
std::vector<IostatReport> read_iostat_json(std::string_view text, const std::string& file_name);

}  // namespace pherosweep
