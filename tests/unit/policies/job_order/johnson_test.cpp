#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "core/random.hpp"
#include "support/arena.hpp"

namespace pherosweep {
namespace {

double compute_two_stage_makespan(const std::vector<Job>& jobs, const std::vector<std::size_t>& order) {
  Seconds map_end_time;
  Seconds reduce_end_time;
  for (const std::size_t index : order) {
    map_end_time += jobs[index].stages.map.get_load_time();
    reduce_end_time = std::max(reduce_end_time, map_end_time) + jobs[index].stages.reduce.get_load_time();
  }
  return reduce_end_time.value;
}

TEST(JohnsonOrder, MinimizesTheTwoStageMakespan) {
  Arena arena(get_policy<Scheduler>("fair"));
  const auto johnson = arena.make_policy(get_policy<JobOrder>("johnson"));
  RandomStream random{RandomKey(1)};
  const auto draw_integer = [&](std::size_t low, std::size_t high) {
    return static_cast<double>(low + random.uniform_index(high - low + 1));
  };
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<Job> jobs(2 + random.uniform_index(5));
    for (Job& job : jobs)
      job.stages = {{draw_integer(1, 9), 4, {draw_integer(1, 3)}},
                    {draw_integer(0, 9), 2, {draw_integer(1, 3)}}};
    std::vector<std::size_t> order(jobs.size());
    std::ranges::iota(order, 0);
    double min_makespan = compute_two_stage_makespan(jobs, order);
    while (std::ranges::next_permutation(order).found)
      min_makespan = std::min(min_makespan, compute_two_stage_makespan(jobs, order));
    std::ranges::stable_sort(order, [&](std::size_t lhs, std::size_t rhs) {
      return johnson->get_priority(jobs[lhs]) < johnson->get_priority(jobs[rhs]);
    });
    ASSERT_EQ(compute_two_stage_makespan(jobs, order), min_makespan);
  }
}

TEST(JohnsonOrder, PutsAJobWithALongReduceStageFirstUnderEveryScheduler) {
  for (const SchedulerPolicy& policy : get_policies<Scheduler>()) {
    for (const auto& [order, expected_first_job] :
         {std::pair{"jobs.order=arrival", 0}, {"jobs.order=johnson", 1}}) {
      const RecordingObserver run(
          make_scenario(single_vm_cluster, {"scheduler=" + policy.info.name, order, "workload.reducers=own",
                                            "workload.job=[{reducers: 0}, {reducers: 1, shuffle_ratio: 3}]"}),
          1);
      EXPECT_EQ(run.attempts.front().job.value, expected_first_job) << policy.info.name << ", " << order;
    }
  }
}

}  // namespace
}  // namespace pherosweep
