#include "sweep/spec/sweep.hpp"

#include "core/string_utils.hpp"

namespace pherosweep {

std::size_t Sweep::get_combination_count() const {
  if (included_indices) return included_indices->size();
  std::size_t count = 1;
  for (const Axis& axis : axes) count *= axis.size();
  return count;
}

std::optional<std::size_t> Sweep::find_axis(const std::string& name) const {
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (!name.empty() && to_lower_case(axes[axis].name) == name) return axis;
  }
  return std::nullopt;
}

std::size_t Sweep::get_stride(std::size_t axis) const {
  std::size_t stride = 1;
  for (std::size_t later_axis = axis + 1; later_axis < axes.size(); ++later_axis)
    stride *= axes[later_axis].size();
  return stride;
}

std::size_t Sweep::get_axis_index(std::size_t combination, std::size_t axis) const {
  return get_grid_index(combination) / get_stride(axis) % axes[axis].size();
}

Settings Sweep::get_settings(std::size_t combination) const {
  Settings settings;
  settings.apply_unowned(base);
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    axes[axis].apply(get_axis_index(combination, axis), settings);
  settings.apply_unowned(overrides);
  return settings;
}

Settings Sweep::get_fixed_settings() const {
  Settings settings;
  settings.apply_unowned(base);
  settings.apply_unowned(overrides);
  return settings;
}

Settings Sweep::get_settings_at_point(const Axis& axis, std::size_t point_index) const {
  Settings settings;
  settings.apply_unowned(base);
  axis.apply(point_index, settings);
  settings.apply_unowned(overrides);
  return settings;
}

}  // namespace pherosweep
