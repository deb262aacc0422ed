#include "policies/common/vm_ranking.hpp"

#include <gtest/gtest.h>

#include "support/arena.hpp"

namespace pherosweep {
namespace {

TEST(VmRanking, MultipliesCpuIoAndOneMinusInfluence) {
  Arena arena(get_policy<Scheduler>("fifo"), {"cluster.disk=30 MB/s", "cluster.nic=10 MB/s"});
  const Resources container{1, gibibyte * 2};
  VmRanking ranking(arena.get_view());
  EXPECT_DOUBLE_EQ(ranking.compute_performance(container)[VmId{0}], 1 * 1 * 7.0 / 8);

  // A map can read 20 MB/s, so a VM's two maps demand 40 MB/s: from its disk, or from its NIC for non-local
  // bytes.
  const Bytes block{100'000'000};
  for (int map = 0; map < 8; ++map) {
    ranking.record_map({JobId{0}, VmId{0}, {map == 0 ? 6.0 : 12.0}, {5}, block, block, {}});
  }
  ranking.record_map({JobId{0}, VmId{1}, {10}, {10}, block, {block.value / 2}, {}});
  EXPECT_DOUBLE_EQ(ranking.compute_performance(container)[VmId{0}], 30.0 / 40 * (1 - 6.0 / 90));
  EXPECT_DOUBLE_EQ(ranking.compute_performance(container)[VmId{1}], 10.0 / 20 * 7 / 8);

  ConstantInterference interference;
  interference.initial_disk_utilization = {0.5, 0, 0, 0};
  arena.get_view().monitor = &interference;
  EXPECT_DOUBLE_EQ(ranking.compute_performance(container)[VmId{0}], 15.0 / 40 * (1 - 6.0 / 90));
}

}  // namespace
}  // namespace pherosweep
