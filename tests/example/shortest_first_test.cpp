#include <gtest/gtest.h>

#include "support/arena.hpp"

namespace pherosweep {
namespace {

// Tests the example scheduler of docs/adding-a-scheduler.md, which the build extracts from that page.
TEST(ShortestFirstScheduler, ServesTheJobWithFewestPendingMapsAndCanRequireRackLocality) {
  const SchedulerPolicy policy = get_policy<Scheduler>("shortest_first");
  Arena arena(policy, {}, {std::make_shared<Setting>(Setting{policy.info.parameters.front(), 1.0, "test"})});
  arena.submit({{0}, {1}});
  arena.submit({{0}});
  EXPECT_EQ(arena.offer(1), "job 0 map 1");
  EXPECT_EQ(arena.offer(1), "pass");
  arena.submit({{0}, {0}});
  EXPECT_EQ(arena.offer(2), "job 0 map 0");
  EXPECT_EQ(arena.offer(2), "job 1 map 0");
}

}  // namespace
}  // namespace pherosweep
