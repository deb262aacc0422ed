#include "sweep/parser/sample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sweep/parser/interval.hpp"
#include "sweep/parser/yaml_values.hpp"
#include "sweep/spec/sampling_design.hpp"
#include "sweep/spec/sweep_options.hpp"

namespace pherosweep {
namespace {

constexpr std::size_t max_sample_values = 10'000'000;

const Parameter method_parameter(
    {.name = "method", .kind = Kind::choice, .choices = sampling_design_names.get_names(), .help = ""});
const Parameter sample_count_parameter(
    {.name = "count", .kind = Kind::whole, .minimum = "1", .maximum = std::to_string(max_rows), .help = ""});

Interval read_sampled_interval(const YamlDocument& document, const Assignment& assignment) {
  const YAML::Node& node = assignment.value;
  if (node.IsMap())
    return read_interval(document, assignment,
                         document.get_fields(node, "a sampled range", {"from", "to", "scale"}));
  if (node.IsSequence() && node.size() == 2)
    return read_interval(document, assignment, {{"from", node[0]}, {"to", node[1]}});
  throw document.make_error(
      assignment.key,
      fmt::format("{}: a sampled range is not two numbers; allowed: [from, to], or {{from, to, scale}}",
                  assignment.parameter.name));
}

ParameterSeries make_sampled_series(const YamlDocument& document, const Assignment& assignment,
                                    std::vector<double> coordinates) {
  const Parameter& parameter = assignment.parameter;
  const std::size_t size = coordinates.size();
  if (!parameter.is_number()) {
    ParameterSeries choices = make_list_series(read_alternatives(document, assignment));
    const SharedSetting representative = choices.representative;
    return {size,
            [choices = std::move(choices), coordinates = std::move(coordinates)](std::size_t point) {
              return choices.get_setting(
                  static_cast<std::size_t>(coordinates[point] * static_cast<double>(choices.size)));
            },
            representative};
  }
  Interval interval = read_sampled_interval(document, assignment);
  const double max_value = interval.to;
  // Each integer n represents [n, n + 1), so that the upper bound is as likely as the other values.
  if (parameter.is_integer()) ++interval.to;
  return make_numeric_series(
      parameter, document.get_location(assignment.key), size,
      [&parameter, interval, max_value, coordinates = std::move(coordinates)](std::size_t point) {
        const double number = interval.interpolate(coordinates[point]);
        return parameter.is_integer() ? std::min(std::floor(number), max_value) : number;
      });
}

}  // namespace

Axis read_sample(const YamlDocument& document, const YamlDocument::Entry& entry, std::uint64_t seed) {
  const auto fields = document.get_fields(entry.value, "sample", {"method", "count", "ranges"});
  if (fields.size() < 3 || fields.at("ranges").IsNull()) {
    throw document.make_error(
        entry.key, "sample needs a 'method' (random, latin_hypercube or sobol), a 'count' and 'ranges'");
  }
  const auto name =
      std::get<std::string>(read_value(document, method_parameter, fields.at("method"), entry.key));
  const SamplingDesign design = sampling_design_names.find_value(name).value();
  const auto point_count =
      static_cast<std::size_t>(read_number(document, sample_count_parameter, fields.at("count"), entry.key));
  const std::vector<Assignment> ranges = read_assignments(document, fields.at("ranges"), "ranges");
  if (ranges.empty() || point_count * ranges.size() > max_sample_values) {
    throw document.make_error(
        entry.key,
        fmt::format("the sample has {} points of {} parameters; allowed: 1 to the limit of {} values",
                    point_count, ranges.size(), max_sample_values));
  }

  std::vector<RandomKey> keys;
  keys.reserve(ranges.size());
  for (const Assignment& range : ranges) keys.push_back(RandomKey(seed) / "sample" / range.parameter.name);
  std::vector<std::vector<double>> coordinates = generate_design(design, point_count, keys);
  std::vector<ParameterSeries> series;
  series.reserve(ranges.size());
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    series.push_back(make_sampled_series(document, ranges[index], std::move(coordinates[index])));
  }
  return make_series_axis(std::move(series));
}

}  // namespace pherosweep
