#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sweep/spec/sweep.hpp"

namespace pherosweep {

/// The arguments of --set, grouped by what they change. A later argument overrides an earlier one.
struct Overrides {
  /// Paths in `assignments` are relative to `base_directory`. `axis_names` are the names of the axes of
  /// cases.
  Overrides(const std::vector<std::string>& assignments, const std::filesystem::path& base_directory,
            const std::vector<std::string>& axis_names = {});

  /// Applies the overrides to `sweep`. An axis whose parameters are all overridden shrinks to one point, but
  /// keeps its result columns.
  void apply(Sweep& sweep) const;

  SettingList parameters;
  SettingList sweep_options;
  std::vector<std::pair<std::string, std::string>>
      selected_cases;  ///< (axis name, label of the case to keep)
};

}  // namespace pherosweep
