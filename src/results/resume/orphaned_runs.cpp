#include "results/resume/orphaned_runs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "core/hash.hpp"
#include "results/format/format_names.hpp"
#include "scenario/provenance.hpp"
#include "scenario/scenario_hash.hpp"

namespace pherosweep {
namespace {

std::string describe_stale_reason(const ResultsReader& file) {
  std::vector<std::string> changed_sources;
  for (const auto& [name, hash] : get_source_hashes()) {
    const std::string stored_hash = file.read_attribute(root_attribute::source_hash_prefix + name);
    if (!stored_hash.empty() && stored_hash != format_hash(hash)) changed_sources.push_back(name);
  }
  if (changed_sources.empty()) return "an input file has changed";
  return fmt::format("the source code has changed ({})", fmt::join(changed_sources, ", "));
}

std::string describe_drop_reason(const Sweep& stored_sweep, std::size_t row, const Sweep& sweep) {
  if (stored_sweep.seed != sweep.seed) return fmt::format("their seed is {}", stored_sweep.seed);
  if (row % stored_sweep.repeat_count >= sweep.repeat_count)
    return fmt::format("row {} is repeat number {}", row, row % stored_sweep.repeat_count + 1);
  const Settings stored_settings = stored_sweep.get_settings(row / stored_sweep.repeat_count);
  Parameters unmatched_parameters = get_effective_parameters(stored_settings);
  for (std::size_t combination = 0;
       combination < sweep.get_combination_count() && !unmatched_parameters.empty(); ++combination) {
    std::erase_if(unmatched_parameters,
                  [&, current_settings = sweep.get_settings(combination)](const Parameter* parameter) {
                    return hash_value(*parameter, current_settings.get_value(*parameter)) ==
                           hash_value(*parameter, stored_settings.get_value(*parameter));
                  });
  }
  if (unmatched_parameters.empty())
    return fmt::format("row {} has a parameter combination that is not in the sweep", row);
  const Parameter& parameter = *unmatched_parameters.front();
  return fmt::format("row {} has {} {}", row, parameter.name,
                     quote(parameter.format(stored_settings.get_value(parameter))));
}

}  // namespace

OrphanedRuns classify_orphaned_runs(const ResultsReader& file, const std::vector<std::uint32_t>& rows,
                                    const Sweep& sweep) {
  OrphanedRuns orphaned_runs;
  if (rows.empty()) return orphaned_runs;
  const std::optional<Sweep> stored_sweep = file.read_stored_sweep();
  if (!stored_sweep) return {0, "", rows.size(), "this release cannot read the stored sweep file"};

  std::vector<std::uint64_t> settings_hashes(sweep.get_combination_count());
  for (std::size_t index = 0; index < settings_hashes.size(); ++index)
    settings_hashes[index] = hash_settings(sweep.get_settings(index));
  std::ranges::sort(settings_hashes);
  std::optional<std::size_t> combination;
  bool is_requested = false;
  for (const std::uint32_t row : rows) {
    if (combination != row / stored_sweep->repeat_count) {
      combination = row / stored_sweep->repeat_count;
      is_requested = std::ranges::binary_search(settings_hashes,
                                                hash_settings(stored_sweep->get_settings(*combination)));
    }
    if (is_requested && stored_sweep->seed == sweep.seed &&
        row % stored_sweep->repeat_count < sweep.repeat_count) {
      ++orphaned_runs.stale_count;
    } else if (orphaned_runs.dropped_count++ == 0) {
      orphaned_runs.drop_reason = describe_drop_reason(*stored_sweep, row, sweep);
    }
  }
  orphaned_runs.stale_reason = describe_stale_reason(file);
  return orphaned_runs;
}

}  // namespace pherosweep
