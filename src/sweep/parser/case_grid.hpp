#pragma once

#include "sweep/parser/yaml_settings.hpp"
#include "sweep/spec/axis.hpp"

namespace pherosweep {

/// Reads an entry of `cases`. A case with lists or ranges becomes one point for each combination of their
/// values, with the last changing fastest. Throws InputError for a bad value or too many points.
Axis read_cases_axis(const YamlDocument& document, const YamlDocument::Entry& entry);

}  // namespace pherosweep
