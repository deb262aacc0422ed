#include "sweep/parser/case_grid.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/string_utils.hpp"
#include "sweep/parser/range.hpp"

namespace pherosweep {
namespace {

constexpr std::size_t max_case_points = 100'000;

/// Returns whether `assignment` sweeps its parameter. One value of a list or curve parameter is itself a
/// list, so only a list of lists sweeps such a parameter.
bool has_multiple_values(const Assignment& assignment) {
  const auto& [parameter, key, value] = assignment;
  if (!value.IsSequence()) return value.IsMap() && parameter.is_number();
  if (parameter.kind != Kind::list && parameter.kind != Kind::curve) return true;
  return std::ranges::any_of(get_items(value), [](const YAML::Node& item) { return item.IsSequence(); });
}

/// Appends the points of one case to `cases`, and the parameters that it sweeps to `swept_parameters`.
void append_case_points(const YamlDocument& document, const YamlDocument::Entry& entry,
                        std::vector<Case>& cases, Parameters& swept_parameters) {
  std::vector<Case> points{{entry.key.Scalar(), {}}};
  SettingList assigned_settings;
  for (const Assignment& assignment :
       read_assignments(document, entry.value, "the case " + describe_node(entry.key))) {
    const ParameterSeries series = has_multiple_values(assignment)
                                       ? read_series(document, assignment)
                                       : make_list_series(read_settings(document, {assignment}));
    check_no_conflicts(assigned_settings, *series.representative);
    assigned_settings.push_back(series.representative);
    if (series.size > 1 && cases.size() + points.size() * series.size > max_case_points) {
      throw document.make_error(
          assignment.key,
          fmt::format("with the {} values of {}, the cases of this axis have more than the limit of "
                      "{} combinations; put large ranges under 'sweep'",
                      series.size, assignment.parameter.name, max_case_points));
    }
    if (series.size > 1 && !std::ranges::contains(swept_parameters, &assignment.parameter))
      swept_parameters.push_back(&assignment.parameter);
    SettingList values;
    for (std::size_t index = 0; index < series.size; ++index)
      values.push_back(std::make_shared<const Setting>(*series.get_setting(index)));
    std::vector<Case> extended_points;
    for (const Case& point : points) {
      for (const SharedSetting& value : values) extended_points.emplace_back(point).settings.push_back(value);
    }
    points = std::move(extended_points);
  }
  cases.append_range(points);
}

}  // namespace

Axis read_cases_axis(const YamlDocument& document, const YamlDocument::Entry& entry) {
  std::vector<Case> cases;
  Parameters swept_parameters;
  for (const auto& case_entry : document.get_entries(entry.value, "the axis " + describe_node(entry.key)))
    append_case_points(document, case_entry, cases, swept_parameters);
  if (cases.empty())
    throw document.make_error(entry.key, fmt::format("the axis {} has no cases", describe_node(entry.key)));
  Axis axis = make_cases_axis(document.get_location(entry.key), std::string(trim(entry.key.Scalar())),
                              std::move(cases));
  axis.parameters_swept_in_cases = std::move(swept_parameters);
  return axis;
}

}  // namespace pherosweep
