#include "model/yarn/reducer_ramp.hpp"

#include <gtest/gtest.h>

namespace pherosweep {
namespace {

const Resources slot_resources{1, gibibyte};

/// Returns the progress of a job of 100 maps and 30 reducers that is alone on a cluster of 20 slots.
JobProgress make_job_progress(std::int64_t completed_map_count, std::int64_t running_map_count,
                              std::int64_t running_reducer_count) {
  return {completed_map_count,
          running_map_count,
          100 - completed_map_count - running_map_count,
          running_reducer_count,
          30 - running_reducer_count,
          slot_resources,
          slot_resources,
          slot_resources * (20 - running_map_count - running_reducer_count)};
}

TEST(ReducerRamp, WaitsForSlowStartAndThenFollowsMapProgressUpToHalfTheCluster) {
  EXPECT_EQ(count_reducers_to_request(make_job_progress(4, 20, 0), 0.05), 0);
  EXPECT_EQ(count_reducers_to_request(make_job_progress(5, 20, 0), 0.05), 1);
  EXPECT_EQ(count_reducers_to_request(make_job_progress(7, 20, 0), 0.07), 1);
  EXPECT_EQ(count_reducers_to_request(make_job_progress(30, 18, 2), 0.05), 4);
  EXPECT_EQ(count_reducers_to_request(make_job_progress(80, 12, 8), 0.05), 2);
}

TEST(ReducerRamp, GivesReducersTheCapacityThatMapsDoNotNeed) {
  EXPECT_EQ(count_reducers_to_request(make_job_progress(96, 3, 10), 0.05), 6);
  EXPECT_EQ(count_reducers_to_request(make_job_progress(90, 10, 10), 0.05), 20);
  EXPECT_EQ(count_reducers_to_request(make_job_progress(90, 10, 10), 1), 0);
}

TEST(ReducerRamp, PreemptsReducersOnlyIfNoMapCanRunOrAfterFiveMinutes) {
  EXPECT_EQ(count_reducers_to_preempt(make_job_progress(50, 0, 20), {0}), 10);
  EXPECT_EQ(count_reducers_to_preempt(make_job_progress(97, 0, 20), {0}), 3);
  EXPECT_EQ(count_reducers_to_preempt(make_job_progress(50, 0, 19), {299}), 0);
  EXPECT_EQ(count_reducers_to_preempt(make_job_progress(50, 0, 19), {300}), 10);
}

}  // namespace
}  // namespace pherosweep
