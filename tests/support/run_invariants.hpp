#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/simulation/simulation.hpp"

namespace pherosweep {

/// Simulates `scenario` with an event budget that only a livelock exceeds.
RunResult simulate_with_budget(const Scenario& scenario, std::uint64_t seed, Observer* observer = nullptr);

/// Returns a description of the first invariant that `result` violates: an unfinished job, a metric below its
/// lower bound, or a utilization outside 0 to 1.
std::optional<std::string> find_violation(const Scenario& scenario, const RunResult& result);

}  // namespace pherosweep
