#include <gtest/gtest.h>

#include "support/arena.hpp"

namespace pherosweep {
namespace {

TEST(ReconfigureScheduler, MovesAVcpuToTheReplicaVmOnlyIfItsHostHasAFreeCore) {
  Arena arena(get_policy<Scheduler>("reconfigure"),
              {"cluster.host_types={host: {frequency: 2.4 GHz, cores: 3, memory: 6 GB}}"});
  arena.submit({{0}, {0}});
  EXPECT_EQ(arena.offer(1), "pass");
  arena.fill_vm(0);
  EXPECT_EQ(arena.offer(1), "job 0 map 0 on 0");
  arena.get_view().spare_resources[HostId{0}] = {};
  EXPECT_EQ(arena.offer(1), "job 0 map 1");
}

TEST(ReconfigureScheduler, StartsTheMapAfterTheHotPlugDelayAndChargesTheSourceVm) {
  // The replica VM runs one map until 6 s or 7 s. The other VM lends its vCPU by 1 s, which is hot-plugged
  // 3 s later, so the second map runs from 5 s to 10 s. The third waits for the replica VM, and runs from 7 s
  // or 8 s.
  Scenario scenario =
      make_scenario(single_vm_cluster, {"cluster.vms=2", "scheduler=reconfigure", "reconfigure.hot_plug=3 s",
                                        "workload.job={input: 300 MB, shuffle_ratio: 0}"});
  scenario.make_placement = [](const View&, PolicyServices&) {
    return std::make_unique<ScriptedPlacement>(std::vector<std::vector<int>>(3, {0}));
  };
  const RecordingObserver run(scenario, 1);
  ASSERT_EQ(run.attempts.size(), 3);
  EXPECT_EQ(run.result.metrics.nnle, 0);
  EXPECT_EQ(run.result.metrics.vcpu_moves, 1);
  EXPECT_EQ(run.attempts[1].source_vm, VmId{1});
  EXPECT_NEAR(run.attempts[1].end_time.value, 10, 1e-9);
  EXPECT_EQ(run.attempts[2].grant_time, run.attempts[0].end_time);
}

}  // namespace
}  // namespace pherosweep
