#include "aco/aco_search.hpp"

#include <gtest/gtest.h>

#include "support/aco/assignment_problems.hpp"
#include "support/aco/instruction_sets.hpp"
#include "support/aco/optimality_gap.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

TEST(AcoSearch, IsDeterministicAcrossThreadCountsAndInstructionSets) {
  const AssignmentProblem problem = make_random_problem(3, 500, 20);
  AcoOptions options = read_aco_options({});
  options.alpha = 1.5F;
  options.ant_count = 21;
  const AcoResult expected = run_aco(problem, options, RandomKey(1), 1);
  EXPECT_EQ(expected.choice_count, std::int64_t{500} * 21 * options.colony_count * options.iteration_count);
  for_each_instruction_set([&] {
    for (const int thread_count : {1, 2, 3}) {
      EXPECT_EQ(run_aco(problem, options, RandomKey(1), thread_count).best_tour.choices,
                expected.best_tour.choices);
    }
  });
  EXPECT_NE(run_aco(problem, options, RandomKey(2), 1).best_tour.choices, expected.best_tour.choices);
}

TEST(AcoSearch, FindsTheOptimumOfSmallProblems) {
  AcoOptions options = read_aco_options({});
  options.beta = 1;
  options.iteration_count = 40;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const AssignmentProblem problem = make_random_problem(seed, 7, 4);
    std::vector<float> bin_capacities = problem.bin_capacities;
    EXPECT_EQ(run_aco(problem, options, RandomKey(seed), 1).best_tour.cost.primary,
              find_min_cost_exhaustively(problem, bin_capacities).primary)
        << "seed " << seed;
  }
}

TEST(AcoSearch, ConvergesWithoutTheHeuristicAndExchangesTheBestTour) {
  AcoOptions options = read_aco_options({});
  options.beta = 0;
  options.iteration_count = 40;
  const AssignmentProblem problem = make_random_problem(5, 200, 20);
  const std::vector<IterationRecord> history = run_aco(problem, options, RandomKey(1), 1).history;
  EXPECT_LT(history.back().mean, 0.8 * history.front().mean);
  for (const IterationRecord& earlier_record : history) {
    for (const IterationRecord& later_record : history) {
      if (later_record.iteration / options.exchange_interval <=
          earlier_record.iteration / options.exchange_interval)
        continue;
      ASSERT_LE(later_record.best, earlier_record.best);
    }
  }
  options.alpha = 0;
  EXPECT_GT(run_aco(problem, options, RandomKey(1), 1).history.back().mean, 0.95 * history.front().mean);
}

TEST(AcoSearch, PlansTheDefaultJobWithinHalfAPercentOfItsBlocksOfTheOptimum) {
  for (const char* split_assignment : {"split.blocks=1", "split.blocks=3", "split.blocks=8"}) {
    const AcoOptimalityGap gap(make_scenario({"scheduler=idlaco", "workload.reducers=0", split_assignment}),
                               RandomKey(1));
    EXPECT_GE(gap.aco_cost, gap.optimal_cost);
    EXPECT_LE(gap.aco_cost, gap.optimal_cost + 8192 / 200);
  }
}

}  // namespace
}  // namespace pherosweep
