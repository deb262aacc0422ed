#include <gtest/gtest.h>

#include <set>

#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

/// Compares runs on `single_vm_cluster` with hand-computed times. The parameters are the scheduler and
/// whether the engine is exact.
class SimulationTiming : public testing::TestWithParam<std::tuple<const char*, bool>> {
 protected:
  static Metrics simulate_metrics(Assignments overrides, std::uint64_t seed = 1) {
    overrides.push_back(std::string("scheduler=") + std::get<0>(GetParam()));
    overrides.emplace_back(std::get<1>(GetParam()) ? "engine.exact=true" : "engine.exact=false");
    return simulate(make_scenario(single_vm_cluster, overrides), RandomKey(seed)).metrics;
  }
  static void expect_makespan(const Assignments& overrides, double expected_seconds) {
    EXPECT_NEAR(simulate_metrics(overrides).makespan, expected_seconds,
                std::get<1>(GetParam()) ? 1e-9 : 0.01);
  }
};

TEST_P(SimulationTiming, MapLaunchesReadsAndWrites) {
  expect_makespan({}, 1 + 5 + 0.1);
  expect_makespan({"cluster.host_types={host: {frequency: 4.8 GHz, cores: 1, memory: 2 GB}}"}, 1 + 2.5 + 0.1);
  expect_makespan({"cluster.disk=10 MB/s"}, 1 + 10 + 1);
  expect_makespan({"workload.input=0"}, 1);
}

TEST_P(SimulationTiming, SecondMapIsGrantedWhenTheFirstEndsAndStartsAfterTheAppMasterHeartbeat) {
  expect_makespan({"workload.input=200 MB"}, 7 + 1 + 5.1);
  EXPECT_NEAR(simulate_metrics({"workload.input=200 MB"}).map_latency, (6.1 + 7) / 2, 1e-9);
}

TEST_P(SimulationTiming, RoundStartsWhenThePreviousEndsAndHasSeparateMetrics) {
  // The second round's job arrives at 6.1 s. Its map is granted at the node heartbeat at 7 s, and the
  // application master receives the grant at 7.1 s.
  expect_makespan({"workload.rounds=2"}, 1 + 1 + 5 + 0.1);
  EXPECT_EQ(simulate_metrics({"workload.rounds=2"}).maps, 1);
}

TEST_P(SimulationTiming, SplitOfThreeBlocksLaunchesOnce) {
  expect_makespan({"workload.input=300 MB", "split.blocks=3"}, 1 + 15 + 0.3);
}

TEST_P(SimulationTiming, VmGetsOneContainerPerHeartbeat) {
  expect_makespan({"cluster.vm_mix=small", "workload.input=200 MB"}, 2 + 5.1);
  expect_makespan({"cluster.vm_mix=small", "workload.input=200 MB", "yarn.containers_per_heartbeat=2"},
                  1 + 5 + 0.2);
}

TEST_P(SimulationTiming, TwoMapsShareADisk) {
  // From 2 s each map gets 15 MB/s, until the first has read and written its remaining 90 MB, at 8 s. The
  // second then reads its last 10 MB at 20 MB/s, and writes at 30 MB/s.
  expect_makespan({"cluster.vm_mix=small", "workload.input=200 MB", "cluster.disk=30 MB/s"},
                  8 + 0.5 + 1.0 / 3);
}

TEST_P(SimulationTiming, TwoMapsShareAnOvercommittedCore) {
  // From 2 s each map gets 10 MB/s, until the first ends at 10 s. The second then has 20 MB remaining.
  expect_makespan(
      {"cluster.host_types={host: {frequency: 2.4 GHz, cores: 1, memory: 4 GB}}", "cluster.overcommit=2",
       "cluster.vm_mix=small", "workload.job={input: 200 MB, shuffle_ratio: 0}"},
      11);
}

TEST_P(SimulationTiming, ReducerFetchesReducesAndWrites) {
  // The reducer is requested and granted at 7 s. It fetches 10 MB, reduces them at 50 MB/s, and writes 1 MB.
  expect_makespan({"workload.reducers=1"}, 8 + 0.1 + 0.2 + 0.01);
  const Metrics metrics = simulate_metrics({"workload.reducers=1"});
  EXPECT_EQ(metrics.shuffle_bytes, 10e6);
  EXPECT_EQ(metrics.output_bytes, 1e6);
  EXPECT_NEAR(metrics.reduce_latency, 1.31, 1e-9);
}

TEST_P(SimulationTiming, EarlyReducerSeesAMapCompletionAtItsNextPoll) {
  // Without slow start, the reducer gets the first container and polls from 1 s on. The map gets the next
  // container, and ends at 7.1 s.
  expect_makespan({"cluster.vm_mix=small", "workload.reducers=1", "reduce.slowstart=0"},
                  8 + 0.1 + 0.2 + 0.01);
}

TEST_P(SimulationTiming, ReducerSpillsInputThatExceedsItsBuffer) {
  // The map ends at 10.5 s. 450 MB are more than 66% of 56% of 1 GiB, so they go to disk before the reduce.
  expect_makespan({"workload.reducers=1", "workload.job={shuffle_ratio: 4.5, output_ratio: 0}"},
                  12 + 4.5 + 4.5 + 9);
}

