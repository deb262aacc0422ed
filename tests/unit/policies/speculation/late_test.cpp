#include <gmock/gmock.h>

#include "support/policies/speculation_scenario.hpp"

namespace pherosweep {
namespace {

TEST(LateSpeculator, SpeculatesSlowTasksByRemainingTimeUpToTheCapAndAvoidsSlowNodes) {
  // The running maps' progress rates are 0.009, 0.02 and 0.04 per second, against 0.1 for the completed map.
  // They have 11 s, 40 s and 15 s remaining.
  const std::vector<std::pair<double, double>> tasks{{100, 0.9}, {10, 0.2}, {10, 0.4}};
  EXPECT_THAT(SpeculationScenario(get_policy<Speculator>("late"), {}, tasks).speculated_maps,
              testing::ElementsAre(1));
  EXPECT_THAT(
      SpeculationScenario(get_policy<Speculator>("late"), {"late.slow_tasks=1"}, tasks).speculated_maps,
      testing::ElementsAre(2));
  const SpeculationScenario uncapped(get_policy<Speculator>("late"), {"late.slow_tasks=1", "late.cap=1"},
                                     tasks);
  EXPECT_THAT(uncapped.speculated_maps, testing::ElementsAre(2, 3, 1));
  // VM 2 has made the least progress, and VM 1 runs the original attempt.
  for (const VmId vm : make_id_range<VmId>(4))
    EXPECT_EQ(uncapped.scan_result.requests.map.back().is_allowed_on(vm), vm.value == 0 || vm.value == 3);
}

TEST(LateSpeculator, RequestsNoSpeculativeReducerWhileReducersArePreemptedForAMap) {
  // In some runs, a map with lost output must be re-executed while LATE considers a reducer slow.
  const Scenario scenario =
      make_scenario({"cluster.racks=1", "cluster.hosts_per_rack=4", "cluster.vms=4", "cluster.masters=0",
                     "cluster.vm_mix=small", "workload.job={profile: wordmean, input: 700 MB, reducers: 3}",
                     "speculation=late", "late.wait=1 s", "late.cap=1", "faults.task_failures=0.3",
                     "faults.lost_nodes=1", "faults.first_loss=40 s", "faults.node_timeout=20 s"});
  for (std::uint64_t seed = 0; seed < 200; ++seed)
    ASSERT_LT(RecordingObserver(scenario, seed).result.metrics.killed_attempts, 100) << "seed " << seed;
}

}  // namespace
}  // namespace pherosweep
