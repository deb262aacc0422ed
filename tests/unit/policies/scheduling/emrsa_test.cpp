#include <gmock/gmock.h>

#include "policies/scheduling/emrsa/energy_plan.hpp"
#include "support/mean_makespan.hpp"
#include "support/policies/emrsa_cases.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

using testing::ElementsAre;

std::optional<EnergyPlan> plan_maps(const SlotProblem& maps, double deadline,
                                    SlotRating rating = SlotRating::minimum) {
  return make_energy_plan({maps, {}}, {deadline}, rating);
}

TEST(EnergyPlan, FillsTheLowestPowerSlotWithTheLongestAndThenTheShortestTasks) {
  // Slot 0 draws 40 W and slot 1 10 W.
  const SlotProblem maps{{{100}, {100}, {50}, {30}}, {{{20}, 2}, {{10}, 1}}, {}};
  EXPECT_THAT(plan_maps(maps, 28).value().slots.map, ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(plan_maps(maps, 19).value().slots.map, ElementsAre(1, 0, 1, 1));
  EXPECT_EQ(plan_maps(maps, 19).value().energy, 380);
  EXPECT_THAT(plan_maps(maps, 10).value().slots.map, ElementsAre(1, 0, 0, 0));
  EXPECT_FALSE(plan_maps(maps, 9.9));
}

TEST(EnergyPlan, RatesSlotsByMinimumOrMeanPower) {
  // The two tasks draw 9.1 W and 0.9 W in slot 0, and 25 W and 0.5 W in slot 1.
  const SlotProblem maps{{{1000}, {10}}, {{{10}, 1}, {{100}, 0.5}}, {10}};
  EXPECT_THAT(plan_maps(maps, 200, SlotRating::minimum).value().slots.map, ElementsAre(1, 1));
  EXPECT_THAT(plan_maps(maps, 200, SlotRating::mean).value().slots.map, ElementsAre(0, 0));
}

TEST(EnergyPlan, MeetsEveryFeasibleDeadlineAndNeverBeatsTheOptimum) {
  int infeasible_count = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    const SmallEmrsaInstance instance(seed);
    for (const SlotRating rating : {SlotRating::minimum, SlotRating::mean}) {
      const std::optional<EnergyPlan> plan = make_energy_plan(instance.problem, instance.deadline, rating);
      ASSERT_EQ(plan.has_value(), instance.min_energy.has_value()) << seed;
      infeasible_count += plan ? 0 : 1;
      if (!plan) continue;
      const auto [map_time, map_energy] = compute_stage_cost(instance.problem.map, plan->slots.map);
      const auto [reduce_time, reduce_energy] =
          compute_stage_cost(instance.problem.reduce, plan->slots.reduce);
      ASSERT_LE(map_time + reduce_time, instance.deadline) << seed;
      ASSERT_NEAR(plan->energy, map_energy + reduce_energy, 1e-6) << seed;
      ASSERT_GE(map_energy + reduce_energy, instance.min_energy) << seed;
    }
  }
  EXPECT_GT(infeasible_count, 0);
}

TEST(EmrsaScheduler, UsesAHighPowerHostOnlyAsMuchAsTheDeadlineRequires) {
  // A map uses 50 J on one host and 500 J on the other. The plan allows 6.5 s per map and 90% of the
  // deadline.
  const auto simulate_with_deadline = [](const std::string& scheduler, const char* deadline) {
    const char* host_types =
        "cluster.host_types={high_power: {frequency: 2.4 GHz, cores: 1, memory: 2 GB, power: [0, 100]}, "
        "low_power: {frequency: 2.4 GHz, cores: 1, memory: 2 GB, power: [0, 10]}}";
    return RecordingObserver(make_scenario(single_vm_cluster,
                                           {"cluster.hosts_per_rack=2", "cluster.vms=2", "hdfs.replication=2",
                                            host_types, "workload.job={input: 400 MB, shuffle_ratio: 0}",
                                            "scheduler=" + scheduler, deadline}),
                             1)
        .result;
  };
  EXPECT_NEAR(simulate_with_deadline("fair", "workload.deadline=100").metrics.energy, 2 * 50 + 2 * 500, 1e-6);
  for (const char* scheduler : {"emrsa1", "emrsa2"}) {
    const RunResult loose_result = simulate_with_deadline(scheduler, "workload.deadline=100");
    EXPECT_NEAR(loose_result.metrics.energy, 4 * 50, 1e-6);
    EXPECT_NEAR(loose_result.jobs.front().planned_finish, 4 * 6.5, 1e-9);
    const RunResult tight_result = simulate_with_deadline(scheduler, "workload.deadline=25");
    EXPECT_NEAR(tight_result.jobs.front().planned_finish, 3 * 6.5, 1e-9);
    EXPECT_GT(tight_result.metrics.energy, loose_result.metrics.energy);
    EXPECT_EQ(tight_result.metrics.deadline_misses + tight_result.metrics.deadlines_infeasible, 0);
    const Metrics infeasible_metrics = simulate_with_deadline(scheduler, "workload.deadline=10").metrics;
    EXPECT_EQ(infeasible_metrics.jobs, 1);
    EXPECT_EQ(infeasible_metrics.deadlines_infeasible, 1);
    EXPECT_EQ(infeasible_metrics.deadline_misses, 1);
  }
}

TEST(EmrsaScheduler, RetriesAFailedTaskImmediatelyForAnyDeadline) {
  for (const char* scheduler : {"scheduler=emrsa1", "scheduler=emrsa2"}) {
    for (const char* deadline : {"workload.deadline=10 min", "workload.deadline=7 d"}) {
      const Assignments job{scheduler, deadline, "workload.input=1 GiB"};
      EXPECT_LT(compute_mean_makespan(job, {"faults.task_failures=5%"}, 10),
                compute_mean_makespan(job, {}, 10) + 15);
    }
  }
}

}  // namespace
}  // namespace pherosweep
