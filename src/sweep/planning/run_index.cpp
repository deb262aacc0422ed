#include "sweep/planning/run_index.hpp"

#include <algorithm>
#include <future>

#include "core/clock.hpp"
#include "core/hash.hpp"
#include "scenario/cost_estimate.hpp"
#include "scenario/scenario_hash.hpp"

namespace pherosweep {
namespace {

/// Calls `visit` with each index below `count`. If calls throw, rethrows the exception of the lowest index.
void parallel_for(std::size_t count, const ScanOptions& scan_options,
                  const std::function<void(std::size_t)>& visit) {
  constexpr Seconds max_batch_time{0.05};
  constexpr std::size_t min_items_per_thread = 16;
  for (std::size_t first_index = 0, batch_size = min_items_per_thread; first_index < count;) {
    const Seconds start_time = get_wall_time();
    const std::size_t item_count = std::min(batch_size, count - first_index);
    const std::size_t chunk_count = std::clamp<std::size_t>(
        item_count / min_items_per_thread, 1, static_cast<std::size_t>(scan_options.thread_count));
    const auto visit_chunk = [&](std::size_t chunk_index) {
      for (std::size_t index = item_count * chunk_index / chunk_count;
           index < item_count * (chunk_index + 1) / chunk_count; ++index)
        visit(first_index + index);
    };
    std::vector<std::future<void>> futures;
    for (std::size_t chunk_index = 1; chunk_index < chunk_count; ++chunk_index)
      futures.push_back(std::async(std::launch::async, visit_chunk, chunk_index));
    visit_chunk(0);
    for (std::future<void>& future : futures) future.get();
    scan_options.check_cancelled();
    first_index += item_count;
    batch_size = get_wall_time() - start_time < max_batch_time ? batch_size * 2 : batch_size / 2 + 1;
  }
}

}  // namespace

SimulationId compute_simulation_id(std::uint64_t scenario_hash, const Sweep& sweep, std::size_t row) {
  return hash_combine({scenario_hash, sweep.seed, row % sweep.repeat_count});
}

RunIndex::RunIndex(const Sweep& sweep, InputFileCache& input_cache, const ScanOptions& scan_options)
    : sweep_(sweep), input_cache_(input_cache), scenario_hashes_(sweep.get_combination_count()) {
  parallel_for(scenario_hashes_.size(), scan_options, [&](std::size_t index) {
    scenario_hashes_[index] = hash_scenario(sweep.get_settings(index), input_cache);
  });
  std::vector<std::pair<std::uint64_t, std::uint32_t>> sorted_hashes(scenario_hashes_.size());
  for (std::uint32_t index = 0; index < sorted_hashes.size(); ++index)
    sorted_hashes[index] = {scenario_hashes_[index], index};
  std::ranges::sort(sorted_hashes);
  canonical_combinations_.resize(sorted_hashes.size());
  for (std::size_t index = 0; index < sorted_hashes.size(); ++index) {
    const bool is_first = index == 0 || sorted_hashes[index - 1].first != sorted_hashes[index].first;
    canonical_combinations_[sorted_hashes[index].second] =
        is_first ? sorted_hashes[index].second : canonical_combinations_[sorted_hashes[index - 1].second];
  }
  for (std::uint32_t index = 0; index < canonical_combinations_.size(); ++index) {
    if (canonical_combinations_[index] == index) distinct_combinations_.push_back(index);
  }
  if (!sweep.is_adaptive()) return;
  rare_events_.resize(scenario_hashes_.size());
  parallel_for(distinct_combinations_.size(), scan_options, [&](std::size_t index) {
    const Settings settings = sweep.get_settings(distinct_combinations_[index]);
    rare_events_[distinct_combinations_[index]] =
        RareEvents(build_scenario(settings, input_cache), settings, sweep);
  });
}

ValidatedSweep::ValidatedSweep(RunIndex runs, const ScanOptions& scan_options)
    : RunIndex(std::move(runs)), estimated_cpu_seconds_(get_sweep().get_combination_count()) {
  parallel_for(get_distinct_combinations().size(), scan_options, [&](std::size_t index) {
    const std::size_t combination = get_distinct_combinations()[index];
    const Settings settings = get_sweep().get_settings(combination);
    estimated_cpu_seconds_[combination] =
        static_cast<float>(estimate_cpu_time(build_scenario(settings, get_input_cache()), settings).value);
  });
}

}  // namespace pherosweep
