#include "sweep/planning/run_tracker.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "support/sweep/run_tracker_helpers.hpp"
#include "support/sweep/sweep_helpers.hpp"

namespace pherosweep {
namespace {

TEST(RunTracker, StopsAtTheFirstNarrowIntervalBetweenMinAndMaxRepeats) {
  // The mean stays 100. Student's t is 12.706, 4.303, 3.182 and 2.776, and the standard error is 2, 1.155,
  // 0.816 and 0.632, so after 2 to 5 values the half-width is 25.41, 4.968, 2.598 and 1.756.
  const std::vector<double> values{98, 102, 100, 100, 100, 100};
  EXPECT_EQ(get_status_codes("{min: 2, max: 6, precision: 26%}", values), "oodddd");
  EXPECT_EQ(get_status_codes("{min: 2, max: 6, precision: 4.97%}", values), "oooddd");
  EXPECT_EQ(get_status_codes("{min: 2, max: 6, precision: 4.96%}", values), "oooodd");
  EXPECT_EQ(get_status_codes("{min: 2, max: 6, half_width: 1.76}", values), "oooood");
  EXPECT_EQ(get_status_codes("{min: 4, max: 6, precision: 26%}", values), "oooodd");
  EXPECT_EQ(get_status_codes("{min: 2, max: 6, precision: 0}", values), "oooooo");
  // At 90%, t is 2.920 after 3 values, which gives 3.372.
  EXPECT_EQ(get_status_codes("{min: 2, max: 6, half_width: 3.38, confidence: 90%}", values), "oooddd");
  EXPECT_EQ(get_status_codes("{min: 2, max: 6, precision: 1%}", {98, 102, 100}), "oooppp");
  EXPECT_EQ(get_status_codes("{min: 2, max: 4}", {0, 0}), "oodd");
}

TEST(RunTracker, SkipsFailedRunsAndStopsIfAllRunsFail) {
  EXPECT_EQ(get_status_codes("{min: 2, max: 5, precision: 26%}", {98, NAN, 102}), "ofodd");
  EXPECT_EQ(get_status_codes("{min: 2, max: 5}", {NAN, NAN}), "ffddd");
}

TEST(RunTracker, KeepsStoredRunsAndReevaluatesAfterARetry) {
  const SweepFixture fixture("repeats: {min: 2, max: 6, precision: 10%}");
  RunTracker tracker(fixture.validated_sweep);
  tracker.require_run(2);
  record_latency(tracker, 0, 100);
  record_latency(tracker, 1, 100);
  EXPECT_EQ(tracker.get_pending_count(), 1);
  record_latency(tracker, 2, NAN);
  EXPECT_EQ(tracker.get_pending_count(), 0);
  record_latency(tracker, 2, 500);
  EXPECT_EQ(tracker.get_pending_count(), 1);
  EXPECT_EQ(tracker.get_required_repeats(0), 4);
}

}  // namespace
}  // namespace pherosweep
