#pragma once

#include "sweep/parser/yaml_settings.hpp"

namespace pherosweep {

/// A closed interval of a numeric parameter's values.
struct Interval {
  double from = 0;
  double to = 0;
  bool is_logarithmic = false;

  /// Returns the value at `fraction` of the interval, on its scale: `from` at 0 and `to` at 1.
  double interpolate(double fraction) const;
};

/// Reads `from`, `to` and `scale`. Throws InputError unless they form a valid interval.
Interval read_interval(const YamlDocument& document, const Assignment& assignment,
                       const YamlDocument::Fields& fields);

/// Reads `node` as a numeric value of the assignment's parameter. The parameter's null keyword is rejected.
double read_bound(const YamlDocument& document, const Assignment& assignment, const YAML::Node& node);

}  // namespace pherosweep
