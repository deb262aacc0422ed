#include <gtest/gtest.h>

#include "support/arena.hpp"

namespace pherosweep {
namespace {

TEST(MinCostFlowScheduler, RunsASplitOnTheVmWithMaxLocalBlocks) {
  // Split 0 has two of its three blocks on VM 0, and split 1 has two on VM 1.
  Arena arena(get_policy<Scheduler>("min_cost_flow"), {"split.blocks=3"});
  arena.submit({{1}, {0}, {0}, {0}, {1}, {1}});
  EXPECT_EQ(arena.offer(2), "pass");
  EXPECT_EQ(arena.offer(0), "job 0 map 0");
  EXPECT_EQ(arena.offer(1), "job 0 map 1");
}

}  // namespace
}  // namespace pherosweep
