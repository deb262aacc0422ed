#include "traces/formats/iostat_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <regex>

#include "core/string_utils.hpp"

namespace pherosweep {
namespace {

bool is_virtual_device(const std::string& device) {
  constexpr std::array prefixes{"loop", "ram", "zram", "sr", "scd", "fd"};
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return device.starts_with(prefix); });
}

/// Returns the bytes per second of one unit of a read or write throughput `column`, and 0 for other columns.
/// iostat's kB is 1,024 bytes.
double get_throughput_unit(const std::string& column) {
  static const auto units = [] {
    std::map<std::string, double> unit_by_column;
    for (const auto& [extended, basic, size] :
         {std::tuple("sec", "blk", 512.0), std::tuple("kb", "kb", 0x1p10), std::tuple("mb", "mb", 0x1p20)}) {
      for (const char* prefix : {"", "r", "w"})
        unit_by_column[fmt::format("{}{}/s", prefix, extended)] = size;
      for (const char* suffix : {"read/s", "wrtn/s", "w+d/s", "read_per_sec", "wrtn_per_sec"})
        unit_by_column[fmt::format("{}_{}", basic, suffix)] = size;
    }
    return unit_by_column;
  }();
  const auto it = units.find(column);
  return it == units.end() ? 0 : it->second;
}

}  // namespace

void IostatReport::add_cpu_value(std::string_view column, double percentage) {
  if (column.starts_with('%')) column.remove_prefix(1);
  if (column != "idle" && column != "iowait") cpu_utilization += percentage / 100;
}

void IostatReport::add_device_value(const std::string& device, const std::string& column, double value,
                                    std::optional<double> unit_size) {
  const double column_unit = get_throughput_unit(column);
  has_throughput = has_throughput || column_unit > 0;
  if (is_virtual_device(device)) return;
  HostRecording::DiskUsage& usage = disks[device];
  if (column_unit > 0) usage.rate += Rate{value * unit_size.value_or(column_unit)};
  if (column == "r/s" || column == "w/s" || column == "tps") usage.access_count += value;
}

/// The date is ignored, because its field order depends on the locale and only time differences matter. AM
/// and PM are ignored too, because each language spells them differently.
std::optional<double> parse_iostat_clock(std::string_view text) {
  constexpr std::size_t max_length = 200;
  static const std::regex epoch_pattern(R"(\d{9,11})");
  static const std::regex colon_time_pattern(R"((\d\d?):([0-5]\d):([0-6]\d))");
  // Matches three date fields, then a time such as 16.39.11 or 16時39分11秒, then an optional time zone.
  static const std::regex localized_time_pattern(
      R"(\D*(?:\d+\D+){3}([012]?\d)\D+([0-5]\d)\D+([0-6]\d)(?:\D+[+-]\d+)?\D*)");
  if (text.size() > max_length) return std::nullopt;
  if (std::regex_match(text.begin(), text.end(), epoch_pattern)) return parse_number(text);
  std::cmatch match;
  if (!std::regex_search(text.begin(), text.end(), match, colon_time_pattern) &&
      !std::regex_match(text.begin(), text.end(), match, localized_time_pattern))
    return std::nullopt;
  return 3600.0 * std::stoi(match.str(1)) + 60 * std::stoi(match.str(2)) + std::stoi(match.str(3));
}

InputError make_iostat_error(const std::string& file_name, std::size_t line, std::string_view message) {
  return InputError{fmt::format("{}:{}: {}", replace_control_characters(file_name), line, message)};
}

}  // namespace pherosweep
