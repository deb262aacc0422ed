#pragma once

#include "core/settings.hpp"
#include "model/scenario.hpp"

namespace pherosweep {

/// Returns a rough estimate of the CPU time of a run, from the size of `scenario` alone. The estimate only
/// orders runs that have not been timed; no result depends on it.
Seconds estimate_cpu_time(const Scenario& scenario, const Settings& settings);

}  // namespace pherosweep
