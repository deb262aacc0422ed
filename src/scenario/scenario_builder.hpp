#pragma once

#include <cstdint>

#include "model/scenario.hpp"
#include "scenario/input_file_cache.hpp"

namespace pherosweep {

/// The inputs that all repeats of one combination share.
struct PreparedScenario {
  Scenario scenario;
  std::uint64_t scenario_hash;
  bool uses_colonies;
};

// These functions throw InputError if `settings` do not describe a run that can finish.
Scenario build_scenario(const Settings& settings, InputFileCache& input_cache);
/// Uses `workload` instead of the jobs that `settings` specify.
Scenario build_scenario(const Settings& settings, const std::shared_ptr<const Workload>& workload,
                        InputFileCache& input_cache);
PreparedScenario prepare_scenario(const Settings& settings, InputFileCache& input_cache);

}  // namespace pherosweep
