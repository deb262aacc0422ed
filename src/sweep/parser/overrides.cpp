#include "sweep/parser/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/string_utils.hpp"
#include "scenario/parameter_registry.hpp"
#include "sweep/parser/yaml_settings.hpp"

namespace pherosweep {
namespace {

const std::string command_line_origin = "--set";

SettingList read_assignment(const std::string& name, const std::string& text,
                            const Parameters& known_parameters, const std::filesystem::path& base_directory) {
  const Parameter* parameter = find_parameter(known_parameters, name);
  const bool is_path = parameter != nullptr && parameter->kind == Kind::file;
  const bool is_yaml = !is_path && (text.starts_with('{') || text.starts_with('['));
  const YamlDocument document(is_yaml ? text : "", command_line_origin, false, base_directory);
  const YAML::Node node = is_yaml ? document.get_root() : YAML::Node(text);
  return read_settings(document, read_assignments(document, {name, node, node}, known_parameters));
}

void remove_duplicate_points(Axis& axis, const std::vector<std::size_t>& first_points) {
  std::vector<Case> distinct_cases;
  for (std::size_t point = 0; point < first_points.size(); ++point) {
    if (first_points[point] == point) distinct_cases.push_back(std::move(axis.cases[point]));
  }
  axis.cases = std::move(distinct_cases);
}

}  // namespace

Overrides::Overrides(const std::vector<std::string>& assignments, const std::filesystem::path& base_directory,
                     const std::vector<std::string>& axis_names) {
  for (const std::string& assignment : assignments) {
    const std::size_t equals_index = assignment.find('=');
    if (equals_index == std::string::npos) {
      throw InputError(
          fmt::format("{}: {} has no value; allowed: name=value", command_line_origin, quote(assignment)));
    }
    const std::string name = to_lower_case(trim(assignment.substr(0, equals_index)));
    const std::string text(trim(assignment.substr(equals_index + 1)));
    if (std::ranges::contains(axis_names, name)) {
      selected_cases.emplace_back(name, text);
      continue;
    }
    const bool is_option = is_sweep_option(name);
    for (const SharedSetting& setting : read_assignment(
             name, text, is_option ? get_sweep_option_parameters() : get_all_parameters(), base_directory)) {
      (is_option ? sweep_options : parameters).push_back(setting);
    }
  }
}

void Overrides::apply(Sweep& sweep) const {
  sweep.overrides = parameters;
  for (const auto& selected_case : selected_cases) {
    Axis& axis = sweep.axes[sweep.find_axis(selected_case.first).value()];
    const std::string label =
        with_error_context(command_line_origin, [&] { return axis.get_case(selected_case.second).label; });
    std::erase_if(axis.cases, [&](const Case& point) { return point.label != label; });
  }
  const auto is_overridden = [&](const SharedSetting& setting) {
    return std::ranges::any_of(parameters, [&](const auto& override_setting) {
      return are_conflicting(*override_setting, *setting);
    });
  };
  for (Axis& axis : sweep.axes) {
    if (!axis.parameters_swept_in_cases.empty())
      remove_duplicate_points(axis, axis.find_first_points(is_overridden));
    if (!std::ranges::all_of(axis.representatives, is_overridden)) continue;
    for (ParameterSeries& series : axis.series) series.size = 1;
  }
}

}  // namespace pherosweep
