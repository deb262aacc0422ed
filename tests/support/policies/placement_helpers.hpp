#pragma once

#include <memory>
#include <vector>

#include "core/random.hpp"
#include "policies/registry.hpp"

namespace pherosweep {

/// Creates the placement with a temporary view, so `policy` must not keep a reference to the view.
inline std::unique_ptr<Placement> make_test_placement(const PlacementPolicy& policy, const Cluster& cluster) {
  struct StubPolicyServices : PolicyServices {
    Tour solve(const AssignmentProblem& /*problem*/, const AcoOptions& /*options*/) override { return {}; }
  } services;
  const SimulationConfig config;
  return policy.make({View(cluster, config), {}, services});
}

/// Places 100,000 blocks with one replica each, and returns the fraction that each VM gets.
inline std::vector<double> sample_block_fractions(Placement& placement, std::size_t worker_count) {
  constexpr int block_count = 100'000;
  std::vector<double> fractions(worker_count);
  RandomStream random{RandomKey(1)};
  for (int block = 0; block < block_count; ++block) {
    VmId vm;
    placement.choose_targets(std::nullopt, random, {&vm, 1});
    fractions.at(vm.value) += 1.0 / block_count;
  }
  return fractions;
}

}  // namespace pherosweep
