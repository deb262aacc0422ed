#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "support/run_invariants.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

TEST(DefaultEngine, EndsNearlyAllFlowsOfASaturatedClusterWithinOnePercentOrTenMilliseconds) {
  const RecordingObserver run(
      make_scenario({"cluster.racks=3", "cluster.hosts_per_rack=8", "cluster.vms=24", "cluster.uplink=1 Gb/s",
                     "workload.input=64 GiB", "split.blocks=4", "workload.reducers=8"}),
      1);
  const std::vector<double> errors = run.compute_flow_errors();
  std::size_t outlier_count = 0;
  for (std::size_t flow_index = 0; flow_index < errors.size(); ++flow_index) {
    outlier_count += errors[flow_index] > 0.01 * std::max(1.0, run.flow_end_times[flow_index] -
                                                                   run.flows[flow_index].start_time)
                         ? 1
                         : 0;
  }
  EXPECT_GT(errors.size(), 1000);
  EXPECT_LT(outlier_count, errors.size() / 100);
}

TEST(DefaultEngine, KeepsMillisecondFlowsWithinTheDiskBandwidth) {
  const Scenario scenario =
      make_scenario({"cluster.racks=1", "cluster.hosts_per_rack=1", "cluster.vms=1", "cluster.masters=0",
                     "cluster.host_mix=type2", "cluster.vm_mix=extra_large", "cluster.disk=500 MB/s",
                     "hdfs.block_size=1 MiB", "split.size=1 GiB", "yarn.containers_per_heartbeat=100",
                     "workload.job=[{input: 12 GiB, map_speed: 600 MB/s, reducers: 0, shuffle_ratio: 0}]"});
  const RunResult result = simulate(scenario, RandomKey(1));
  EXPECT_NEAR(result.metrics.makespan, 1 + 12 * gibibyte.to_double() / 500e6, 0.01);
  EXPECT_EQ(find_violation(scenario, result), std::nullopt);
}

TEST(DefaultEngine, MatchesTheExactEngineInEachDecadeOfFlowDuration) {
  // One wave of maps reads 1 MB blocks at the devices' bandwidth, so flows determine nearly all of the
  // makespan.
  for (const int megabytes_per_second : {100'000, 10'000, 1000, 100, 10, 1}) {
    Assignments base{"cluster.racks=3",
                     "cluster.hosts_per_rack=5",
                     "cluster.vms=14",
                     "hdfs.block_size=1 MB",
                     "split.blocks=64",
                     "yarn.launch_delay=0",
                     "yarn.heartbeat=1 ms",
                     "yarn.containers_per_heartbeat=100",
                     "workload.job=[{input: 2048 MB, map_speed: 1 TB/s, reducers: 0}]"};
    for (const char* device : {"disk", "nic", "uplink"})
      base.push_back(fmt::format("cluster.{}={} MB/s", device, megabytes_per_second));
    const auto get_totals = [&](const char* engine) {
      const Scenario scenario = make_scenario(base, {engine});
      std::pair<double, double> totals;
      for (std::uint64_t seed = 0; seed < 20; ++seed) {
        const Metrics metrics = simulate(scenario, RandomKey(seed)).metrics;
        totals.first += metrics.makespan;
        totals.second += metrics.map_latency;
      }
      return totals;
    };
    const auto [makespan, map_latency] = get_totals("engine.exact=false");
    const auto [exact_makespan, exact_map_latency] = get_totals("engine.exact=true");
    EXPECT_NEAR(makespan / exact_makespan, 1, 0.005) << megabytes_per_second;
    EXPECT_NEAR(map_latency / exact_map_latency, 1, 0.005) << megabytes_per_second;
  }
}

}  // namespace
}  // namespace pherosweep
