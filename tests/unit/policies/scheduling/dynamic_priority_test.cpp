#include <gtest/gtest.h>

#include "support/arena.hpp"
#include "support/policies/queue_helpers.hpp"

namespace pherosweep {
namespace {

TEST(DynamicPriorityScheduler, SharesByBidsUntilABudgetIsSpent) {
  // Three vCPUs at a bid of 3 have cost 162 when the allocation interval ends at 20 s.
  for (const auto& [budget, expected_grants] : {std::pair{"162", "1111"}, {"163", "0100"}}) {
    Arena arena(get_policy<Scheduler>("dynamic_priority"),
                {std::string("yarn.queues={a: {weight: 3, budget: ") + budget + "}, b: {weight: 1}}"});
    submit_to_queue(arena, 0);
    submit_to_queue(arena, 1);
    EXPECT_EQ(get_granted_jobs(arena, {0, 0, 1, 1}), "0100");
    arena.advance_time(19);
    EXPECT_EQ(get_granted_jobs(arena, {2, 2, 3, 3}), expected_grants);
  }
}

TEST(DynamicPriorityScheduler, PreemptsForAHigherBidAtTheNextAllocationInterval) {
  Arena arena(get_policy<Scheduler>("dynamic_priority"),
              {"yarn.queues={a: {weight: 3}, b: {weight: 1}}", "dynamic_priority.preemption=true"});
  submit_to_queue(arena, 1);
  EXPECT_EQ(get_granted_jobs(arena), "00000000");
  submit_to_queue(arena, 0);
  EXPECT_EQ(arena.advance_time(19).preempted_attempts.size(), 6);
}

}  // namespace
}  // namespace pherosweep
