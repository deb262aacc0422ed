#include <gtest/gtest.h>

#include "support/arena.hpp"
#include "support/mean_makespan.hpp"

namespace pherosweep {
namespace {

const Assignments four_small_vms{"cluster.racks=1", "cluster.hosts_per_rack=4", "cluster.vms=4",
                                 "cluster.masters=0", "cluster.vm_mix=small"};

TEST(LeastWorkScheduler, RunsAMapOnlyOnTheNodeThatQueuedIt) {
  Arena arena(get_policy<Scheduler>("least_work"));
  arena.submit({{0}, {0}, {0}, {0}});
  EXPECT_EQ(arena.offer(0), "job 0 map 0");
  EXPECT_EQ(arena.offer(0), "pass");
  EXPECT_EQ(arena.offer(3), "job 0 map 1");
}

TEST(LeastWorkScheduler, ChoosesTheNodeByTheConfiguredRule) {
  // VM 0 has a map queued, VM 1 runs a reducer, and VM 2's disk has background load.
  for (const auto& [rule, expected_vm] :
       {std::pair{"round_robin", 1}, {"least_work", 2}, {"least_weight", 3}}) {
    Arena arena(get_policy<Scheduler>("least_work"), {std::string("least_work.rule=") + rule});
    ConstantInterference interference;
    interference.disk_utilization = interference.initial_disk_utilization = {0, 0, 0.5, 0};
    arena.get_view().monitor = &interference;
    arena.submit({{0}}, 1);
    EXPECT_EQ(arena.offer(1), "job 0 reduce");
    arena.submit({{0}});
    for (const int vm : {1, 2, 3})
      EXPECT_EQ(arena.offer(vm), vm == expected_vm ? "job 1 map 0" : "pass") << rule;
  }
}

TEST(LeastWorkScheduler, RelocatesToAStandbyNodeWhenAllQueuesAreFull) {
  Arena arena(get_policy<Scheduler>("least_work"),
              {"least_work.queue=1", "least_work.ready=50%"});  // VMs 1 and 3 are on standby.
  arena.submit({{0}, {0}, {0}});
  EXPECT_EQ(arena.offer(1), "pass");
  arena.advance_time(9);
  EXPECT_EQ(arena.offer(3), "pass");
  EXPECT_EQ(arena.offer(1), "job 0 map 0");
  const SchedulerMetrics metrics = arena.get_scheduler().take_metrics();
  EXPECT_EQ(metrics.relocations, 1);
  EXPECT_EQ(metrics.nodes_added, 1);
  EXPECT_EQ(metrics.standby_seconds, 10);
}

TEST(LeastWorkScheduler, ReturnsANodeToStandbyAfterTheCooldown) {
  // The standby node is activated at 0 s, runs from 10 s, and returns to standby 30 s later. The second job
  // needs no extra node, and ends at 106.1 s.
  const Metrics metrics =
      RecordingObserver(make_scenario(single_vm_cluster, {"cluster.vms=2", "scheduler=least_work",
                                                          "least_work.queue=1", "least_work.ready=50%",
                                                          "workload.job=[{input: 200 MB}, {submit: 100}]"}),
                        1)
          .result.metrics;
  EXPECT_EQ(metrics.nodes_added, 1);
  EXPECT_EQ(metrics.nodes_released, 1);
  EXPECT_NEAR(metrics.standby_seconds, metrics.makespan - 40, 1e-9);
}

TEST(LeastWorkScheduler, ShedsFivePercentPerCheckAndThenAlertsOrDropsTheJob) {
  const auto simulate_overload = [](const char* shedding, const char* dropping) {
    return RecordingObserver(make_scenario(single_vm_cluster, {"scheduler=least_work",
                                                               "workload.input=2000 MB", shedding, dropping}),
                             1)
        .result.metrics;
  };
  const Metrics baseline_metrics = simulate_overload("least_work.shedding=0", "least_work.dropping=false");
  EXPECT_EQ(baseline_metrics.maps, 20);
  EXPECT_EQ(baseline_metrics.longest_queue, 4);
  EXPECT_EQ(baseline_metrics.alerts, 1);

  const Metrics shedding_metrics = simulate_overload("least_work.shedding=20%", "least_work.dropping=false");
  EXPECT_EQ(shedding_metrics.shed_bytes, 400e6);
  EXPECT_EQ(shedding_metrics.alerts, 1);
  EXPECT_NEAR(shedding_metrics.makespan, 15 * 7 + 6.1, 1e-9);

  const Metrics dropping_metrics = simulate_overload("least_work.shedding=20%", "least_work.dropping=true");
  EXPECT_EQ(dropping_metrics.jobs_dropped, 1);
  EXPECT_EQ(dropping_metrics.alerts, 0);
  EXPECT_EQ(dropping_metrics.makespan, 5);
}

TEST(LeastWorkScheduler, RelocatesTheQueueOfAFailedNodeBeforeTheNextCheck) {
  EXPECT_LT(compute_mean_makespan({"scheduler=least_work", "least_work.interval=1 d", "faults.lost_nodes=1",
                                   "faults.first_loss=10 s"},
                                  {}, 3),
            1000);
}

TEST(LeastWorkScheduler, WaitsForAStartingNodeAtAnyHeartbeatInterval) {
  // The 64 maps of about 7 s each fit on the two active nodes, but eight are queued at nodes that are
  // starting.
  for (const char* heartbeat : {"yarn.heartbeat=1 s", "yarn.heartbeat=10 ms"}) {
    const double makespan = compute_mean_makespan(
        four_small_vms, {"workload.input=8 GiB", "workload.reducers=0", "scheduler=least_work",
                         "least_work.ready=0.5", "least_work.start_delay=10 min", heartbeat});
    EXPECT_GT(makespan, 600);
    EXPECT_LT(makespan, 640);
  }
}

}  // namespace
}  // namespace pherosweep
