#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/parameter.hpp"

namespace pherosweep {

/// The parsed heading of a column of a job table.
struct ColumnHeading {
  /// The name of one of get_column_parameters(); or "gap", "date" or "time", which are used only to interpret
  /// `submit`; or empty if the heading is unknown.
  std::string name;
  /// The unit of the column's unitless numbers. Bracketed text that is not a known unit is kept as written.
  std::string unit{};
};

/// Returns submit, shuffle, output, profile, and the fields of workload.job other than count and interval.
const Parameters& get_column_parameters();

/// Ignores letter case and separators, and accepts synonyms: `inputBytes`, `Input size (GB)`, `num_reduces`.
ColumnHeading parse_heading(std::string_view text);

/// Converts a unit such as "gigabytes" or "[sec]" to the spelling that parse_quantity() accepts. Returns
/// nullopt if `text` is not a unit of column `name`. The units of `submit` include "us" and "ns".
std::optional<std::string> parse_unit(std::string_view text, const std::string& name);

/// Returns the element of `names` of which the unknown heading `text` is a misspelling, if any.
std::optional<std::string> find_misspelled_name(std::string_view text, const std::vector<std::string>& names);

}  // namespace pherosweep
