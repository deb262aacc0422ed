#include <gtest/gtest.h>

#include "support/arena.hpp"
#include "support/policies/queue_helpers.hpp"

namespace pherosweep {
namespace {

void submit_with_deadline(Arena& arena, double seconds) {
  arena.submit(eight_local_maps, 0, [&](Job& job) { job.deadline = job.submit_time + Seconds{seconds}; });
}

TEST(DeadlineScheduler, GrantsTheSlotsThatADeadlineRequiresFirst) {
  // 8 maps of 8.2 s in 80% of 30 s need 3 slots.
  Arena arena(get_policy<Scheduler>("deadline"));
  arena.submit(eight_local_maps);
  submit_with_deadline(arena, 30);
  EXPECT_EQ(get_granted_jobs(arena), "11100001");
}

TEST(DeadlineScheduler, ReportsAnInfeasibleDeadlineAndStillRunsTheJob) {
  // The first two jobs each need 5.5 of the 8 slots. The third job's deadline is shorter than one map.
  Arena arena(get_policy<Scheduler>("deadline"));
  for (const double seconds : {12, 12, 8}) submit_with_deadline(arena, seconds);
  const Orders orders = arena.advance_time(0);
  ASSERT_EQ(orders.planned_finishes.size(), 3);
  EXPECT_LE(orders.planned_finishes[0].second, Seconds{12});
  EXPECT_EQ(orders.planned_finishes[1].second, infinite_time);
  EXPECT_EQ(orders.planned_finishes[2].second, infinite_time);

  const Metrics metrics =
      RecordingObserver(make_scenario(single_vm_cluster, {"scheduler=deadline", "workload.deadline=2 s"}), 1)
          .result.metrics;
  EXPECT_EQ(metrics.jobs, 1);
  EXPECT_EQ(metrics.deadlines_infeasible, 1);
  EXPECT_EQ(metrics.deadline_misses, 1);
}

}  // namespace
}  // namespace pherosweep
