#include "sweep/parser/exclusions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

#include "scenario/parameter_registry.hpp"
#include "scenario/scenario_hash.hpp"
#include "sweep/parser/interval.hpp"

namespace pherosweep {
namespace {

constexpr double max_rule_checks = 1e9;

using Condition = Exclusions::Condition;

Condition make_case_condition(const YamlDocument& document, const YamlDocument::Entry& entry,
                              const Sweep& sweep, std::size_t axis) {
  std::set<std::string> labels;
  for (const YAML::Node& item : get_items(entry.value)) {
    labels.insert(with_error_context(document.get_location(entry.key),
                                     [&] { return sweep.axes[axis].get_case(item.Scalar()).label; }));
  }
  return {axis, [axis, labels](const Sweep& current_sweep, std::size_t point) {
            return labels.contains(current_sweep.axes[axis].cases[point].label);
          }};
}

std::function<bool(const Value&)> read_value_predicate(const YamlDocument& document,
                                                       const Assignment& assignment) {
  const Parameter& parameter = assignment.parameter;
  if (parameter.is_number() && assignment.value.IsMap()) {
    const auto fields = document.get_fields(assignment.value, "an excluded range", {"from", "to"});
    const auto get_bound = [&](const char* name, double default_value) {
      return fields.contains(name) ? read_bound(document, assignment, fields.at(name)) : default_value;
    };
    return [from = get_bound("from", 0),
            to = get_bound("to", std::numeric_limits<double>::infinity())](const Value& value) {
      const double* number = std::get_if<double>(&value);
      return number != nullptr && from <= *number && *number <= to;
    };
  }
  std::set<std::uint64_t> hashes;
  for (const SharedSetting& setting : read_alternatives(document, assignment))
    hashes.insert(hash_value(parameter, setting->value));
  return [&parameter, hashes](const Value& value) { return hashes.contains(hash_value(parameter, value)); };
}

Condition make_value_condition(const YamlDocument& document, const Assignment& assignment,
                               const Sweep& sweep) {
  const Parameter& parameter = assignment.parameter;
  const auto determines_parameter = [&](const SharedSetting& setting) {
    return are_conflicting(*setting, {&parameter, 0.0, ""});
  };
  const auto it = std::ranges::find_if(sweep.axes, [&](const Axis& axis) {
    return std::ranges::any_of(axis.representatives, determines_parameter);
  });
  const auto axis = static_cast<std::size_t>(it - sweep.axes.begin());
  return {axis, [&parameter, axis, predicate = read_value_predicate(document, assignment)](
                    const Sweep& current_sweep, std::size_t point) {
            const Settings settings = axis < current_sweep.axes.size() ? current_sweep.get_settings_at_point(
                                                                             current_sweep.axes[axis], point)
                                                                       : current_sweep.get_fixed_settings();
            return !settings.is_superseded(parameter) && predicate(settings.get_value(parameter));
          }};
}

Exclusions::Rule read_rule(const YamlDocument& document, const YAML::Node& node, const Sweep& sweep) {
  Exclusions::Rule rule{document.get_location(node), {}};
  for (const auto& entry : document.get_entries(node, "a rule of exclude")) {
    if (const std::optional<std::size_t> axis = sweep.find_axis(entry.name)) {
      rule.conditions.push_back(make_case_condition(document, entry, sweep, *axis));
      continue;
    }
    for (const Assignment& assignment : read_assignments(document, entry, get_all_parameters())) {
      rule.conditions.push_back(make_value_condition(document, assignment, sweep));
    }
  }
  if (rule.conditions.empty())
    throw document.make_error(node, "a rule of exclude is empty; allowed: {name: value, ...}");
  return rule;
}

/// Returns for each axis the points that satisfy the conditions of `rule` on that axis. An extra last element
/// is empty unless the conditions that depend on no axis are satisfied.
std::vector<std::vector<std::size_t>> find_matching_points(const Exclusions::Rule& rule, const Sweep& sweep) {
  std::vector<std::vector<std::size_t>> points(sweep.axes.size() + 1);
  for (std::size_t axis = 0; axis < points.size(); ++axis) {
    for (std::size_t point = 0; point < (axis < sweep.axes.size() ? sweep.axes[axis].size() : 1); ++point) {
      const auto accepts_point = [&](const Condition& condition) {
        return condition.axis_index != axis || condition.is_satisfied(sweep, point);
      };
      if (std::ranges::all_of(rule.conditions, accepts_point)) points[axis].push_back(point);
    }
  }
  return points;
}

/// Marks the Cartesian product of `points`, from `axis` on, in `is_excluded`.
void mark_excluded(const Sweep& sweep, const std::vector<std::vector<std::size_t>>& points, std::size_t axis,
                   std::size_t grid_index, std::vector<bool>& is_excluded) {
  if (axis == sweep.axes.size()) {
    is_excluded[grid_index] = true;
    return;
  }
  for (const std::size_t point : points[axis])
    mark_excluded(sweep, points, axis + 1, grid_index * sweep.axes[axis].size() + point, is_excluded);
}

}  // namespace

Exclusions::Exclusions(const YamlDocument& document, const YAML::Node& rules, const Sweep& sweep) {
  if (rules.IsNull()) return;
  for (const YAML::Node& rule : get_items(rules)) rules_.push_back(read_rule(document, rule, sweep));
}

void Exclusions::apply(Sweep& sweep) const {
  if (rules_.empty()) return;
  std::vector<bool> is_excluded(sweep.get_combination_count());
  if (static_cast<double>(rules_.size() * is_excluded.size()) > max_rule_checks) {
    throw InputError(
        fmt::format("{}: exclude has {} rules for {} combinations; the limit of their product is {:.0f}",
                    rules_.front().origin, rules_.size(), is_excluded.size(), max_rule_checks));
  }
  for (const Rule& rule : rules_) {
    const auto points = find_matching_points(rule, sweep);
    if (std::ranges::none_of(points, [](const auto& matching_points) { return matching_points.empty(); })) {
      mark_excluded(sweep, points, 0, 0, is_excluded);
    } else if (sweep.source.overrides.empty()) {
      sweep.warnings.push_back(rule.origin + ": this rule of exclude matches no combination");
    }
  }
  std::vector<std::uint32_t>& included_indices = sweep.included_indices.emplace();
  for (std::uint32_t grid_index = 0; grid_index < is_excluded.size(); ++grid_index) {
    if (!is_excluded[grid_index]) included_indices.push_back(grid_index);
  }
  if (included_indices.empty()) throw InputError(rules_.front().origin + ": exclude leaves no combination");
}

}  // namespace pherosweep
