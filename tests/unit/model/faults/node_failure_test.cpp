#include <gmock/gmock.h>

#include <algorithm>

#include "policies/registry.hpp"
#include "support/mean_makespan.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

TEST(NodeFailure, KillsRunningMapsOnlyAfterTheNodeTimeout) {
  const RecordingObserver run = simulate_on_two_vms({"faults.lost_nodes=1", "faults.first_loss=3 s"});
  ASSERT_EQ(run.attempts.size(), 3);
  const bool is_live_vm_first = run.attempts[0].grant_time == Seconds{0};
  EXPECT_EQ(run.attempts[1].outcome, AttemptOutcome::killed);
  EXPECT_EQ(run.attempts[1].end_time, Seconds{603});
  EXPECT_EQ(run.result.metrics.wasted_bytes, is_live_vm_first ? 20e6 : 40e6);
  EXPECT_NEAR(run.result.metrics.makespan, is_live_vm_first ? 609 : 610, 1e-9);
}

TEST(NodeFailure, FailsTheJobIfTheOnlyReplicaIsLost) {
  const Metrics metrics = simulate_on_two_vms({"hdfs.replication=1", "workload.job={input: 2000 MB}",
                                               "faults.lost_nodes=1", "faults.first_loss=3 s"})
                              .result.metrics;
  EXPECT_EQ(metrics.jobs_failed, 1);
  EXPECT_GE(metrics.failed_attempts, 4);
}

TEST(NodeFailure, ReexecutesCompletedMapsOnlyIfReducersNeedTheirOutput) {
  // Both maps have ended by 7.1 s, and the reducer starts on the live VM.
  const auto get_rerun_grant_time = [](const char* node_timeout) {
    const RecordingObserver run =
        simulate_on_two_vms({"workload.job={input: 200 MB}", "workload.reducers=1", "reduce.slowstart=1",
                             "faults.lost_nodes=1", "faults.first_loss=7.5 s", node_timeout});
    EXPECT_EQ(run.result.metrics.maps, 2);
    EXPECT_EQ(run.result.metrics.maps_redone, 1);
    EXPECT_EQ(run.result.metrics.shuffle_bytes, 20e6);
    return run.filter_attempts(AttemptOutcome::reexecuted).at(0).grant_time.value;
  };
  // The reducer first fetches at 9 s or 10 s, and reports the failure 180 s later. The failed node still
  // counts as headroom, so the reducer releases the live VM's only container after another 300 s.
  EXPECT_NEAR(get_rerun_grant_time("faults.node_timeout=10 min"), 490, 1);
  EXPECT_NEAR(get_rerun_grant_time("faults.node_timeout=1 min"), 68.5, 0.5);
  const Metrics map_only_metrics =
      simulate_on_two_vms({"workload.job={input: 400 MB}", "faults.lost_nodes=1", "faults.first_loss=9 s"})
          .result.metrics;
  EXPECT_EQ(map_only_metrics.maps, 4);
  EXPECT_EQ(map_only_metrics.maps_redone, 0);
}

TEST(NodeFailure, ReplicatesEachLostBlockOnce) {
  const Assignments three_vms{"cluster.hosts_per_rack=3", "cluster.vms=3",
                              "workload.job={input: 4000 MB, shuffle_ratio: 0}"};
  Assignments with_loss = three_vms;
  with_loss.insert(with_loss.end(),
                   {"faults.lost_nodes=1", "faults.first_loss=3 s", "faults.node_timeout=0"});
  const RecordingObserver run = simulate_on_two_vms(with_loss);
  const VmId failed_vm = run.failure_time_by_vm.begin()->first;
  const auto has_replica_on_failed_vm = [&](const RecordingObserver::ReadRecord& read) {
    return std::count(read.replicas.begin(), read.replicas.end(), failed_vm) > 0;
  };
  const std::vector<RecordingObserver::ReadRecord> baseline_reads = simulate_on_two_vms(three_vms).reads;
  EXPECT_EQ(run.result.metrics.repair_bytes,
            100e6 * static_cast<double>(std::count_if(baseline_reads.begin(), baseline_reads.end(),
                                                      has_replica_on_failed_vm)));
  for (const RecordingObserver::ReadRecord& read : run.reads)
    EXPECT_FALSE(read.map.grant_time > Seconds{90} && has_replica_on_failed_vm(read));
  const auto first_repair_index =
      std::ranges::find(run.transfer_types, TransferType::repair) - run.transfer_types.begin();
  EXPECT_EQ(run.flows.at(static_cast<std::size_t>(first_repair_index)).start_time, 33);
}

TEST(NodeFailure, RejectsACountThatCouldLeaveNoWorker) {
  EXPECT_THAT(get_input_error([] { simulate_on_two_vms({"faults.lost_nodes=2"}); }),
              testing::HasSubstr("allowed: at most 1"));
}

TEST(NodeFailure, DoesNotStallASchedulerIfTheFailedNodeWasIdle) {
  for (const SchedulerPolicy& policy : get_policies<Scheduler>()) {
    const std::string& name = policy.info.name;
    // These schedulers assign tasks to a node before its heartbeat, so they wait for the node timeout, as
    // running tasks do.
    if (name == "least_work" || name.starts_with("emrsa")) continue;
    SCOPED_TRACE(name);
    const Assignments base{
        "cluster.racks=2",
        "cluster.hosts_per_rack=5",
        "cluster.vms=10",
        "cluster.masters=0",
        "workload.job=[{input: 0, reducers: 0}, {input: 8 GiB, reducers: 4, submit: 20 s}]",
        "faults.lost_nodes=1",
        "faults.first_loss=10 s",
        "scheduler=" + name};
    EXPECT_LT(compute_mean_makespan(base, {"faults.node_timeout=1 d"}, 10),
              compute_mean_makespan(base, {"faults.node_timeout=0"}, 10) + 30);
  }
}

TEST(NodeFailure, IsMaskedByASpeculativeAttemptThatKillsTheOriginal) {
  for (const char* speculation : {"speculation=hadoop", "speculation=late"}) {
    const RecordingObserver run =
        simulate_on_two_vms({"faults.lost_nodes=1", "faults.first_loss=3 s", speculation});
    ASSERT_EQ(run.attempts.size(), 3) << speculation;
    EXPECT_TRUE(run.attempts[1].is_speculative);
    EXPECT_EQ(run.attempts[2].outcome, AttemptOutcome::killed);
    EXPECT_EQ(run.result.metrics.backup_wins, 1);
    EXPECT_LT(run.result.metrics.makespan, 20);
  }
}

}  // namespace
}  // namespace pherosweep
