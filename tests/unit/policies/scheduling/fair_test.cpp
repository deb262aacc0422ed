#include <gmock/gmock.h>

#include "support/arena.hpp"
#include "support/mean_makespan.hpp"
#include "support/policies/queue_helpers.hpp"

namespace pherosweep {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

TEST(FairScheduler, ServesTheJobWithTheLowestUsageAndReducersBeforeMaps) {
  Arena arena(get_policy<Scheduler>("fair"));
  arena.submit({{0}, {0}, {0}});
  arena.submit({{0}, {0}}, 1);
  EXPECT_EQ(arena.offer(0), "job 0 map 0");
  EXPECT_EQ(arena.offer(0), "job 1 reduce");
  EXPECT_EQ(arena.offer(1), "job 0 map 1");
  EXPECT_EQ(arena.offer(1), "job 1 map 0");
}

TEST(FairScheduler, UsesOnlyTheFirstBlockOfASplitForLocality) {
  Arena arena(get_policy<Scheduler>("fair"), {"split.blocks=3"});
  arena.submit({{1}, {0}, {0}, {0}, {1}, {1}});
  EXPECT_EQ(arena.offer(0), "job 0 map 1");
}

TEST(FairScheduler, DelaySchedulingRelaxesOneLocalityLevelAfterEnoughDeclinedOffers) {
  Arena arena(get_policy<Scheduler>("fair"), {"fair.delay=0.5"});  // More than 2 offers relax a level.
  arena.submit({{0}, {0}, {0}, {0}, {0}});
  EXPECT_EQ(arena.offer(2), "pass");
  EXPECT_EQ(arena.offer(1), "pass");
  EXPECT_EQ(arena.offer(2), "job 0 map 0");
  EXPECT_EQ(arena.offer(1), "pass");
  EXPECT_EQ(arena.offer(3), "pass");
  EXPECT_EQ(arena.offer(1), "job 0 map 1");
  EXPECT_EQ(arena.offer(0), "job 0 map 2");
  EXPECT_EQ(arena.offer(3), "pass");
}

TEST(FairScheduler, PassesADeclinedOfferToTheNextJobAndNeverDelaysAnEmptySplit) {
  Arena arena(get_policy<Scheduler>("fair"), {"fair.delay=1"});
  arena.submit({{0}});
  arena.submit({{1}});
  arena.submit({});
  EXPECT_EQ(arena.offer(1), "job 1 map 0");
  EXPECT_EQ(arena.offer(1), "job 2 map 0");
}

/// Returns get_granted_jobs() with one job in each of the two `queues`.
std::string get_two_queue_grants(const SchedulerPolicy& policy, const std::string& queues) {
  Arena arena(policy, {"yarn.queues=" + queues});
  submit_to_queue(arena, 0);
  submit_to_queue(arena, 1);
  return get_granted_jobs(arena);
}

TEST(FairScheduler, SharesByQueueWeightBetweenMinimumAndMaximum) {
  EXPECT_EQ(get_two_queue_grants(get_policy<Scheduler>("fair"), "{a: {weight: 1}, b: {weight: 1}}"),
            "01010101");
  EXPECT_EQ(get_two_queue_grants(get_policy<Scheduler>("fair"), "{a: {weight: 3}, b: {weight: 1}}"),
            "01000100");
  EXPECT_EQ(get_two_queue_grants(get_policy<Scheduler>("fair"), "{a: {weight: 3}, b: {minimum: 50%}}"),
            "11110000");
  EXPECT_EQ(get_two_queue_grants(get_policy<Scheduler>("fair"), "{a: {maximum: 25%}, b: {maximum: 50%}}"),
            "010111--");
}

TEST(FairScheduler, PreemptsTheLatestMapOfAJobAboveItsFairShare) {
  // Two maps of 100 s occupy both slots from 1 s and 2 s on. The second job's starvation is detected at 15 s,
  // so the later map is killed at 40 s, after reading 38 MB. The small job runs from 41 s to 46 s, and the
  // killed map restarts at 47 s.
  const auto simulate_with_preemption = [](const char* preemption) {
    return RecordingObserver(
        make_scenario(single_vm_cluster, {"cluster.vm_mix=small", preemption,
                                          "workload.job=[{input: 200 MB, map_speed: 1 MB/s, shuffle_ratio: "
                                          "0}, {submit: 10, shuffle_ratio: 0}]"}),
        1);
  };
  const RecordingObserver run = simulate_with_preemption("fair.preemption=10 s");
  EXPECT_THAT(run.get_finish_times(), Pointwise(DoubleNear(1e-9), {147.0, 46.0}));
  EXPECT_EQ(run.result.metrics.preempted_attempts, 1);
  EXPECT_EQ(run.result.metrics.wasted_bytes, 38e6);
  EXPECT_THAT(simulate_with_preemption("fair.preemption=never").get_finish_times(),
              Pointwise(DoubleNear(1e-9), {102.0, 107.0}));
}

TEST(FairScheduler, NeverPreemptsAJobBelowItsWeightedShare) {
  Arena arena(get_policy<Scheduler>("fair"),
              {"yarn.queues={a: {weight: 3}, b: {weight: 1}}", "fair.preemption=0"});
  submit_to_queue(arena, 0);
  EXPECT_EQ(get_granted_jobs(arena), "00000000");
  submit_to_queue(arena, 1);
  EXPECT_TRUE(arena.advance_time(15).preempted_attempts.empty());
  EXPECT_EQ(arena.advance_time(5).preempted_attempts.size(), 2);
}

TEST(FairScheduler, TerminatesWithPreemptionIfVcpusMakeMemorySharesUnreachable) {
  const Assignments jobs{"cluster.vms=1", "cluster.masters=0",
                         "cluster.flavours={w: {vcpus: 3, memory: 16 GB}}",
                         "workload.job=[{profile: kmean, input: 2 GiB, reduce_vcpus: 1, count: 6}]"};
  EXPECT_NEAR(compute_mean_makespan(jobs, {"fair.preemption=30 s"}) / compute_mean_makespan(jobs, {}), 1,
              0.05);
}

}  // namespace
}  // namespace pherosweep
