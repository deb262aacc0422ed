#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sweep/spec/axis.hpp"
#include "sweep/spec/sweep_options.hpp"

namespace pherosweep {

/// The user's input that defines a sweep. A results file stores it, so that any row can be run again.
struct SweepSource {
  std::string file_name;
  std::string text;
  std::filesystem::path directory;
  std::vector<std::string> overrides;  ///< name=value, from --set
  std::filesystem::path working_directory;
  std::optional<std::string> included_text{};  ///< the text of the included file, once read

  bool operator==(const SweepSource&) const = default;
};

/// The Cartesian product of `axes` (the grid), minus the excluded combinations. Combinations are numbered
/// with the last axis changing fastest, and each has one row per repeat. Their settings are built on demand.
struct Sweep : SweepOptions {
  SweepSource source;
  SettingList base;
  std::vector<Axis> axes;
  SettingList overrides;
  std::optional<std::vector<std::uint32_t>>
      included_indices;                  ///< the grid index of each combination, if there are exclusions
  std::optional<std::size_t> race_axis;  ///< the index of the axis that race.across names
  std::vector<std::string> warnings;

  std::size_t get_combination_count() const;
  std::size_t get_row_count() const { return get_combination_count() * repeat_count; }
  /// Returns the index of the axis of cases whose lower-case name is `name`.
  std::optional<std::size_t> find_axis(const std::string& name) const;
  /// Returns the index of `combination` in the grid, which includes excluded combinations.
  std::size_t get_grid_index(std::size_t combination) const {
    return included_indices ? (*included_indices)[combination] : combination;
  }
  /// Returns the difference in grid index between two adjacent points of `axis`.
  std::size_t get_stride(std::size_t axis) const;
  /// Returns the index of the point of `axis` in `combination`.
  std::size_t get_axis_index(std::size_t combination, std::size_t axis) const;
  /// The returned settings, and any scenario built from them, must not outlive the sweep.
  Settings get_settings(std::size_t combination) const;
  /// Returns the settings that do not depend on any axis: `base` and `overrides`.
  Settings get_fixed_settings() const;
  /// Returns the fixed settings combined with those of one point of `axis`.
  Settings get_settings_at_point(const Axis& axis, std::size_t point_index) const;
};

}  // namespace pherosweep
