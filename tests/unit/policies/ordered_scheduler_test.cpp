#include <gtest/gtest.h>

#include "support/arena.hpp"

namespace pherosweep {
namespace {

TEST(OrderedScheduler, RetriesAFailedMapBeforeReducersAndOnAnyVm) {
  Arena arena(get_policy<Scheduler>("fair"), {"fair.delay=1"});
  arena.submit({{0}, {1}});
  EXPECT_EQ(arena.offer(0), "job 0 map 0");
  Job& job = arena.get_job(0);
  job.waiting_maps.requeue_failed(TaskId{0});
  job.requested_reducer_count = 1;
  arena.get_scheduler().on_job_changed(job.id);
  EXPECT_EQ(arena.offer(1), "job 0 map 0");
}

}  // namespace
}  // namespace pherosweep
