#include "sweep/spec/race_axis.hpp"

#include <algorithm>

#include "core/string_utils.hpp"

namespace pherosweep {
namespace {

/// Returns whether every combination has a successor along `axis`, wrapping around at the last point.
bool is_axis_complete(const Sweep& sweep, std::size_t axis) {
  for (std::size_t combination = 0; sweep.included_indices && combination < sweep.get_combination_count();
       ++combination) {
    if (!find_combination_at_point(sweep, combination, axis,
                                   (sweep.get_axis_index(combination, axis) + 1) % sweep.axes[axis].size()))
      return false;
  }
  return true;
}

std::vector<std::string> get_axis_names(const Axis& axis) {
  if (!axis.name.empty()) return {to_lower_case(axis.name)};
  std::vector<std::string> names;
  for (const SharedSetting& setting : axis.representatives) names.push_back(setting->parameter->name);
  return names;
}

}  // namespace

std::optional<std::size_t> find_combination_at_point(const Sweep& sweep, std::size_t combination,
                                                     std::size_t axis, std::size_t point) {
  const std::size_t stride = sweep.get_stride(axis);
  const std::size_t grid_index =
      sweep.get_grid_index(combination) - sweep.get_axis_index(combination, axis) * stride + point * stride;
  if (!sweep.included_indices) return grid_index;
  const auto it =
      std::lower_bound(sweep.included_indices->begin(), sweep.included_indices->end(), grid_index);
  if (it == sweep.included_indices->end() || *it != grid_index) return std::nullopt;
  return static_cast<std::size_t>(it - sweep.included_indices->begin());
}

std::optional<std::size_t> find_race_axis(const Sweep& sweep) {
  const Settings& settings = sweep.option_settings;
  const Parameter& across_parameter = get_race_axis_parameter();
  if (!settings.has_value(across_parameter)) return std::nullopt;
  std::vector<std::string> allowed_names{across_parameter.null_keyword};
  for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis) {
    const std::vector<std::string> names = get_axis_names(sweep.axes[axis]);
    allowed_names.append_range(names);
    if (!std::ranges::contains(names, settings.get_string(across_parameter))) continue;
    if (is_axis_complete(sweep, axis)) return axis;
    throw settings.make_conflict_error(
        {&across_parameter},
        "'exclude' leaves some candidates without some points of this axis, so their means are not "
        "comparable; allowed: to exclude whole candidates");
  }
  throw settings.make_conflict_error(
      {&across_parameter},
      make_unknown_name_error("axis", settings.get_string(across_parameter), allowed_names).what());
}

}  // namespace pherosweep
