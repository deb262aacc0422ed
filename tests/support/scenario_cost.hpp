#pragma once

#include "scenario/scenario_builder.hpp"

namespace pherosweep {

// Pessimistic cost estimates, in units of about one simulated flow, that bound the run time of generated
// scenarios.

/// Returns the cost of building the cluster and the jobs, without building them.
double estimate_setup_cost(const Settings& settings);
double estimate_run_cost(const Scenario& scenario, const Settings& settings);

}  // namespace pherosweep
