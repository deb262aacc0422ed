#include "results/format/row_mapping.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/hash.hpp"
#include "core/string_utils.hpp"
#include "scenario/scenario_hash.hpp"

namespace pherosweep {
namespace {

/// Hashes the values that `combination` of `sweep` has along the axes of `stored_sweep`. Case labels are
/// included only for axes that `current_sweep` has too.
std::uint64_t hash_coordinates(const Sweep& sweep, std::size_t combination, const Sweep& stored_sweep,
                               const Sweep& current_sweep) {
  const Settings settings = sweep.get_settings(combination);
  std::uint64_t hash = 0;
  for (const Axis& axis : stored_sweep.axes) {
    for (const SharedSetting& setting : axis.representatives)
      hash = hash_combine({hash, hash_value(*setting->parameter, settings.get_value(*setting->parameter))});
    const std::string name = to_lower_case(axis.name);
    if (!current_sweep.find_axis(name)) continue;
    const std::size_t index = sweep.find_axis(name).value();
    hash = hash_combine(
        {hash, hash_string(sweep.axes[index].cases[sweep.get_axis_index(combination, index)].label)});
  }
  return hash;
}

}  // namespace

std::optional<RowMapping> map_run_rows(const ResultsReader& file, const RunIndex& runs) {
  const Sweep& sweep = runs.get_sweep();
  const std::optional<Sweep> stored_sweep = file.read_stored_sweep();
  if (!stored_sweep || stored_sweep->repeat_count > sweep.repeat_count) return std::nullopt;
  const std::vector<SimulationId> simulations = file.read_simulation_ids();
  // A sweep may list one combination twice. Such duplicates are matched in order.
  struct Matches {
    std::vector<std::size_t> combinations;
    std::size_t use_count = 0;
  };
  std::unordered_map<std::uint64_t, Matches> matches_by_key;
  for (std::size_t index = 0; index < stored_sweep->get_combination_count(); ++index) {
    const std::uint64_t key = hash_combine({simulations[index * stored_sweep->repeat_count],
                                            hash_coordinates(*stored_sweep, index, *stored_sweep, sweep)});
    matches_by_key[key].combinations.push_back(index);
  }
  RowMapping mapping(sweep.get_row_count(), -1);
  for (std::size_t index = 0; index < sweep.get_combination_count(); ++index) {
    const auto it = matches_by_key.find(hash_combine({runs.get_simulation_id(index * sweep.repeat_count),
                                                      hash_coordinates(sweep, index, *stored_sweep, sweep)}));
    if (it == matches_by_key.end()) continue;
    auto& [combinations, use_count] = it->second;
    std::ranges::iota(std::span(mapping).subspan(index * sweep.repeat_count, stored_sweep->repeat_count),
                      static_cast<std::int64_t>(combinations[use_count++ % combinations.size()] *
                                                stored_sweep->repeat_count));
  }
  const bool is_complete = std::ranges::all_of(matches_by_key, [](const auto& entry) {
    return entry.second.use_count >= entry.second.combinations.size();
  });
  return is_complete ? std::optional(std::move(mapping)) : std::nullopt;
}

RowMapping map_child_rows(const RowMapping& run_rows, const std::vector<std::int64_t>& runs,
                          const std::vector<std::int64_t>& stored_runs) {
  RowMapping mapping(runs.size(), -1);
  std::int64_t child_index = 0;
  for (std::size_t row = 0; row < runs.size(); ++row) {
    child_index = row > 0 && runs[row] == runs[row - 1] ? child_index + 1 : 0;
    const auto stored_child_rows =
        std::ranges::equal_range(stored_runs, run_rows[static_cast<std::size_t>(runs[row])]);
    if (child_index < std::ssize(stored_child_rows))
      mapping[row] = stored_child_rows.begin() - stored_runs.begin() + child_index;
  }
  return mapping;
}

}  // namespace pherosweep
