#include <gtest/gtest.h>

#include <algorithm>

#include "model/cluster/interference.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

TEST(InterferenceDriver, SlowsAMapByTheBackgroundDiskOrCpuLoad) {
  Scenario scenario = make_scenario({"cluster.racks=1", "cluster.hosts_per_rack=1", "cluster.vms=1",
                                     "cluster.masters=0", "cluster.host_mix=type2", "cluster.vm_mix=small",
                                     "workload.input=100 MB", "workload.reducers=0", "engine.exact=true"});
  const auto get_makespan = [&](Rate disk_load, double cpu_load) {
    scenario.interference.recording =
        std::make_shared<HostRecording>(HostRecording{{{{0, disk_load}}}, {cpu_load}});
    return simulate(scenario, RandomKey()).metrics.makespan;
  };
  EXPECT_NEAR(get_makespan({90e6}, 0), 1 + 10 + 1, 1e-9);
  EXPECT_NEAR(get_makespan({50e6}, 0.75), 1 + 20 + 0.2, 1e-9);
  EXPECT_NEAR(get_makespan({900e6}, 0), 1 + 20 + 2, 1e-9);
}

TEST(InterferenceDriver, IsIndependentOfTheSchedulerAndInactiveWhileNoJobRuns) {
  const auto get_capacity_changes = [](const char* scheduler) {
    return RecordingObserver(make_scenario({"cluster.interference=random",
                                            "workload.job=[{input: 1 GiB, submit: 300 d}]", scheduler}),
                             1)
        .capacity_changes;
  };
  const std::vector<CapacityChange> fair_changes = get_capacity_changes("scheduler=fair");
  const std::vector<CapacityChange> pbdbp_changes = get_capacity_changes("scheduler=pbdbp");
  ASSERT_GT(fair_changes.size(), 100);
  EXPECT_EQ(fair_changes.front().time, 300 * 86400);
  for (std::size_t index = 0; index < std::min(fair_changes.size(), pbdbp_changes.size()); ++index)
    ASSERT_EQ(fair_changes[index].capacity, pbdbp_changes[index].capacity);
}

}  // namespace
}  // namespace pherosweep
