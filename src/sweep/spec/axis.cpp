#include "sweep/spec/axis.hpp"

#include <algorithm>
#include <map>

#include "core/string_utils.hpp"

namespace pherosweep {
namespace {

void update_representatives(SettingList& representatives, const SettingList& settings) {
  for (const SharedSetting& setting : settings) {
    const auto it = std::ranges::find_if(representatives, [&](const auto& representative) {
      return representative->parameter == setting->parameter;
    });
    if (it == representatives.end()) {
      representatives.push_back(setting);
    } else if (std::holds_alternative<NullValue>((*it)->value)) {
      *it = setting;
    }
  }
}

}  // namespace

ParameterSeries make_list_series(SettingList settings) {
  SettingList representatives;
  update_representatives(representatives, settings);
  const std::size_t size = settings.size();
  return {
      size,
      [values = std::move(settings)](std::size_t point_index) { return make_unowned(values[point_index]); },
      representatives.front()};
}

ParameterSeries make_numeric_series(const Parameter& parameter, const std::string& origin, std::size_t size,
                                    std::function<double(std::size_t)> get_number) {
  ParameterSeries series{
      size,
      [&parameter, origin, get_number = std::move(get_number)](std::size_t point_index) {
        return std::make_shared<const Setting>(Setting{&parameter, get_number(point_index), origin});
      },
      nullptr};
  series.representative = series.get_setting(0);
  return series;
}

void Axis::apply(std::size_t point_index, Settings& settings) const {
  for (const ParameterSeries& parameter_series : series)
    settings.apply(parameter_series.get_setting(point_index));
  if (series.empty()) settings.apply_unowned(cases[point_index].settings);
}

const Case& Axis::get_case(std::string_view label) const {
  std::vector<std::string> labels;
  for (const Case& axis_case : cases) {
    if (to_lower_case(trim(axis_case.label)) == to_lower_case(trim(label))) return axis_case;
    if (labels.empty() || labels.back() != axis_case.label) labels.push_back(axis_case.label);
  }
  throw make_unknown_name_error(name, label, labels);
}

std::vector<std::size_t> Axis::find_first_points(
    const std::function<bool(const SharedSetting&)>& is_ignored) const {
  // The points of one case share the Setting object of each value.
  std::map<std::pair<std::string_view, SettingList>, std::size_t> first_point_by_key;
  std::vector<std::size_t> first_points;
  for (const Case& axis_case : cases) {
    SettingList settings = axis_case.settings;
    std::erase_if(settings, is_ignored);
    first_points.push_back(
        first_point_by_key.try_emplace({axis_case.label, std::move(settings)}, first_points.size())
            .first->second);
  }
  return first_points;
}

Axis make_series_axis(std::vector<ParameterSeries> series) {
  Axis axis{.origin = series.front().representative->origin};
  for (const ParameterSeries& parameter_series : series)
    axis.representatives.push_back(parameter_series.representative);
  axis.series = std::move(series);
  return axis;
}

Axis make_cases_axis(std::string origin, std::string name, std::vector<Case> cases) {
  Axis axis{.origin = std::move(origin), .name = std::move(name), .cases = std::move(cases)};
  for (const Case& axis_case : axis.cases) update_representatives(axis.representatives, axis_case.settings);
  return axis;
}

}  // namespace pherosweep
