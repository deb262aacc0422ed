#include "core/parameter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>

#include "core/errors.hpp"
#include "core/string_utils.hpp"

namespace pherosweep {
namespace {

constexpr std::size_t max_curve_points = 101;

std::vector<std::string> split_curve(std::string_view curve) {
  std::vector<std::string> parts;
  return boost::split(parts, curve, [](char character) { return character == ';'; });
}

}  // namespace

Parameter::Parameter(ParameterSpec spec) : ParameterSpec(std::move(spec)) {
  if (fallback.empty()) fallback = null_keyword;
  if (!fallback.empty()) default_value_ = parse(fallback);
}

Value Parameter::parse(std::string_view text) const {
  std::string normalized = to_lower_case(trim(text));
  if (!null_keyword.empty() && normalized == null_keyword) return NullValue{};
  try {
    if (normalized.empty()) throw InputError("is empty");
    switch (kind) {
      case Kind::flag:
        if (normalized == "true" || normalized == "yes" || normalized == "on") return 1.0;
        if (normalized == "false" || normalized == "no" || normalized == "off") return 0.0;
        throw InputError("is neither true nor false");
      case Kind::whole:
      case Kind::real:
        return parse_in_range(text);
      case Kind::word:
        if (is_valid_name(normalized)) return normalized;
        throw InputError("is not a valid name");
      case Kind::curve:
        return std::ranges::contains(choices, normalized) ? normalized : parse_curve(text);
      case Kind::file:
        return std::ranges::contains(choices, normalized) ? normalized : std::string(text);
      case Kind::mix:
      case Kind::table:
        throw InputError("is not a mapping");
      case Kind::choice:
      case Kind::list:
        break;
    }
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}: {} {}; allowed: {}", name, quote(text), error.what(), describe_allowed_values()));
  }
  if (!std::ranges::contains(choices, normalized)) {
    throw make_unknown_name_error(name, normalized, choices);
  }
  if (kind == Kind::list) return Records{{normalized, {}}};
  return normalized;
}

bool Parameter::is_file_path(const Value& value) const {
  const auto* text = std::get_if<std::string>(&value);
  return kind == Kind::file && text != nullptr && !std::ranges::contains(choices, *text);
}

double Parameter::parse_in_range(std::string_view text) const {
  const double number = parse_quantity(text, dimension);
  if (kind == Kind::whole && number != std::floor(number)) throw InputError("is not an integer");
  if (number < parse_quantity(minimum, dimension) || number > parse_quantity(maximum, dimension)) {
    throw InputError("is out of range");
  }
  return number;
}

std::string Parameter::parse_curve(std::string_view text) const {
  const std::vector<std::string> parts = split_curve(text);
  if (parts.size() < 2 || parts.size() > max_curve_points) throw InputError("is not a curve");
  std::vector<double> points(parts.size());
  std::ranges::transform(parts, points.begin(),
                         [&](const std::string& part) { return parse_in_range(part); });
  if (!std::ranges::is_sorted(points)) throw InputError("has a value below the previous one");
  return fmt::format("{}", fmt::join(points, ";"));
}

std::string Parameter::format(const Value& value) const {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* number = std::get_if<double>(&value)) {
    return kind == Kind::flag ? fmt::format("{}", *number != 0) : format_quantity(*number, dimension);
  }
  if (const auto* records = std::get_if<Records>(&value)) {
    std::vector<std::string> parts;
    for (const Record& record : *records) parts.push_back(format_record(record));
    return fmt::format("{}", fmt::join(parts, ","));
  }
  return null_keyword;
}

std::string Parameter::format_record(const Record& record) const {
  if (kind == Kind::mix) return fmt::format("{}={}", record.name, record.numeric_fields.at("weight"));
  std::vector<std::string> parts;
  parts.reserve(record.numeric_fields.size());
  for (const auto& [field, number] : record.numeric_fields) {
    parts.push_back(field + "=" + find_parameter(fields, field)->format(number));
  }
  for (const auto& [field, text] : record.string_fields) parts.push_back(fmt::format("{}={}", field, text));
  return parts.empty() ? record.name : fmt::format("{}({})", record.name, fmt::join(parts, ","));
}

std::string Parameter::describe_allowed_values() const {
  const auto append_null_keyword = [&](const std::string& values) {
    return null_keyword.empty() ? values : values + ", or " + null_keyword;
  };
  const std::vector<std::string> field_names = get_parameter_names(fields);
  switch (kind) {
    case Kind::flag:
      return "true, false";
    case Kind::whole:
    case Kind::real:
      return append_null_keyword(minimum + " to " + maximum);
    case Kind::choice:
      return fmt::format("{}", fmt::join(choices, ", "));
    case Kind::word:
      return append_null_keyword(fmt::format("a name of {}", valid_name_characters));
    case Kind::curve:
      return append_null_keyword(fmt::format("{}, a list of 2 to {} non-decreasing values from {} to {}",
                                             fmt::join(choices, ", "), max_curve_points, minimum, maximum));
    case Kind::file:
      return append_null_keyword(
          fmt::format("{}{}a file", fmt::join(choices, ", "), choices.empty() ? "" : ", "));
    case Kind::mix:
      return append_null_keyword("a name, {name: weight, ...}");
    case Kind::table:
      return append_null_keyword(fmt::format("{{name: {{{}}}, ...}}", fmt::join(field_names, ", ")));
    case Kind::list:
      break;
  }
  return fmt::format("{}, or a list of these and of {{profile, {}}}", fmt::join(choices, ", "),
                     fmt::join(field_names, ", "));
}

std::vector<std::string> get_parameter_names(const Parameters& parameters) {
  std::vector<std::string> names;
  for (const Parameter* parameter : parameters) names.push_back(parameter->name);
  return names;
}

const Parameter* find_parameter(const Parameters& parameters, std::string_view name) {
  const auto it =
      std::ranges::find_if(parameters, [&](const Parameter* parameter) { return parameter->name == name; });
  return it == parameters.end() ? nullptr : *it;
}

std::optional<double> get_numeric_field(const Record& record, const Parameter& field) {
  if (const auto it = record.numeric_fields.find(field.name); it != record.numeric_fields.end())
    return it->second;
  if (const auto* default_number = std::get_if<double>(&field.get_default_value())) return *default_number;
  return std::nullopt;
}

std::optional<std::string> get_string_field(const Record& record, const Parameter& field) {
  const auto it = record.string_fields.find(field.name);
  return it == record.string_fields.end() ? std::nullopt : std::optional(it->second);
}

std::vector<double> parse_curve_points(const std::string& curve) {
  std::vector<double> points;
  for (const std::string& part : split_curve(curve)) points.push_back(parse_number(part).value());
  return points;
}

bool is_valid_name(std::string_view name) {
  return !name.empty() && name.front() != '-' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-") == std::string::npos;
}

}  // namespace pherosweep
