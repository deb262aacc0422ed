#include <gtest/gtest.h>

#include "support/sweep/run_tracker_helpers.hpp"
#include "support/sweep/sweep_helpers.hpp"

namespace pherosweep {
namespace {

/// Returns the required repeat count of the first combination if combination i always has the latency
/// `latencies[i]`.
std::size_t count_required_repeats(const std::string& text, const std::vector<double>& latencies = {100}) {
  const SweepFixture fixture(
      "base: {cluster: {racks: 2, hosts_per_rack: 5, vms: 10, masters: 0, vm_mix: medium}, workload.input: 1 "
      "GiB, "
      "workload.reducers: 0, " +
      text);
  RunTracker tracker(fixture.validated_sweep);
  for (std::size_t run = 0; run < fixture.sweep.get_row_count(); ++run)
    record_latency(tracker, run, latencies[run / fixture.sweep.repeat_count]);
  return tracker.get_required_repeats(0);
}

TEST(RareEvents, DelayAStoppingRuleUntilTheSampleShouldContainThem) {
  const std::string rule = "}\nrepeats: {max: 1000}";
  // Eight maps at 2% give 0.16 stragglers a run, and exp(-0.16 n) is below 0.5% from n = 34 on.
  EXPECT_EQ(count_required_repeats("faults.stragglers: 2%" + rule), 34);
  EXPECT_EQ(count_required_repeats("faults.task_failures: 1%" + rule), 67);
  // At 25% a run has none with probability exp(-2), and (1 - exp(-2))^n is below 0.5% from n = 37 on.
  EXPECT_EQ(count_required_repeats("faults.stragglers: 25%" + rule), 37);
  for (const char* events : {"faults.lost_nodes: 1", "cluster.interference: random", "workload.skew: 1"})
    EXPECT_GT(count_required_repeats(events + rule), 10) << events;
  for (const char* negligible :
       {"faults.stragglers: 0", "faults.stragglers: 1e-6", "faults.stragglers: 100%"})
    EXPECT_EQ(count_required_repeats(negligible + rule), 5) << negligible;
  // A count has no bound relative to its mean, which is 0 here.
  EXPECT_EQ(count_required_repeats("faults.task_failures: 1%}\nrepeats: {metric: failed_attempts}"), 67);
}

TEST(RareEvents, KeepRaceCandidatesOnlyIfTheyTrailByLessThanTheEffect) {
  const std::string race = "}\nrepeats: 100\nrace: {metric: job_latency}\nsweep: ";
  const std::string stragglers = "faults.stragglers: 2%" + race + "{hdfs.replication: [2, 3]}";
  // The stragglers add at most 0.16 x (5 - 1) = 64% to the mean.
  EXPECT_EQ(count_required_repeats(stragglers, {100, 100}), 34);
  EXPECT_EQ(count_required_repeats(stragglers, {160, 100}), 34);
  EXPECT_EQ(count_required_repeats(stragglers, {170, 100}), 3);
  // With one attempt, 8 x 2% of the leader's jobs fail, which would disqualify it however fast it is.
  EXPECT_EQ(
      count_required_repeats("faults.task_failures: 2%" + race + "{faults.attempts: [4, 1]}", {900, 100}),
      34);
}

}  // namespace
}  // namespace pherosweep
