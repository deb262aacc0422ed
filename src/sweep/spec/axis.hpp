#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/settings.hpp"

namespace pherosweep {

/// The values that one parameter takes along an axis. Settings are created on demand.
struct ParameterSeries {
  std::size_t size = 0;
  std::function<SharedSetting(std::size_t)> get_setting;  ///< the result is valid while the series exists
  /// A setting that is non-null, if any is. Conflicts between settings depend on nothing else.
  SharedSetting representative;
};

ParameterSeries make_list_series(SettingList settings);
ParameterSeries make_numeric_series(const Parameter& parameter, const std::string& origin, std::size_t size,
                                    std::function<double(std::size_t)> get_number);

/// One point of an axis of cases. The points of a case that has lists share its label.
struct Case {
  std::string label;
  SettingList settings;
};

/// An axis of a sweep: either `series` that advance together, or a `name` and its `cases`.
struct Axis {
  std::string origin;
  std::vector<ParameterSeries> series{};
  std::string name{};
  std::vector<Case> cases{};
  SettingList representatives{};           ///< one setting of each parameter that the file sets on this axis
  Parameters parameters_swept_in_cases{};  ///< parameters to which some case gives several values

  std::size_t size() const { return series.empty() ? cases.size() : series.front().size; }
  void apply(std::size_t point_index, Settings& settings) const;
  /// Returns the first point with `label`, ignoring letter case. Throws InputError if there is none.
  const Case& get_case(std::string_view label) const;
  /// Returns for each point of an axis of cases the first point of the same case that differs from it only in
  /// settings for which `is_ignored` holds.
  std::vector<std::size_t> find_first_points(
      const std::function<bool(const SharedSetting&)>& is_ignored) const;
};

Axis make_series_axis(std::vector<ParameterSeries> series);
Axis make_cases_axis(std::string origin, std::string name, std::vector<Case> cases);

}  // namespace pherosweep
