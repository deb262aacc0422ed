#pragma once

#include "sweep/parser/yaml_settings.hpp"
#include "sweep/spec/axis.hpp"

namespace pherosweep {

/// Reads the values of an axis: a list, a single value, or {from, to} with a step, a factor or a count.
ParameterSeries read_series(const YamlDocument& document, const Assignment& assignment);

}  // namespace pherosweep
