#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "policies/registry.hpp"
#include "support/random_simulations.hpp"
#include "support/run_invariants.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

Metrics simulate_exact_single_vm(Assignments overrides) {
  overrides.emplace_back("engine.exact=true");
  return simulate(make_scenario(single_vm_cluster, overrides), RandomKey(1)).metrics;
}

void expect_makespan_bound(const Assignments& overrides, double expected_seconds) {
  EXPECT_NEAR(simulate_exact_single_vm(overrides).makespan_bound, expected_seconds, 1e-3)
      << overrides.front();
}

TEST(MakespanBound, IsTheCriticalPathOfASmallJob) {
  expect_makespan_bound({"workload.input=100 MB"}, 1 + 5 + 0.1);
  expect_makespan_bound({"cluster.disk=10 MB/s"}, 1 + 10 + 1);
  expect_makespan_bound({"workload.input=0"}, 1);
  // The reducer is requested when the map ends. It launches, fetches 10 MB, reduces them and writes 1 MB.
  expect_makespan_bound({"workload.reducers=1"}, 6.1 + 1 + 0.1 + 0.2 + 0.01);
}

TEST(MakespanBound, CountsWholeWavesOfTasks) {
  expect_makespan_bound({"workload.input=300 MB", "cluster.vm_mix=small"}, 2 * (1 + 5) + 0.1);
  expect_makespan_bound({"workload.input=400 MB", "cluster.vm_mix=small"}, 2 * (1 + 5) + 0.1);
}

TEST(MakespanBound, AccountsForDiskBandwidth) {
  expect_makespan_bound({"cluster.disk=10 MB/s", "workload.input=200 MB", "cluster.vm_mix=small"},
                        1 + (200 + 20) / 10.0);
}

TEST(MakespanBound, AccountsForNicBandwidth) {
  // One host's cores can process 80 MB/s and the other's 20 MB/s. Each has a disk of 40 MB/s and a NIC of
  // 1 MB/s.
  const std::string hosts =
      "{a: {frequency: 2.4 GHz, cores: 1, memory: 2 GB}, b: {frequency: 2.4 GHz, cores: 4, memory: 8 GB}}";
  expect_makespan_bound({"cluster.hosts_per_rack=2", "cluster.vms=2", "cluster.host_types=" + hosts,
                         "cluster.flavours={one: {vcpus: 1, memory: 2 GB}, four: {vcpus: 4, memory: 8 GB}}",
                         "cluster.vm_mix=one=1,four=1", "cluster.disk=40 MB/s", "cluster.nic=1 MB/s",
                         "hdfs.replication=2", "workload.input=6100 MB"},
                        1 + 6100 / (40 + 20 + 1.0));
}

TEST(MakespanBound, AccountsForRemoteShuffleFetches) {
  // The reducer needs 1,000 MB. Its own host produces at most 20 MB/s, and its NIC receives 1 MB/s. It then
  // reduces at 50 MB/s, and writes 100 MB.
  expect_makespan_bound(
      {"cluster.hosts_per_rack=2", "cluster.vms=2",
       "cluster.host_types={a: {frequency: 2.4 GHz, cores: 1, memory: 2 GB}}", "cluster.nic=1 MB/s",
       "hdfs.replication=2", "workload.job={input: 1000 MB, shuffle_ratio: 1}", "workload.reducers=1"},
      1 + 1000 / 21.0 + 20 + 1);
}

TEST(MakespanBound, AccountsForArrivalTimes) {
  expect_makespan_bound({"workload.job=[{submit: 0}, {submit: 100}]"}, 100 + 6.1);
  expect_makespan_bound({"workload.job=[{submit: 0}, {submit: 100}, {submit: 101}, {submit: 102}]"},
                        100 + 3 * (1 + 5));
  expect_makespan_bound({"workload.job=[{submit: 0}, {submit: 100}]", "workload.arrivals=chained"}, 2 * 6.1);
  EXPECT_NEAR(simulate_exact_single_vm({"workload.job=[{input: 100 MB}, {input: 40 MB}]"}).job_latency_bound,
              (6.1 + 3.04) / 2, 1e-3);
}

TEST(MakespanBound, AccountsForDiskInterference) {
  const RecordingObserver run(
      make_scenario(single_vm_cluster,
                    {"cluster.interference=random", "cluster.disk=10 MB/s", "engine.exact=true",
                     "cluster.vm_mix=small", "workload.input=200 MB"}),
      1);
  const double end_time = run.result.metrics.makespan_bound;
  double bytes = 0;
  for (std::size_t index = 0; index < run.capacity_changes.size(); ++index) {
    const double next_change_time =
        index + 1 < run.capacity_changes.size() ? run.capacity_changes[index + 1].time : end_time;
    bytes +=
        run.capacity_changes[index].capacity *
        std::max(0.0, std::min(next_change_time, end_time) - std::max(run.capacity_changes[index].time, 1.0));
  }
  EXPECT_NEAR(bytes, 220e6, 2e3);
}

TEST(MakespanBound, CountsOnlyTheReplicasThatLiveNodesCanStore) {
  // Three VMs share one disk of 1 MB/s. After two VMs fail, the map reads 100 MB and writes one 100 MB
  // replica.
  const Scenario scenario = make_scenario(
      single_vm_cluster,
      {"cluster.vms=3", "cluster.host_types={host: {frequency: 2.4 GHz, cores: 3, memory: 6 GB}}",
       "cluster.disk=1 MB/s", "hdfs.replication=3", "workload.job={shuffle_ratio: 1}", "faults.lost_nodes=2",
       "faults.first_loss=0.1 s", "faults.loss_interval=0", "faults.node_timeout=0"});
  const RunResult result = simulate(scenario, RandomKey(1));
  EXPECT_NEAR(result.metrics.makespan_bound, 201, 0.3);
  EXPECT_EQ(find_violation(scenario, result), std::nullopt);
}

TEST(MakespanBound, IsIndependentOfTheScheduler) {
  std::set<double> bounds;
  for (const SchedulerPolicy& policy : get_policies<Scheduler>()) {
    const Scenario scenario =
        make_scenario({"workload.job={input: 10 GiB, count: 3, interval: 5}", "split.blocks=2",
                       "cluster.interference=random", "scheduler=" + policy.info.name});
    bounds.insert(simulate(scenario, RandomKey(3)).metrics.makespan_bound);
  }
  EXPECT_EQ(bounds.size(), 1);
}

TEST(NnleBound, CountsTheRemoteBlocksOfEachSplitOnItsBestVm) {
  double total_non_local_count = 0;
  for_each_random_simulation(200, {"cache.size=0"},
                             [&](const Scenario&, const RecordingObserver& run, std::uint64_t) {
                               std::map<std::pair<JobId, TaskId>, std::map<VmId, int>> local_block_counts;
                               for (const RecordingObserver::ReadRecord& read : run.reads) {
                                 for (const VmId vm : read.replicas)
                                   ++local_block_counts[{read.map.job, read.map.task}][vm];
                               }
                               auto non_local_block_count = static_cast<double>(run.reads.size());
                               for (const auto& [map, counts] : local_block_counts) {
                                 int max_local_count = 0;
                                 for (const auto& [vm, count] : counts)
                                   max_local_count = std::max(max_local_count, count);
                                 non_local_block_count -= max_local_count;
                               }
                               EXPECT_EQ(run.result.metrics.nnle_bound, non_local_block_count);
                               total_non_local_count += non_local_block_count;
                             });
  EXPECT_GT(total_non_local_count, 0);
}

}  // namespace
}  // namespace pherosweep
