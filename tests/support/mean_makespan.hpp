#pragma once

#include <gtest/gtest.h>

#include "support/run_invariants.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {

/// Returns the mean makespan over `repeat_count` seeds. Fails the test if a run violates an invariant.
inline double compute_mean_makespan(const Assignments& base, const Assignments& overrides,
                                    std::uint64_t repeat_count = 1) {
  const Scenario scenario = make_scenario(base, overrides);
  double total = 0;
  for (std::uint64_t seed = 0; seed < repeat_count; ++seed) {
    const RunResult result = simulate_with_budget(scenario, seed);
    EXPECT_EQ(find_violation(scenario, result), std::nullopt);
    total += result.metrics.makespan;
  }
  return total / static_cast<double>(repeat_count);
}

}  // namespace pherosweep
