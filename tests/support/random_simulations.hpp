#pragma once

#include <functional>

#include "support/simulation_helpers.hpp"

namespace pherosweep {

/// Returns the number of combinations of a placement, a grouping, a job order, a scheduler and a speculator.
std::size_t count_policy_combinations();

/// Returns the settings of a small random scenario in which jobs compete for containers and reducers block
/// maps. Consecutive seeds cycle through all policy combinations, and about half of them inject faults.
Assignments make_random_assignments(std::uint64_t seed);

/// Simulates `seed_count` random scenarios, multiplied by $PHEROSWEEP_SOAK if that is set, and calls `check`
/// on each. Stops at the first test failure.
void for_each_random_simulation(
    std::size_t seed_count, const Assignments& overrides,
    const std::function<void(const Scenario&, const RecordingObserver&, std::uint64_t seed)>& check);

}  // namespace pherosweep
