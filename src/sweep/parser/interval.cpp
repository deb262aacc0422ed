#include "sweep/parser/interval.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/enum_names.hpp"
#include "core/power.hpp"
#include "sweep/parser/yaml_values.hpp"

namespace pherosweep {
namespace {

enum class Scale { linear, logarithmic };
constexpr auto scale_names = make_enum_names<Scale>({{Scale::linear, "linear"}, {Scale::logarithmic, "log"}});

const Parameter scale_parameter(
    {.name = "scale", .kind = Kind::choice, .choices = scale_names.get_names(), .help = ""});

}  // namespace

double Interval::interpolate(double fraction) const {
  return std::clamp(
      is_logarithmic ? from * reproducible_power(to / from, fraction) : from + (to - from) * fraction, from,
      to);
}

Interval read_interval(const YamlDocument& document, const Assignment& assignment,
                       const YamlDocument::Fields& fields) {
  const auto make_error = [&](const char* message) {
    return document.make_error(assignment.value, fmt::format("{}: {}", assignment.parameter.name, message));
  };
  if (!fields.contains("from") || !fields.contains("to")) throw make_error("a range needs 'from' and 'to'");
  Interval interval{read_bound(document, assignment, fields.at("from")),
                    read_bound(document, assignment, fields.at("to")), fields.contains("factor")};
  if (fields.contains("scale")) {
    const Value scale = read_value(document, scale_parameter, fields.at("scale"), assignment.key);
    interval.is_logarithmic = scale_names.find_value(std::get<std::string>(scale)) == Scale::logarithmic;
  }
  if (interval.to < interval.from) throw make_error("a range cannot end below its start");
  if (interval.is_logarithmic && !std::isfinite(interval.to / interval.from))
    throw make_error("a range with log steps must start above 0");
  return interval;
}

double read_bound(const YamlDocument& document, const Assignment& assignment, const YAML::Node& node) {
  ParameterSpec bound_spec = assignment.parameter;
  bound_spec.fallback = bound_spec.null_keyword = "";
  return read_number(document, Parameter(bound_spec), node, assignment.key);
}

}  // namespace pherosweep
