#include <gmock/gmock.h>

#include "policies/scheduling/pbdbp/pbdbp_ranking.hpp"
#include "support/arena.hpp"
#include "support/mean_makespan.hpp"

namespace pherosweep {
namespace {

TEST(PbdbpRanking, MultipliesCpuFreeDiskAndOneMinusInfluence) {
  struct LoadedMonitor : ConstantInterference {
    Rate get_flow_load(ResourceId /*resource*/) const override { return {10e6}; }
  } monitor;
  monitor.initial_disk_utilization = {0.3, 0.1, 0.95, 0.5};
  Arena arena(get_policy<Scheduler>("fair"),
              {"cluster.host_types={slow: {frequency: 2 GHz, cores: 2, memory: 4 GB}, fast: "
               "{frequency: 4 GHz, cores: 2, memory: 4 GB}}"});
  arena.get_view().monitor = &monitor;
  PbdbpRanking ranking(arena.get_view());
  for (int map = 0; map < 8; ++map)
    ranking.record_map({JobId{0}, VmId{0}, {map == 0 ? 6.0 : 12.0}, {}, {}, {}, {}});
  EXPECT_DOUBLE_EQ(ranking.compute_performance(VmId{0}), 0.5 * 0.6 * (1 - 6.0 / 90));
  EXPECT_DOUBLE_EQ(ranking.compute_performance(VmId{1}), 0.5 * 0.8 * 7 / 8);
  EXPECT_DOUBLE_EQ(ranking.compute_performance(VmId{2}), 0);
  monitor.initial_disk_utilization[3] = 0.4;
  EXPECT_DOUBLE_EQ(ranking.compute_performance(VmId{3}), 1 * 0.5 * 7 / 8);
  EXPECT_THAT(ranking.select_top_quintile(), testing::ElementsAre(0, 0, 0, 1));
}

TEST(PbdbpScheduler, TriesTheTopQuintileThenOtherReplicaVmsThenRemoteVms) {
  Arena arena(get_policy<Scheduler>("pbdbp"));
  ConstantInterference interference;
  interference.initial_disk_utilization = {0.5, 0.1, 0.5, 0.5};
  arena.get_view().monitor = &interference;
  arena.submit({{0, 1}, {0, 3}, {0, 1}, {0, 1}});
  EXPECT_EQ(arena.offer(2), "pass");
  EXPECT_EQ(arena.offer(0), "job 0 map 1");
  EXPECT_EQ(arena.offer(0), "pass");
  EXPECT_EQ(arena.offer(1), "job 0 map 0");
  arena.fill_vm(1);
  EXPECT_EQ(arena.offer(0), "job 0 map 2");
  EXPECT_EQ(arena.offer(2), "job 0 map 3");
}

TEST(PbdbpScheduler, RunsMapsWhoseReplicasWereReplaced) {
  const Assignments node_failures{
      "cluster.vms=8", "faults.lost_nodes=2",
      "cluster.flavours={f0: {vcpus: 2, memory: 4 GB}, f1: {vcpus: 1, memory: 8 GB}}"};
  EXPECT_LE(compute_mean_makespan(node_failures, {"scheduler=pbdbp"}, 5),
            1.05 * compute_mean_makespan(node_failures, {"scheduler=fifo"}, 5));
}

}  // namespace
}  // namespace pherosweep