TEST_P(SimulationTiming, OutputIsReplicatedOverTheUplink) {
  const Assignments two_racks{"cluster.racks=2", "cluster.vms=2", "cluster.vm_mix=small",
                              "hdfs.replication=2", "cluster.uplink=5 MB/s"};
  expect_makespan(two_racks, 1 + 5 + 2);
  EXPECT_EQ(simulate_metrics(two_racks).output_bytes, 20e6);
  EXPECT_EQ(simulate_metrics(two_racks).output_cross_rack, 10e6);
}

TEST_P(SimulationTiming, JobLatencyIsMeasuredFromSubmission) {
  // The second job's map is granted at the node heartbeat at 101 s, and its application master receives the
  // grant at 101.5 s.
  const Metrics metrics = simulate_metrics({"workload.job=[{submit: 10}, {submit: 100.5}]"});
  EXPECT_NEAR(metrics.makespan, 102.5 + 5.1 - 10, 1e-9);
  EXPECT_NEAR(metrics.job_latency, (6.1 + 7.1) / 2, 1e-9);
}

TEST_P(SimulationTiming, ChainedJobArrivesWhenThePreviousEnds) {
  const Metrics metrics =
      simulate_metrics({"workload.job=[{submit: 0}, {submit: 100}]", "workload.arrivals=chained"});
  EXPECT_NEAR(metrics.makespan, 6.1 + 7.1, 1e-9);
}

TEST_P(SimulationTiming, TasksShareVcpusIfOnlyMemoryIsAllocatedOrDuringStartup) {
  const char* two_containers_per_heartbeat = "yarn.containers_per_heartbeat=2";
  expect_makespan({"yarn.count_vcpus=false", two_containers_per_heartbeat,
                   "workload.job={input: 200 MB, shuffle_ratio: 0, map_memory: 1 GB}"},
                  1 + 10);
  expect_makespan({"cluster.vm_mix=small", "cluster.startup_threads=1.5", two_containers_per_heartbeat,
                   "workload.job={input: 200 MB, shuffle_ratio: 0, map_startup: 2 s}"},
                  1 + 3 + 5);
}

TEST_P(SimulationTiming, AppMasterLaunchesFirstAndKeepsItsContainer) {
  // The application master starts at 1.5 s and leaves capacity for one map, so the maps are granted at 2 s
  // and 8.6 s.
  expect_makespan({"cluster.vm_mix=small", "yarn.master_memory=1 GB", "workload.input=200 MB"},
                  9.5 + 1 + 5.1);
  EXPECT_THROW(simulate_metrics({"yarn.master_memory=1 GB"}), InputError);
}

TEST_P(SimulationTiming, WriteThatFitsThePageCacheDoesNotWaitForTheDisk) {
  expect_makespan({"cluster.page_cache=1 GB"}, 1 + 5 + 0.001);
  expect_makespan({"cluster.page_cache=10 MB"}, 1 + 5 + 0.1);
}

TEST_P(SimulationTiming, BatchProfilesMatchTheThesisDurations) {
  for (const auto& [profile, seconds] :
       {std::pair{"wordcount_batch", 21}, {"wordmean", 18}, {"wordmedian", 15}, {"kmean", 21}}) {
    expect_makespan(
        {"cluster.vm_mix=small", "hdfs.block_size=128 MiB",
         std::string("workload.job={input: 128 MiB, shuffle_ratio: 0, profile: ") + profile + "}"},
        1 + seconds);
  }
}

INSTANTIATE_TEST_SUITE_P(All, SimulationTiming,
                         testing::Combine(testing::Values("fifo", "fair", "idlaco"), testing::Bool()));

TEST(Simulation, RemoteReadRunsAtTheSlowestLinkRateAndCountsAsNonLocal) {
  struct TestCase {
    const char* topology;
    double remote_seconds;
    double Metrics::* bytes_metric;
  };
  for (const TestCase& test_case :
       {TestCase{"cluster.racks=2", 20, &Metrics::abc_cross_rack},
        {"cluster.hosts_per_rack=2", 10, &Metrics::abc_rack},
        {"cluster.host_types={host: {frequency: 2.4 GHz, cores: 4, memory: 8 GB}}", 5, &Metrics::abc_rack}}) {
    const Scenario scenario =
        make_scenario(single_vm_cluster, {test_case.topology, "cluster.vms=2", "cluster.vm_mix=small",
                                          "cluster.nic=10 MB/s", "cluster.uplink=5 MB/s"});
    std::set<double> nnle_values;
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      const Metrics metrics = simulate(scenario, RandomKey(seed)).metrics;
      EXPECT_NEAR(metrics.makespan, 1 + (metrics.nnle == 0 ? 5 : test_case.remote_seconds) + 0.1, 1e-9)
          << test_case.topology;
      EXPECT_EQ(metrics.*test_case.bytes_metric, metrics.nnle * 100e6);
      EXPECT_EQ(metrics.abc, metrics.nnle * 100e6);
      nnle_values.insert(metrics.nnle);
    }
    EXPECT_EQ(nnle_values, (std::set<double>{0, 1}));
  }
}

}  // namespace
}  // namespace pherosweep
