#pragma once

#include "model/metrics.hpp"
#include "model/scenario.hpp"
#include "model/simulation/execution_options.hpp"

namespace pherosweep {

/// Simulates every job of `scenario` to its end. Apart from the timing metrics, the result depends only on
/// `scenario` and `key`, and one key gives every scheduler the same cluster, heartbeats and input placement.
/// Throws if the run exceeds `execution.budget` or a stop is requested.
RunResult simulate(const Scenario& scenario, RandomKey key, const ExecutionOptions& execution = {});

}  // namespace pherosweep
