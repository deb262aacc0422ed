#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "policies/ordered_scheduler.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

/// Schedules as OrderedScheduler does, and calls `inspect` every 0.25 s.
class InspectingScheduler : public OrderedScheduler {
 public:
  using Inspect = std::function<void(const View&)>;
  InspectingScheduler(const View& view, Inspect inspect)
      : OrderedScheduler(view), inspect_(std::move(inspect)) {
    review_by({});
  }

 private:
  Orders review() override {
    if (!view().active_jobs.empty() && view().active_jobs.front() != nullptr) inspect_(view());
    review_by(view().now + Seconds{0.25});
    return {};
  }

  Inspect inspect_;
};

RunResult inspect_run(Scenario scenario, std::uint64_t seed, const InspectingScheduler::Inspect& inspect) {
  scenario.make_scheduler = [&](const View& view, PolicyServices&) {
    return std::make_unique<InspectingScheduler>(view, inspect);
  };
  return simulate(scenario, RandomKey(seed));
}

TEST(View, ShowsANodeFailureOnlyAfterTheNodeTimeout) {
  const Scenario scenario =
      make_scenario({"cluster.racks=1", "cluster.hosts_per_rack=4", "cluster.vms=4", "cluster.masters=0",
                     "cluster.vm_mix=small", "workload.input=8 GiB", "faults.lost_nodes=1",
                     "faults.first_loss=5.1 s", "faults.node_timeout=40 s"});
  Seconds last_time;
  inspect_run(scenario, 1, [&](const View& view) {
    const std::int64_t lost_count = (last_time = view.now).value > 45.1 ? 1 : 0;
    ASSERT_EQ(view.lost_vm_count, lost_count);
    ASSERT_EQ(std::ranges::count(view.lost_vms, 1), lost_count);
    ASSERT_EQ(view.capacity.vcpus, 8 - 2 * lost_count);
    ASSERT_EQ(view.headroom + view.job(JobId{0}).usage, view.capacity);
  });
  EXPECT_GT(last_time.value, 46);
}

TEST(View, ShowsProgressAsOfTheLatestThreeSecondReport) {
  // The map launches at 1 s and reads for 20 s.
  double highest_progress = 0;
  inspect_run(make_scenario(single_vm_cluster, {"workload.job=[{map_speed: 5 MB/s}]"}), 1,
              [&](const View& view) {
                for (const RunningAttempt& task : view.get_running_attempts(JobId{0}, TaskKind::map)) {
                  const double reported_runtime = 3 * std::floor(std::max(0.0, view.now.value - 1) / 3);
                  ASSERT_EQ(task.report_time.value, 1 + reported_runtime);
                  ASSERT_NEAR(task.progress, reported_runtime / 20, 1e-7);
                  highest_progress = task.progress;
                }
              });
  EXPECT_NEAR(highest_progress, 0.9, 1e-7);
}

TEST(View, HeadroomExcludesFragmentsSoThatEarlyReducersNeverStarveAMap) {
  // Each VM holds four containers and a fragment of 3 GiB, so half of the cluster is 8 containers, not 9.
  const Scenario scenario =
      make_scenario({"cluster.racks=1", "cluster.hosts_per_rack=4", "cluster.vms=4", "cluster.masters=0",
                     "cluster.host_types={host: {frequency: 2.4 GHz, cores: 4, memory: 28 GB}}",
                     "cluster.flavours={worker: {vcpus: 4, memory: 23 GB}}", "yarn.count_vcpus=false",
                     "scheduler=capacity", "workload.skew=0.3",
                     "workload.job=[{input: 10 GiB, reducers: 20, map_memory: 5 GB, reduce_memory: 5 GB}]"});
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    std::int64_t max_reducers_during_maps = 0;
    const RunResult result = inspect_run(scenario, seed, [&](const View& view) {
      const Job& job = view.job(JobId{0});
      if (job.waiting_maps.count() + static_cast<std::size_t>(job.running_counts.map) >= 8 &&
          job.waiting_maps.count() > 0)
        max_reducers_during_maps = std::max(max_reducers_during_maps, job.running_counts.reduce);
    });
    EXPECT_EQ(max_reducers_during_maps, 8);
    EXPECT_LT(result.metrics.makespan, 150);
  }
}

TEST(ProfileError, IsLogNormalAndIndependentForEachQuantity) {
  constexpr double seed_count = 400;
  const Scenario scenario = make_scenario(single_vm_cluster, {"workload.profile_error=30%"});
  double sum_of_squares = 0;
  double sum_of_products = 0;
  for (std::uint64_t seed = 0; seed < static_cast<std::uint64_t>(seed_count); ++seed) {
    JobSpec visible_spec;
    inspect_run(scenario, seed, [&](const View& view) { visible_spec = *view.job(JobId{0}).spec; });
    ASSERT_EQ(visible_spec.input_bytes.value, 100'000'000);
    // A log-normal factor with a mean of 1 has a logarithm with a mean of -0.3^2 / 2.
    const double time_error = std::log(20e6 / visible_spec.map.speed.value) + 0.045;
    sum_of_squares += time_error * time_error;
    sum_of_products += time_error * (std::log(visible_spec.shuffle_bytes.to_double() / 10e6) + 0.045);
  }
  EXPECT_NEAR(std::sqrt(sum_of_squares / seed_count), 0.3, 0.035);
  EXPECT_NEAR(sum_of_products / seed_count / 0.09, 0, 0.16);
}

TEST(ProfileError, AffectsOnlyPoliciesThatReadProfiles) {
  const auto simulate_metric_bits = [](const char* scheduler, const char* error) {
    const Scenario scenario =
        make_scenario({"workload.job=[{input: 16 GiB, map_startup: 1 s, reduce_startup: 2 s}]",
                       "workload.deadline_factor=1.2", "split.blocks=2", scheduler, error});
    return get_metric_bits(simulate(scenario, RandomKey(1)).metrics, get_round_columns());
  };
  EXPECT_EQ(simulate_metric_bits("scheduler=fair", "workload.profile_error=0"),
            simulate_metric_bits("scheduler=fair", "workload.profile_error=1"));
  EXPECT_NE(simulate_metric_bits("scheduler=forager", "workload.profile_error=0"),
            simulate_metric_bits("scheduler=forager", "workload.profile_error=1"));
}

}  // namespace
}  // namespace pherosweep
