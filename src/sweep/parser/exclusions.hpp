#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sweep/parser/yaml_document.hpp"
#include "sweep/spec/sweep.hpp"

namespace pherosweep {

/// The rules under `exclude`. A combination is excluded if it satisfies all conditions of any rule.
class Exclusions {
 public:
  /// `sweep` must already have all its axes, with all their cases.
  Exclusions(const YamlDocument& document, const YAML::Node& rules, const Sweep& sweep);

  /// Sets Sweep::included_indices. Throws InputError if every combination is excluded.
  void apply(Sweep& sweep) const;

  struct Condition {
    std::size_t axis_index;  ///< the axis that determines the condition, or the axis count if none does
    std::function<bool(const Sweep&, std::size_t point)> is_satisfied;
  };
  struct Rule {
    std::string origin;
    std::vector<Condition> conditions;
  };

 private:
  std::vector<Rule> rules_;
};

}  // namespace pherosweep
