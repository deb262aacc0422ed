#include <gtest/gtest.h>

#include <algorithm>

#include "support/run_invariants.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

TEST(Metrics, UtilizationIsTheMeanOverTheMakespan) {
  // One map uses half of a VM for the whole makespan. It reads 100 MB, and writes 10 MB to both VMs over 2 s.
  const Metrics metrics =
      RecordingObserver(
          make_scenario(single_vm_cluster, {"cluster.racks=2", "cluster.vms=2", "cluster.vm_mix=small",
                                            "hdfs.replication=2", "cluster.uplink=5 MB/s"}),
          1)
          .result.metrics;
  EXPECT_NEAR(metrics.vcpu_utilisation, 0.25, 1e-9);
  EXPECT_NEAR(metrics.memory_utilisation, 0.25, 1e-9);
  EXPECT_NEAR(metrics.disk_utilisation, 120.0 / (200 * 8), 1e-9);
  EXPECT_NEAR(metrics.network_utilisation, 10.0 / (250 * 8), 1e-9);
  EXPECT_NEAR(metrics.uplink_utilisation, 10.0 / (10 * 8), 1e-9);
}

TEST(Metrics, UtilizationCountsABackgroundCopyInTheRoundsOfItsTransfer) {
  const Scenario scenario = make_scenario(
      {"cluster.racks=2", "cluster.hosts_per_rack=4", "cluster.vms=8", "cluster.masters=0",
       "cluster.vm_mix=medium", "cluster.uplink=30 Mb/s", "workload.input=8 GiB", "workload.reducers=1",
       "workload.rounds=2", "faults.lost_nodes=2", "faults.first_loss=1 s", "faults.loss_interval=1 s",
       "faults.node_timeout=0", "scheduler=forager"});
  for (std::uint64_t repeat = 0; repeat < 10; ++repeat)
    EXPECT_EQ(find_violation(scenario, simulate(scenario, RandomKey(1) / repeat)), std::nullopt);
}

TEST(Metrics, VcpuUtilizationUsesRequestedVcpusIfOnlyMemoryIsAllocated) {
  // The VM has 1 vCPU and 2 GB. A map holds its container for the whole makespan, and two share the vCPU.
  for (const char* job :
       {"workload.job=[{map_memory: 1 GB}]", "workload.job=[{map_memory: 1 GB, input: 200 MB}]"})
    EXPECT_DOUBLE_EQ(RecordingObserver(make_scenario(single_vm_cluster, {"yarn.count_vcpus=false", job}), 1)
                         .result.metrics.vcpu_utilisation,
                     1);
  EXPECT_DOUBLE_EQ(
      RecordingObserver(make_scenario(single_vm_cluster, {"yarn.count_vcpus=false", "cluster.vm_mix=small"}),
                        1)
          .result.metrics.vcpu_utilisation,
      0.5);
}

TEST(Metrics, CrossRackBytesExceedReadsFetchesAndWritesOnlyWithFaults) {
  const auto get_unattributed_bytes = [](const Assignments& assignments) {
    const Metrics metrics =
        RecordingObserver(make_scenario({"workload.input=32 GiB", "split.blocks=4"}, assignments), 1)
            .result.metrics;
    EXPECT_GT(std::min({metrics.abc_cross_rack, metrics.shuffle_cross_rack, metrics.output_cross_rack}), 0);
    return metrics.cross_rack_bytes - metrics.abc_cross_rack - metrics.shuffle_cross_rack -
           metrics.output_cross_rack;
  };
  EXPECT_EQ(get_unattributed_bytes({}), 0);
  EXPECT_GT(get_unattributed_bytes({"faults.task_failures=10%"}), 0);
}

TEST(Metrics, DerivesFlowTimePercentilesFairnessAndDeadlineMissesFromLatencies) {
  // Job n ends at 6.1 + 7 n seconds, and each has a nominal time of 6.5 s.
  const Metrics two_job_metrics =
      RecordingObserver(
          make_scenario(single_vm_cluster, {"workload.job={count: 2}", "workload.deadline_factor=2"}), 1)
          .result.metrics;
  EXPECT_NEAR(two_job_metrics.flow_time, 6.1 + 13.1, 1e-9);
  EXPECT_NEAR(two_job_metrics.slowdown, 9.6 / 6.5, 1e-9);
  EXPECT_NEAR(two_job_metrics.fairness, 19.2 * 19.2 / (2 * (6.1 * 6.1 + 13.1 * 13.1)), 1e-9);
  EXPECT_EQ(two_job_metrics.deadline_misses, 1);
  const Metrics hundred_job_metrics =
      RecordingObserver(make_scenario(single_vm_cluster, {"workload.job={count: 100}"}), 1).result.metrics;
  EXPECT_NEAR(hundred_job_metrics.job_latency_p95, 6.1 + 7 * 94, 1e-9);
  EXPECT_NEAR(hundred_job_metrics.job_latency_p99, 6.1 + 7 * 98, 1e-9);
  EXPECT_EQ(hundred_job_metrics.deadline_misses, 0);
}

}  // namespace
}  // namespace pherosweep
