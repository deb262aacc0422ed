#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "aco/assignment_problem.hpp"
#include "core/random.hpp"

namespace pherosweep {

inline AssignmentProblem make_random_problem(std::uint64_t seed, std::size_t item_count,
                                             std::size_t bin_count) {
  RandomStream random{RandomKey(seed)};
  AssignmentProblem problem;
  std::vector<std::uint32_t> bin_order(bin_count);
  std::ranges::iota(bin_order, 0);
  for (std::size_t bin = 0; bin < bin_count; ++bin) {
    problem.bin_capacities.push_back(
        static_cast<float>(random.uniform_index(2 * item_count / bin_count + 1)));
  }
  for (std::size_t index = 0; index < item_count; ++index) {
    random.shuffle(bin_order);
    std::vector<Candidate> candidates(random.uniform_index(std::min<std::size_t>(bin_count, 9) + 1));
    for (std::size_t candidate_index = 0; candidate_index < candidates.size(); ++candidate_index) {
      const auto cost = static_cast<std::uint16_t>(random.uniform_index(4));
      candidates[candidate_index] = {bin_order[candidate_index],
                                     {cost, static_cast<std::uint16_t>(random.uniform_index(3))},
                                     static_cast<float>(4 - cost)};
    }
    problem.add_item(candidates, {4, 4});
  }
  return problem;
}

/// Returns the minimum cost of assigning the items from `index` on. If `only_ant_tours` is set, an item may
/// stay unassigned only if none of its candidate bins has capacity left, as in an ant's tour.
inline TourCost find_min_cost_exhaustively(const AssignmentProblem& problem,
                                           std::vector<float>& bin_capacities, bool only_ant_tours = true,
                                           std::size_t index = 0) {
  if (index == problem.get_item_count()) return {};
  std::vector<TourCost> costs;
  for (const Candidate& candidate : problem.get_candidates(index)) {
    if (bin_capacities[candidate.bin] == 0) continue;
    --bin_capacities[candidate.bin];
    costs.emplace_back(find_min_cost_exhaustively(problem, bin_capacities, only_ant_tours, index + 1))
        .add(candidate.cost);
    ++bin_capacities[candidate.bin];
  }
  if (costs.empty() || !only_ant_tours)
    costs.emplace_back(find_min_cost_exhaustively(problem, bin_capacities, only_ant_tours, index + 1))
        .add(problem.unassigned_costs[index]);
  return *std::ranges::min_element(costs);
}

}  // namespace pherosweep
