#pragma once

#include "model/metrics.hpp"
#include "model/simulation/execution_options.hpp"
#include "scenario/scenario_builder.hpp"

namespace pherosweep {

/// Simulates one repeat of `prepared`. The build hashes this file and its dependencies into the identity of
/// every run, so all code between a run's settings and its result belongs behind this function or
/// prepare_scenario().
RunResult simulate_repeat(const PreparedScenario& prepared, std::uint64_t seed, std::size_t repeat,
                          const ExecutionOptions& options);

}  // namespace pherosweep
