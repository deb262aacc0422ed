#include "sweep/parser/range.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/power.hpp"
#include "core/string_utils.hpp"
#include "sweep/parser/interval.hpp"
#include "sweep/parser/yaml_values.hpp"
#include "sweep/spec/sweep_options.hpp"

namespace pherosweep {
namespace {

/// Limits a range that is rounded to integers, because its values are enumerated eagerly to remove
/// duplicates.
constexpr double max_rounded_values = 10'000;
/// Decimal steps are inexact in binary. The tolerance keeps a range's last value, and rounding to the
/// significant digits below removes the floating-point error.
constexpr double rounding_tolerance = 1e-9;
constexpr int linear_digits = 15;
constexpr int logarithmic_digits = 12;

const Parameter factor_parameter({.name = "factor", .minimum = "1.000001", .maximum = "1e15", .help = ""});
const Parameter count_parameter(
    {.name = "count", .kind = Kind::whole, .minimum = "2", .maximum = std::to_string(max_rows), .help = ""});

struct RangeSteps {
  double count;
  std::function<double(double)> get_value;
  bool needs_rounding = true;
};

RangeSteps read_steps(const YamlDocument& document, const Assignment& assignment,
                      const YamlDocument::Fields& fields, const Interval& interval) {
  const auto& [parameter, key, node] = assignment;
  const std::size_t step_field_count = fields.count("step") + fields.count("factor") + fields.count("count");
  if (step_field_count == 1 && fields.contains("count")) {
    const double value_count = read_number(document, count_parameter, fields.at("count"), key);
    return {interval.from < interval.to ? value_count : 1,
            [=](double index) { return interval.interpolate(index / (value_count - 1)); }};
  }
  if (step_field_count == 1 && fields.contains("factor") && interval.is_logarithmic) {
    const double ratio = read_number(document, factor_parameter, fields.at("factor"), key);
    return {std::floor(std::log(interval.to / interval.from) / std::log(ratio) + rounding_tolerance) + 1,
            [=](double index) { return interval.from * reproducible_power(ratio, index); }};
  }
  double step = step_field_count == 0 && parameter.kind == Kind::whole ? 1 : 0;
  if (step_field_count == 1 && fields.contains("step")) {
    const Parameter step_parameter({.name = "step of " + parameter.name,
                                    .kind = parameter.kind,
                                    .dimension = parameter.dimension,
                                    .minimum = "0",
                                    .maximum = parameter.maximum,
                                    .help = ""});
    step = read_number(document, step_parameter, fields.at("step"), key);
  }
  if (step == 0 || interval.is_logarithmic) {
    throw document.make_error(node,
                              fmt::format("{}: a range needs one of a 'step' above 0 (linear), a 'factor' "
                                          "(log) and a 'count' (either scale)",
                                          parameter.name));
  }
  return {std::floor((interval.to - interval.from) / step + rounding_tolerance) + 1,
          [=](double index) { return interval.from + index * step; }, false};
}

ParameterSeries read_range(const YamlDocument& document, const Assignment& assignment) {
  const Parameter& parameter = assignment.parameter;
  const auto fields =
      document.get_fields(assignment.value, "a range", {"from", "to", "step", "factor", "count", "scale"});
  const Interval interval = read_interval(document, assignment, fields);
  const RangeSteps steps = read_steps(document, assignment, fields, interval);
  const bool may_have_duplicates = parameter.kind == Kind::whole && steps.needs_rounding;
  if (const double max_count = may_have_duplicates ? max_rounded_values : max_rows; steps.count > max_count) {
    throw document.make_error(
        assignment.value, fmt::format("{}: the range has {:.0f} values; the limit is {:.0f}", parameter.name,
                                      steps.count, max_count));
  }
  const auto get_number = [&parameter, interval, steps](std::size_t index) {
    const double exact_value = steps.get_value(static_cast<double>(index));
    const int digit_count = interval.is_logarithmic ? logarithmic_digits : linear_digits;
    const double rounded_value = parameter.is_integer()
                                     ? std::round(exact_value)
                                     : round_to_significant_digits(exact_value, digit_count);
    return std::clamp(rounded_value, interval.from, interval.to);
  };
  const std::string origin = document.get_location(assignment.value);
  const auto value_count = static_cast<std::size_t>(steps.count);
  if (!may_have_duplicates) return make_numeric_series(parameter, origin, value_count, get_number);
  std::vector<double> numbers;
  numbers.reserve(value_count);
  for (std::size_t index = 0; index < value_count; ++index) numbers.push_back(get_number(index));
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  return make_numeric_series(parameter, origin, numbers.size(),
                             [numbers](std::size_t index) { return numbers[index]; });
}

}  // namespace

ParameterSeries read_series(const YamlDocument& document, const Assignment& assignment) {
  if (assignment.value.IsMap() && assignment.parameter.is_number()) return read_range(document, assignment);
  return make_list_series(read_alternatives(document, assignment));
}

}  // namespace pherosweep
