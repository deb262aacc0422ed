#pragma once

#include <cstdint>

#include "support/simulation_helpers.hpp"

namespace pherosweep {

/// Returns a valid scenario in which random parameters, and random fields of host types, flavours, queues and
/// jobs, take values from their whole declared range, limits included. A value is drawn again if the scenario
/// would be invalid or too costly to simulate, which caps only the counts of machines, tasks and timers.
/// `overrides` replace the drawn values.
Assignments generate_scenario(std::uint64_t seed, const Assignments& overrides = {});

/// Overrides that turn every fault off.
inline const Assignments no_faults{"faults.stragglers=0", "faults.task_failures=0", "faults.lost_nodes=0"};

}  // namespace pherosweep
