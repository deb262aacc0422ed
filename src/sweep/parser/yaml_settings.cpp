#include "sweep/parser/yaml_settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenario/parameter_registry.hpp"
#include "sweep/parser/yaml_values.hpp"
#include "sweep/spec/sweep_options.hpp"

namespace pherosweep {
namespace {

bool is_parameter_group(const std::string& name, const Parameters& parameters) {
  return std::ranges::any_of(parameters, [prefix = name + "."](const Parameter* parameter) {
    return parameter->name.starts_with(prefix);
  });
}

InputError make_unknown_parameter_error(const YamlDocument& document, const YamlDocument::Entry& entry,
                                        const Parameters& known_parameters) {
  const bool is_misplaced = matches_any_parameter(entry.name, get_sweep_option_parameters());
  return document.make_error(
      entry.key,
      fmt::format("unknown parameter {}; {}allowed: those that 'pherosweep params' lists", quote(entry.name),
                  is_misplaced ? "it goes at the top level of the file; "
                               : suggest_closest_name(entry.name, get_parameter_names(known_parameters))));
}

void collect_assignments(const YamlDocument& document, const YamlDocument::Entry& entry,
                         const Parameters& known_parameters, std::vector<Assignment>& assignments) {
  const Parameter* parameter = find_parameter(known_parameters, entry.name);
  const bool has_members = is_parameter_group(entry.name, known_parameters);
  if (parameter != nullptr && !(has_members && entry.value.IsMap() && entry.value.size() > 0)) {
    return assignments.push_back({*parameter, entry.key, entry.value});
  }
  if (!has_members) throw make_unknown_parameter_error(document, entry, known_parameters);
  for (const auto& child : document.get_entries(entry.value, entry.name)) {
    collect_assignments(document, {entry.name + "." + child.name, child.key, child.value}, known_parameters,
                        assignments);
  }
}

SharedSetting read_setting(const YamlDocument& document, const Assignment& assignment,
                           const YAML::Node& location_node) {
  const Parameter& parameter = assignment.parameter;
  return std::make_shared<const Setting>(
      Setting{&parameter, read_value(document, parameter, assignment.value, assignment.key),
              document.get_location(location_node),
              parameter.kind == Kind::file ? document.get_base_directory() : std::filesystem::path()});
}

}  // namespace

std::vector<Assignment> read_assignments(const YamlDocument& document, const YamlDocument::Entry& entry,
                                         const Parameters& known_parameters) {
  std::vector<Assignment> assignments;
  collect_assignments(document, entry, known_parameters, assignments);
  return assignments;
}

std::vector<Assignment> read_assignments(const YamlDocument& document, const YAML::Node& mapping,
                                         const std::string& description) {
  std::vector<Assignment> assignments;
  for (const auto& entry : document.get_entries(mapping, description))
    collect_assignments(document, entry, get_all_parameters(), assignments);
  return assignments;
}

bool matches_any_parameter(const std::string& name, const Parameters& parameters) {
  return find_parameter(parameters, name) != nullptr || is_parameter_group(name, parameters);
}

bool is_sweep_option(const std::string& name) {
  return matches_any_parameter(name.substr(0, name.find('.')), get_sweep_option_parameters());
}

SettingList read_settings(const YamlDocument& document, const std::vector<Assignment>& assignments) {
  SettingList settings;
  for (const Assignment& assignment : assignments) {
    SharedSetting setting = read_setting(document, assignment, assignment.key);
    check_no_conflicts(settings, *setting);
    settings.push_back(std::move(setting));
  }
  return settings;
}

SettingList read_alternatives(const YamlDocument& document, const Assignment& assignment) {
  const auto& [parameter, key, value] = assignment;
  SettingList settings;
  for (const YAML::Node& item : get_items(value))
    settings.push_back(read_setting(document, {parameter, key, item}, item));
  if (settings.empty()) {
    throw document.make_error(key, fmt::format("{} has no values; allowed: a list of {}", parameter.name,
                                               parameter.describe_allowed_values()));
  }
  return settings;
}

void check_no_conflicts(const SettingList& earlier_settings, const Setting& setting) {
  for (const SharedSetting& earlier_setting : earlier_settings) {
    if (!are_conflicting(*earlier_setting, setting)) continue;
    throw InputError(fmt::format("{}: {} conflicts with {} at {}; keep one of them", setting.origin,
                                 setting.parameter->name, earlier_setting->parameter->name,
                                 earlier_setting->origin));
  }
}

}  // namespace pherosweep
