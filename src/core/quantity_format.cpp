#include "core/quantity_format.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/errors.hpp"
#include "core/string_utils.hpp"

namespace pherosweep {
namespace {

struct Unit {
  std::string name;
  double factor;
};

/// Returns the units of `dimension`, the base unit first. format_quantity() breaks ties in favour of the
/// earlier unit.
const std::vector<Unit>& get_units(Dimension dimension) {
  static const std::vector<std::vector<Unit>> units_by_dimension{
      {{"", 1}},
      {{"B", 1},
       {"KiB", 0x1p10},
       {"MiB", 0x1p20},
       {"GiB", 0x1p30},
       {"TiB", 0x1p40},
       {"PiB", 0x1p50},
       {"kB", 1e3},
       {"MB", 1e6},
       {"GB", 1e9},
       {"TB", 1e12},
       {"PB", 1e15}},
      {{"B", 1},
       {"MiB", 0x1p20},
       {"GiB", 0x1p30},
       {"TiB", 0x1p40},
       {"MB", 0x1p20},
       {"GB", 0x1p30},
       {"TB", 0x1p40}},
      {{"B/s", 1},
       {"kB/s", 1e3},
       {"MB/s", 1e6},
       {"GB/s", 1e9},
       {"TB/s", 1e12},
       {"KiB/s", 0x1p10},
       {"MiB/s", 0x1p20},
       {"GiB/s", 0x1p30},
       {"kb/s", 1e3 / 8},
       {"Mb/s", 1e6 / 8},
       {"Gb/s", 1e9 / 8},
       {"Tb/s", 1e12 / 8}},
      {{"s", 1}, {"ms", 1e-3}, {"min", 60}, {"h", 3600}, {"d", 86400}},
      {{"Hz", 1}, {"MHz", 1e6}, {"GHz", 1e9}},
      {{"W", 1}, {"kW", 1e3}}};
  return units_by_dimension[static_cast<std::size_t>(dimension)];
}

/// Returns `unit` in lower case, except for the B of a byte rate: case matters only where it distinguishes
/// bits from bytes.
std::string normalize_unit(std::string_view unit, Dimension dimension) {
  std::string lower_unit = to_lower_case(unit);
  const std::size_t b_index = lower_unit.find('b');
  if (dimension != Dimension::rate || b_index == std::string::npos) return lower_unit;
  const std::string suffix = lower_unit.substr(b_index + 1);
  const std::string prefix = lower_unit.substr(0, b_index);
  if (suffix == "it/s") return prefix + "b/s";
  if (suffix != "/s" && suffix != "ps") return lower_unit;
  return prefix + (unit[b_index] == 'B' || prefix.ends_with('i') ? "B/s" : "b/s");
}

/// Returns whether `unit` could mean bits or bytes: a rate in uniform case, such as "mb/s" or "GB/S", or a
/// size such as "Gb".
bool is_ambiguous_unit(std::string_view unit, Dimension dimension) {
  if (unit.size() < 2) return false;
  const std::string_view after_prefix = unit.substr(1);
  if (dimension != Dimension::rate) return after_prefix == "b" && unit != to_lower_case(unit);
  return unit == "mb/s" || unit == "gb/s" || unit == "tb/s" || after_prefix == "B/S" || after_prefix == "BPS";
}

std::string format_unit_list(Dimension dimension) {
  std::vector<std::string> names;
  for (const Unit& unit : get_units(dimension)) names.push_back(unit.name);
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

double parse_quantity(std::string_view text, Dimension dimension) {
  text = trim(text);
  if (text.contains(',')) {
    throw InputError("has a comma; write decimals with a point, and lists in [brackets]");
  }
  const std::size_t number_length = std::min(text.find_first_not_of("0123456789.+-eE"), text.size());
  const std::optional<double> number = parse_number(text.substr(0, number_length));
  const std::string_view unit_name = trim(text.substr(number_length));
  if (number && dimension == Dimension::none && unit_name == "%") return *number / 100;
  if (!number || (dimension == Dimension::none && !unit_name.empty())) throw InputError("is not a number");
  if (unit_name.empty()) {
    const bool is_unit_optional =
        dimension == Dimension::none || dimension == Dimension::time || dimension == Dimension::power;
    if (*number == 0 || is_unit_optional) return *number;
    throw InputError(fmt::format("needs a unit ({})", format_unit_list(dimension)));
  }
  if (is_ambiguous_unit(unit_name, dimension)) {
    throw InputError(fmt::format("could mean bits or bytes (use one of {})", format_unit_list(dimension)));
  }
  for (const Unit& unit : get_units(dimension)) {
    if (normalize_unit(unit.name, dimension) != normalize_unit(unit_name, dimension)) continue;
    const double value = *number * unit.factor;
    return dimension == Dimension::size || dimension == Dimension::memory ? std::round(value) : value;
  }
  throw InputError(fmt::format("has the wrong unit (use one of {})", format_unit_list(dimension)));
}

std::string format_quantity(double value, Dimension dimension) {
  std::string shortest_digits = fmt::format("{}", value);
  const Unit* best_unit = &get_units(dimension).front();
  for (const Unit& unit : get_units(dimension)) {
    const double number = value / unit.factor;
    const std::string digits = fmt::format("{}", number);
    if (number < 1 || number * unit.factor != value || digits.size() >= shortest_digits.size()) continue;
    shortest_digits = digits;
    best_unit = &unit;
  }
  return dimension == Dimension::none ? shortest_digits : shortest_digits + " " + best_unit->name;
}

std::string_view get_base_unit(Dimension dimension) {
  return dimension == Dimension::none ? "1" : std::string_view(get_units(dimension).front().name);
}

}  // namespace pherosweep
