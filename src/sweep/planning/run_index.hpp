#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "scenario/scenario_builder.hpp"
#include "sweep/planning/rare_events.hpp"
#include "sweep/spec/sweep.hpp"

namespace pherosweep {

/// A hash that is equal for two runs only if their results must be equal.
using SimulationId = std::uint64_t;

SimulationId compute_simulation_id(std::uint64_t scenario_hash, const Sweep& sweep, std::size_t row);

/// Options for iterating over all combinations. `check_cancelled` is called periodically, and may throw to
/// cancel the iteration.
struct ScanOptions {
  int thread_count = 1;
  std::function<void()> check_cancelled = [] {};
};

/// Maps the rows of a sweep to runs. Rows with the same simulation share one run, whose index is that of the
/// first such row.
class RunIndex {
 public:
  /// Throws InputError if an input file cannot be read, or if a combination of an adaptive sweep cannot run.
  RunIndex(const Sweep& sweep, InputFileCache& input_cache, const ScanOptions& scan_options = {});

  const Sweep& get_sweep() const { return sweep_; }
  InputFileCache& get_input_cache() const { return input_cache_; }
  SimulationId get_simulation_id(std::size_t row) const {
    return compute_simulation_id(scenario_hashes_[row / sweep_.repeat_count], sweep_, row);
  }
  /// Returns a hash that is equal for combinations that simulate the same scenario. It does not depend on the
  /// seed.
  std::uint64_t get_scenario_hash(std::size_t combination) const { return scenario_hashes_[combination]; }
  /// Requires an adaptive sweep and a distinct combination.
  const RareEvents& get_rare_events(std::size_t combination) const { return rare_events_[combination]; }
  std::size_t get_run(std::size_t row) const {
    return canonical_combinations_[row / sweep_.repeat_count] * sweep_.repeat_count +
           row % sweep_.repeat_count;
  }
  /// Returns the combinations whose scenario differs from that of every earlier combination.
  const std::vector<std::uint32_t>& get_distinct_combinations() const { return distinct_combinations_; }

 private:
  const Sweep& sweep_;
  InputFileCache& input_cache_;
  std::vector<std::uint64_t> scenario_hashes_;
  std::vector<std::uint32_t> canonical_combinations_;  ///< the first combination with the same scenario hash
  std::vector<std::uint32_t> distinct_combinations_;
  std::vector<RareEvents> rare_events_;  ///< indexed by combination; empty unless the sweep is adaptive
};

/// A RunIndex whose scenarios have all been validated.
class ValidatedSweep : public RunIndex {
 public:
  /// Throws InputError for the first combination that cannot run.
  explicit ValidatedSweep(RunIndex runs, const ScanOptions& scan_options = {});

  /// Requires a distinct `combination`.
  Seconds get_estimated_cpu_time(std::size_t combination) const {
    return {estimated_cpu_seconds_[combination]};
  }

 private:
  std::vector<float> estimated_cpu_seconds_;
};

}  // namespace pherosweep
