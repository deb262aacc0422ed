#include <gtest/gtest.h>

#include <cmath>

#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

TEST(FaultInjection, SlowsTheComputationOfAStraggler) {
  EXPECT_NEAR(
      RecordingObserver(make_scenario(single_vm_cluster, {"faults.stragglers=1", "faults.slowdown=4"}), 1)
          .result.metrics.makespan,
      1 + 20 + 0.1, 1e-9);
}

TEST(FaultInjection, FailsTheJobAfterFourFailedAttemptsOfATask) {
  const RecordingObserver run(make_scenario(single_vm_cluster, {"faults.task_failures=1"}), 1);
  const Metrics& metrics = run.result.metrics;
  EXPECT_EQ(metrics.failed_attempts, 4);
  EXPECT_EQ(metrics.jobs_failed, 1);
  EXPECT_EQ(metrics.jobs, 0);
  EXPECT_TRUE(std::isnan(metrics.job_latency));
  double compute_seconds = 0;
  for (const RecordingObserver::PhaseRecord& span : run.phases)
    compute_seconds += span.phase == Phase::map ? (span.end - span.start).value : 0;
  EXPECT_NEAR(metrics.wasted_bytes, compute_seconds * 20e6, 1e-3);
  EXPECT_LT(compute_seconds, 4 * 5);
}

TEST(FaultInjection, FailsAttemptsWithTheConfiguredProbability) {
  const Metrics metrics =
      RecordingObserver(
          make_scenario({"workload.input=256 GiB", "faults.task_failures=10%", "faults.attempts=20"}), 1)
          .result.metrics;
  // The tolerance is four standard errors for 2,300 attempts.
  EXPECT_NEAR(metrics.failed_attempts / (metrics.failed_attempts + metrics.maps + metrics.reduces), 0.1,
              0.025);
}

}  // namespace
}  // namespace pherosweep
