#include <gtest/gtest.h>

#include "support/arena.hpp"

namespace pherosweep {
namespace {

TEST(FifoScheduler, ServesTheEarliestJobAndChoosesItsNearestMap) {
  Arena arena(get_policy<Scheduler>("fifo"));
  arena.submit({{1}, {2}, {0}});
  arena.submit({{0}});
  EXPECT_EQ(arena.offer(0), "job 0 map 2");
  EXPECT_EQ(arena.offer(0), "job 0 map 1");
  EXPECT_EQ(arena.offer(2), "job 0 map 0");
  EXPECT_EQ(arena.offer(2), "job 1 map 0");
  EXPECT_EQ(arena.offer(3), "pass");
}

}  // namespace
}  // namespace pherosweep
