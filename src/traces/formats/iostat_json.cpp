#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/string_utils.hpp"
#include "traces/formats/iostat_report.hpp"
#include "traces/io/locale_text.hpp"

namespace pherosweep {
namespace {

/// Counts the lines that a parser has consumed.
struct LineCountingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* position;
  std::size_t* line;

  reference operator*() const { return *position; }
  LineCountingIterator& operator++() {
    if (*position++ == '\n') ++*line;
    return *this;
  }
  bool operator==(const LineCountingIterator&) const = default;
};

double get_iostat_number(const std::string& key, const nlohmann::json& value) {
  if (value.is_number() && value.get<double>() >= 0) return value.get<double>();
  throw InputError(fmt::format("{} is not a non-negative number", quote(key)));
}

const nlohmann::json& get_member(const nlohmann::json& object, const char* key,
                                 nlohmann::json::value_t type) {
  static const nlohmann::json null_value;
  const auto it = object.find(key);
  if (it == object.end()) return null_value;
  if (it->type() == type) return *it;
  throw InputError(
      fmt::format("'{}' has type {}; expected {}", key, it->type_name(), nlohmann::json(type).type_name()));
}

void fill_report(const nlohmann::json& object, IostatReport& report) {
  using Type = nlohmann::json::value_t;
  if (const auto timestamp = object.find("timestamp"); timestamp != object.end()) {
    if (timestamp->is_structured())
      throw InputError("is the output of sadf, which is not supported; record with 'iostat -xt 5'");
    report.clock_seconds = parse_iostat_clock(
        timestamp->is_string() ? fold_to_ascii(timestamp->get<std::string>()) : timestamp->dump());
  }
  for (const auto& [key, value] : get_member(object, "avg-cpu", Type::object).items())
    report.add_cpu_value(key, get_iostat_number(key, value));
  for (const nlohmann::json& disk : get_member(object, "disk", Type::array)) {
    const nlohmann::json& device = get_member(disk, "disk_device", Type::string);
    if (device.is_null()) throw InputError("an entry of 'disk' has no 'disk_device'");
    for (const auto& [key, value] : disk.items()) {
      if (key.contains('/') || key == "tps" || key.ends_with("_per_sec") || value.is_number())
        report.add_device_value(to_lower_case(device.get<std::string>()), to_lower_case(key),
                                get_iostat_number(key, value));
    }
  }
}

}  // namespace

/// A killed iostat leaves its JSON unterminated, so each report is stored as soon as the parser completes it.
std::vector<IostatReport> read_iostat_json(std::string_view text, const std::string& file_name) {
  using Event = nlohmann::json::parse_event_t;
  constexpr int host_member_depth = 4;  // sysstat.hosts[].statistics
  constexpr int max_depth = 32;
  std::vector<IostatReport> reports;
  std::size_t line = 1;
  IostatReport report;
  bool is_in_statistics = false;
  const auto handle_event = [&](int depth, Event event, nlohmann::json& value) {
    if (depth > max_depth) throw InputError(fmt::format("is nested deeper than {} levels", max_depth));
    if (event == Event::key && depth <= host_member_depth) {
      is_in_statistics = depth == host_member_depth && value == "statistics";
      report.is_since_boot = true;
    }
    if (!is_in_statistics || depth != host_member_depth + 1) return true;
    if (event == Event::object_start) report.line = line;
    if (event != Event::object_end) return true;
    fill_report(value, report);
    reports.push_back(std::exchange(report, {}));
    return false;
  };
  try {
    static_cast<void>(nlohmann::json::parse(LineCountingIterator{text.begin(), &line},
                                            LineCountingIterator{text.end(), &line}, handle_event)
                          .size());
  } catch (const nlohmann::json::parse_error& error) {
    if (error.byte <= text.size())
      throw make_iostat_error(file_name, line,
                              fmt::format("is not valid JSON at {}", quote(text.substr(error.byte - 1, 20))));
  } catch (const nlohmann::json::out_of_range&) {
    throw make_iostat_error(file_name, line, "has a number that is too large");
  } catch (const InputError& error) {
    throw make_iostat_error(file_name, std::max(report.line, std::size_t{1}), error.what());
  }
  return reports;
}

}  // namespace pherosweep
