#include "sweep/planning/ineffective_axes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "scenario/scenario_hash.hpp"

namespace pherosweep {
namespace {

/// An axis, or a parameter that is swept within the cases of an axis.
struct SweepDimension {
  std::string description;  ///< includes the location in the sweep file
  std::size_t axis_index;
  Parameters parameters;  ///< the swept parameters; empty for an axis of cases
  /// For each point, the first point that differs from it only along this dimension. Empty for a whole axis.
  std::vector<std::size_t> first_points{};
};

std::vector<SweepDimension> list_dimensions(const Sweep& sweep) {
  std::vector<SweepDimension> dimensions;
  for (std::size_t index = 0; index < sweep.axes.size(); ++index) {
    const Axis& axis = sweep.axes[index];
    for (const Parameter* parameter : axis.parameters_swept_in_cases) {
      std::vector<std::size_t> first_points = axis.find_first_points(
          [&](const SharedSetting& setting) { return setting->parameter == parameter; });
      if (std::ranges::equal(first_points, std::views::iota(std::size_t{0}, axis.size()))) continue;
      dimensions.push_back(
          {fmt::format("{}: the axis {} within {}", axis.origin, quote(parameter->name), quote(axis.name)),
           index,
           {parameter},
           std::move(first_points)});
    }
    if (axis.series.empty() ? axis.cases.front().label == axis.cases.back().label : axis.size() < 2) continue;
    Parameters parameters;
    for (const ParameterSeries& series : axis.series) parameters.push_back(series.representative->parameter);
    const std::string name =
        axis.name.empty() ? fmt::format("{}", fmt::join(get_parameter_names(parameters), ", ")) : axis.name;
    dimensions.push_back({fmt::format("{}: the axis {}", axis.origin, quote(name)), index, parameters});
  }
  return dimensions;
}

enum class Variation : std::uint8_t { unknown, none, present };

/// Compares the items that differ only along `dimension`. Each combination has `item_count` consecutive
/// items. The result is `unknown` if no two items with a result can be compared.
template <class HasResult, class AreEqual>
Variation find_variation(const Sweep& sweep, const SweepDimension& dimension, std::size_t item_count,
                         HasResult has_result, AreEqual are_equal) {
  constexpr auto no_item = std::numeric_limits<std::uint32_t>::max();
  const std::size_t stride = sweep.get_stride(dimension.axis_index);
  std::vector<std::uint32_t> first_items(
      (sweep.get_grid_index(sweep.get_combination_count() - 1) + 1) * item_count, no_item);
  Variation variation = Variation::unknown;
  for (std::size_t combination = 0; combination < sweep.get_combination_count(); ++combination) {
    const std::size_t point = sweep.get_axis_index(combination, dimension.axis_index);
    const std::size_t first_point = dimension.first_points.empty() ? 0 : dimension.first_points[point];
    const std::size_t group = sweep.get_grid_index(combination) - (point - first_point) * stride;
    for (std::size_t offset = 0; offset < item_count; ++offset) {
      const std::size_t item = combination * item_count + offset;
      if (!has_result(item)) continue;
      std::uint32_t& first_item = first_items[group * item_count + offset];
      if (first_item == no_item) {
        first_item = static_cast<std::uint32_t>(item);
      } else if (are_equal(first_item, item)) {
        variation = Variation::none;
      } else {
        return Variation::present;
      }
    }
  }
  return variation;
}

Variation find_simulation_variation(const RunIndex& runs, const SweepDimension& dimension) {
  return find_variation(
      runs.get_sweep(), dimension, 1, [](std::size_t /*combination*/) { return true; },
      [&](std::size_t lhs, std::size_t rhs) {
        return runs.get_scenario_hash(lhs) == runs.get_scenario_hash(rhs);
      });
}

Parameters find_unread_parameters(const RunIndex& runs, Parameters parameters) {
  for (const std::size_t combination : runs.get_distinct_combinations()) {
    if (parameters.empty()) break;
    const Parameters effective_parameters =
        get_effective_parameters(runs.get_sweep().get_settings(combination));
    std::erase_if(parameters, [&](const Parameter* parameter) {
      return std::ranges::contains(effective_parameters, parameter);
    });
  }
  return parameters;
}

}  // namespace

std::vector<std::string> find_unread_axes(const RunIndex& runs) {
  std::vector<std::string> warnings;
  for (const SweepDimension& dimension : list_dimensions(runs.get_sweep())) {
    const Parameters unread_parameters = find_unread_parameters(runs, dimension.parameters);
    const std::string reason = fmt::format("{} is overridden or unread in every combination",
                                           fmt::join(get_parameter_names(unread_parameters), " and "));
    if (find_simulation_variation(runs, dimension) == Variation::none) {
      warnings.push_back(
          fmt::format("{} changes nothing: {}", dimension.description,
                      unread_parameters.empty() ? "all its points are the same simulation" : reason));
    } else if (!unread_parameters.empty()) {
      warnings.push_back(
          fmt::format("{} has a parameter that changes nothing: {}", dimension.description, reason));
    }
  }
  return warnings;
}

std::vector<std::string> find_axes_with_identical_results(const RunIndex& runs,
                                                          const MetricReader& read_metric,
                                                          const std::vector<bool>& has_failed) {
  std::vector<SweepDimension> candidates = list_dimensions(runs.get_sweep());
  if (candidates.empty()) return {};
  const std::vector<double> makespans = read_metric("makespan");
  const auto has_succeeded = [&](std::size_t row) { return !std::isnan(makespans[row]); };
  const auto get_variation = [&](const SweepDimension& dimension, auto has_result, auto are_equal) {
    return find_variation(runs.get_sweep(), dimension, runs.get_sweep().repeat_count, has_result, are_equal);
  };
  const auto keep_constant_dimensions = [&](const std::vector<double>& values) {
    std::erase_if(candidates, [&](const SweepDimension& dimension) {
      return get_variation(dimension, has_succeeded, [&](std::size_t lhs, std::size_t rhs) {
               return values[lhs] == values[rhs] || (std::isnan(values[lhs]) && std::isnan(values[rhs]));
             }) != Variation::none;
    });
  };
  keep_constant_dimensions(makespans);
  std::erase_if(candidates, [&](const SweepDimension& dimension) {
    return find_simulation_variation(runs, dimension) != Variation::present ||
           get_variation(
               dimension, [&](std::size_t row) { return has_succeeded(row) || has_failed[row]; },
               [&](std::size_t lhs, std::size_t rhs) { return has_failed[lhs] == has_failed[rhs]; }) ==
               Variation::present;
  });
  for (const auto& column : get_round_columns()) {
    if (!candidates.empty()) keep_constant_dimensions(read_metric(column.name));
  }
  std::vector<std::string> warnings;
  warnings.reserve(candidates.size());
  for (const SweepDimension& dimension : candidates) {
    warnings.push_back(fmt::format("{} changes nothing: its points have identical results in every repeat",
                                   dimension.description));
  }
  return warnings;
}

}  // namespace pherosweep
