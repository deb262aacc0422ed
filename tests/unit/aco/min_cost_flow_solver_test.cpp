#include "aco/min_cost_flow_solver.hpp"

#include <gtest/gtest.h>

#include "support/aco/assignment_problems.hpp"

namespace pherosweep {
namespace {

TEST(MinCostFlowSolver, MatchesExhaustiveSearchAndRespectsBinCapacities) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    AssignmentProblem problem = make_random_problem(seed, seed % 8, 1 + seed % 5);
    const Tour tour = solve_min_cost_flow(problem);
    ASSERT_EQ(tour.cost, find_min_cost_exhaustively(problem, problem.bin_capacities, false)) << seed;
    TourCost cost;
    for (std::size_t index = 0; index < problem.get_item_count(); ++index) {
      const auto candidates = problem.get_candidates(index);
      const std::size_t choice = tour.choices.at(index);
      cost.add(choice < candidates.size() ? candidates[choice].cost : problem.unassigned_costs[index]);
      ASSERT_TRUE(choice == candidates.size() || problem.bin_capacities[candidates[choice].bin]-- > 0);
    }
    ASSERT_EQ(cost, tour.cost);
  }
}

}  // namespace
}  // namespace pherosweep
