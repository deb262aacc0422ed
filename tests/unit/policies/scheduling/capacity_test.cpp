#include <gtest/gtest.h>

#include "support/arena.hpp"
#include "support/policies/queue_helpers.hpp"

namespace pherosweep {
namespace {

TEST(CapacityScheduler, ServesTheEarliestJobOfTheLeastUsedQueue) {
  Arena arena(get_policy<Scheduler>("capacity"), {"yarn.queues={a: {weight: 75}, b: {weight: 25}}"});
  submit_to_queue(arena, 0);
  submit_to_queue(arena, 0);
  submit_to_queue(arena, 1);
  EXPECT_EQ(get_granted_jobs(arena), "02000200");
}

TEST(CapacityScheduler, ScalesTheLocalityDelayByPendingMapsAndGrantsOneOffSwitchContainerPerHeartbeat) {
  // The job requests one node and one rack of 4 nodes, so its 5 maps may run off-switch after more than 2.5
  // missed offers.
  Arena arena(get_policy<Scheduler>("capacity"));
  arena.submit({{0}, {0}, {0}, {0}, {0}});
  EXPECT_EQ(get_granted_jobs(arena, {1, 1, 1, 1, 3}), "--0-0");
  // A local map resets the count of missed offers. Two maps remain, which may run off-switch after more than
  // 1.
  EXPECT_EQ(get_granted_jobs(arena, {0, 2, 2}), "0-0");
}

}  // namespace
}  // namespace pherosweep
