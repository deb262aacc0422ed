#include "dispatch/load_balancer.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <deque>
#include <map>
#include <ranges>

#include "support/sweep/run_tracker_helpers.hpp"
#include "support/sweep/sweep_helpers.hpp"
#include "sweep/planning/run_queue.hpp"

namespace pherosweep {
namespace {

/// Simulates single-threaded worker ranks in steps of one millisecond. The master polls them every fourth
/// step.
class DispatchSimulator {
 public:
  using DurationFunction = std::function<int(std::size_t run)>;

  DispatchSimulator(const SweepFixture& fixture, std::size_t rank_count,
                    const DurationFunction& get_duration_ms, bool has_failures = false)
      : tracker(fixture.validated_sweep),
        has_failures_(has_failures),
        sweep_(fixture.validated_sweep),
        run_queue_(sweep_, tracker),
        load_balancer_(sweep_, run_queue_, std::vector<std::size_t>(rank_count, 1)),
        ranks_(rank_count) {
    for (; !run_queue_.is_complete() && step_count < 1'000'000; ++step_count) {
      if (step_count % 4 == 0) poll_ranks(get_duration_ms);
      for (Rank& rank : ranks_) {
        if (rank.queue.empty()) continue;
        ++busy_step_count;
        if (++rank.elapsed_ms < get_duration_ms(rank.queue.front())) continue;
        rank.completed_runs.push_back(rank.queue.front());
        rank.queue.pop_front();
        rank.elapsed_ms = 0;
      }
    }
  }

  RunTracker tracker;
  std::map<std::size_t, int> execution_count_by_run;
  int step_count = 0;
  int busy_step_count = 0;

 private:
  struct Rank {
    std::deque<std::size_t> queue;
    int elapsed_ms = 0;
    std::vector<std::size_t> completed_runs;
  };

  void poll_ranks(const DurationFunction& get_duration_ms) {
    for (std::size_t index = 0; index < ranks_.size(); ++index) {
      for (const std::size_t run : std::exchange(ranks_[index].completed_runs, {})) {
        EXPECT_EQ(load_balancer_.complete_run(index, sweep_.get_simulation_id(run)), run);
        ++execution_count_by_run[run];
        const bool has_failed = has_failures_ && sweep_.get_simulation_id(run) % 23 == 0;
        record_latency(tracker, run,
                       has_failed ? no_value : 100 + static_cast<double>(sweep_.get_simulation_id(run) % 20));
        run_queue_.on_run_finished(run, {get_duration_ms(run) / 1e3});
      }
    }
    const LoadBalancer::DispatchPlan plan = load_balancer_.assign_runs();
    for (const auto& [index, batch] : plan.batches) ranks_[index].queue.append_range(batch);
    for (const std::size_t index : plan.ranks_to_revoke) {
      std::deque<std::size_t>& queue = ranks_[index].queue;
      load_balancer_.requeue_runs(index, {queue.begin() + 1, queue.end()});
      queue.resize(1);
    }
  }

  bool has_failures_;
  const ValidatedSweep& sweep_;
  RunQueue run_queue_;
  LoadBalancer load_balancer_;
  std::vector<Rank> ranks_;
};

TEST(LoadBalancer, ExecutesEachRunOnceAndKeepsRanksBusyWhenEstimatesAreAHundredfoldWrong) {
  // All runs have the same estimated cost. The long runs are the even ones among the last 80, so that a
  // round-robin assignment would put them all on one rank.
  const SweepFixture fixture(
      "base: {workload.input: 1 GiB}\nsweep: {yarn.launch_delay: {from: 1, to: 2000, step: 1}}");
  const DispatchSimulator simulator(fixture, 2,
                                    [](std::size_t run) { return run >= 1920 && run % 2 == 0 ? 100 : 1; });
  EXPECT_EQ(simulator.execution_count_by_run.size(), 2000);
  EXPECT_THAT(simulator.execution_count_by_run, testing::Each(testing::Pair(testing::_, 1)));
  EXPECT_GT(simulator.busy_step_count, 0.97 * 2 * simulator.step_count);
}

TEST(LoadBalancer, GivesTheSameStatusesOnAnyRankCountUnderAStoppingRuleOrARace) {
  for (int seed = 0; seed < 20; ++seed) {
    const SweepFixture fixture(
        fmt::format("seed: {}\nrepeats: {}\nsweep: {{split.blocks: [1, 2, 3], aco.ants: [1, 2]}}", seed,
                    seed % 2 == 0 ? "{min: 3, max: 40, precision: 2.2%}" : "60\nrace: {margin: 2%}"));
    const auto get_statuses = [&](std::size_t rank_count) {
      const DispatchSimulator simulator(fixture, rank_count, [&](std::size_t run) {
        return 1 + static_cast<int>(fixture.validated_sweep.get_simulation_id(run) % 97);
      });
      EXPECT_THAT(simulator.execution_count_by_run, testing::Each(testing::Pair(testing::_, 1)));
      std::vector<RunStatus> statuses(fixture.sweep.get_row_count());
      for (std::size_t row = 0; row < statuses.size(); ++row)
        statuses[row] = simulator.tracker.get_row_status(row);
      return statuses;
    };
    const std::vector<RunStatus> expected = get_statuses(1);
    EXPECT_THAT(expected, testing::AllOf(testing::Contains(RunStatus::dropped),
                                         testing::Each(testing::Ne(RunStatus::pending))));
    for (const std::size_t rank_count : {2, 7, 200}) EXPECT_EQ(get_statuses(rank_count), expected) << seed;
  }
}

TEST(LoadBalancer, GivesTheSameStatusesOnAnyRankCountInARaceWithFailedRuns) {
  for (int seed = 0; seed < 20; ++seed) {
    const SweepFixture fixture(fmt::format(
        "seed: {}\nrepeats: 40\nrace: {{margin: 2%}}\nsweep: {{split.blocks: {{from: 1, to: 8}}}}", seed));
    const auto get_statuses = [&](std::size_t rank_count) {
      const DispatchSimulator simulator(
          fixture, rank_count,
          [&](std::size_t run) {
            return 1 + static_cast<int>(fixture.validated_sweep.get_simulation_id(run) % 97);
          },
          true);
      return std::views::iota(std::size_t{0}, fixture.sweep.get_row_count()) |
             std::views::transform([&](std::size_t row) { return simulator.tracker.get_row_status(row); }) |
             std::ranges::to<std::vector>();
    };
    const std::vector<RunStatus> expected = get_statuses(1);
    EXPECT_THAT(expected, testing::Each(testing::Ne(RunStatus::pending)));
    for (const std::size_t rank_count : {3, 100}) EXPECT_EQ(get_statuses(rank_count), expected) << seed;
  }
}

}  // namespace
}  // namespace pherosweep
