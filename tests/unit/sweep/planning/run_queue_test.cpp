#include "sweep/planning/run_queue.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "support/sweep/run_tracker_helpers.hpp"
#include "support/sweep/sweep_helpers.hpp"

namespace pherosweep {
namespace {

using testing::ElementsAre;

TEST(RunQueue, OrdersFirstRepeatsThenLongestRunsThenRetries) {
  const SweepFixture fixture("repeats: 3\nsweep: {workload.input: [1 GiB, 100 GiB, 10 GiB]}");
  RunTracker tracker(fixture.validated_sweep);
  record_latency(tracker, 4, NAN);
  RunQueue run_queue(fixture.validated_sweep, tracker);
  // Contrary to the estimate, the smallest input takes longest.
  const std::vector<Seconds> times{{9}, {2}, {1}};
  std::vector<std::size_t> order;
  while (const std::optional<std::size_t> run = run_queue.pop()) {
    EXPECT_FALSE(run_queue.is_complete());
    order.push_back(*run);
    record_latency(tracker, *run, 1);
    run_queue.on_run_finished(*run, times[*run / 3]);
    if (order.size() == 3) {
      EXPECT_NEAR(run_queue.estimate_remaining_work().cpu_time.value, 2 * (9 + 2 + 1), 1e-3);
    }
  }
  EXPECT_THAT(order, ElementsAre(3, 6, 0, 1, 2, 5, 7, 8, 4));
  EXPECT_TRUE(run_queue.is_complete());
}

}  // namespace
}  // namespace pherosweep
