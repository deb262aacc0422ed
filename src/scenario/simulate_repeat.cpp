#include "scenario/simulate_repeat.hpp"

#include "model/simulation/simulation.hpp"

namespace pherosweep {

RunResult simulate_repeat(const PreparedScenario& prepared, std::uint64_t seed, std::size_t repeat,
                          const ExecutionOptions& options) {
  // The key depends only on the seed and the repeat, which pairs the runs of one repeat across scenarios.
  return simulate(prepared.scenario, RandomKey(seed) / repeat, options);
}

}  // namespace pherosweep
