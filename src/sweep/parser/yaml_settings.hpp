#pragma once

#include <string>
#include <vector>

#include "core/settings.hpp"
#include "sweep/parser/yaml_document.hpp"

namespace pherosweep {

struct Assignment {
  const Parameter& parameter;
  YAML::Node key;
  YAML::Node value;
};

/// Returns the assignment of `entry`, or the assignments nested in it. Throws InputError for a parameter that
/// is not in `known_parameters`.
std::vector<Assignment> read_assignments(const YamlDocument& document, const YamlDocument::Entry& entry,
                                         const Parameters& known_parameters);
/// Returns the assignments in a `mapping` of model and policy parameters, whose keys are dotted, nested or
/// both.
std::vector<Assignment> read_assignments(const YamlDocument& document, const YAML::Node& mapping,
                                         const std::string& description);

/// Returns whether `name` is the name of one of `parameters`, or a dotted prefix of one.
bool matches_any_parameter(const std::string& name, const Parameters& parameters);

/// Returns whether the first dotted component of `name` is a sweep option or a group of sweep options.
bool is_sweep_option(const std::string& name);

SettingList read_settings(const YamlDocument& document, const std::vector<Assignment>& assignments);
/// Returns a setting for each item of a list, or one setting for a single value.
SettingList read_alternatives(const YamlDocument& document, const Assignment& assignment);

/// Throws InputError if `setting` conflicts with one of `earlier_settings`.
void check_no_conflicts(const SettingList& earlier_settings, const Setting& setting);

}  // namespace pherosweep
