#include "aco/colony.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

namespace pherosweep {
namespace {

/// Pheromone stays between this value and 1, as in the MAX-MIN ant system, so that every candidate keeps a
/// nonzero probability.
constexpr float min_pheromone = 0.001F;

/// Replaces `best_tour` by the best tour of the first `ant_count` ants if that costs less; the lowest ant
/// index wins a tie. Returns the total primary cost of those ants' tours.
double select_best_tour(const AntBatchTours& tours, std::size_t ant_count, Tour& best_tour) {
  double total_cost = 0;
  std::optional<std::size_t> best_ant;
  for (std::size_t ant = 0; ant < ant_count; ++ant) {
    const TourCost cost{tours.primary_costs[ant], tours.secondary_costs[ant]};
    total_cost += cost.primary;
    if (cost >= best_tour.cost) continue;
    best_tour.cost = cost;
    best_ant = ant;
  }
  if (best_ant) {
    std::ranges::transform(tours.choices, best_tour.choices.begin(),
                           [ant = *best_ant](const auto& choices) { return choices[ant]; });
  }
  return total_cost;
}

}  // namespace

Colony::Scratch::Scratch(const AssignmentProblem& problem)
    : weights(problem.candidates.size()), tours(problem) {
  best_tour.choices.resize(problem.get_item_count());
}

Colony::Colony(const AssignmentProblem& problem, const AcoOptions& options, std::span<const float> heuristics,
               RandomKey key)
    : problem_(problem), options_(options), heuristics_(heuristics), pheromone_(heuristics.size(), 1.0F) {
  for (std::size_t ant = 0; std::cmp_less(ant, options.ant_count); ant += ant_batch_size) {
    batch_rngs_.emplace_back(key, ant);
  }
}

double Colony::run_iteration(Scratch& scratch) {
  update_weights_and_evaporate(pheromone_, heuristics_,
                               {1 - options_.evaporation, min_pheromone, options_.alpha}, scratch.weights);
  const float max_capacity_factor = options_.beta == 0 ? 1 : std::numeric_limits<float>::max();
  scratch.best_tour.cost = Tour{}.cost;
  double total_cost = 0;
  for (std::size_t batch_index = 0; batch_index < batch_rngs_.size(); ++batch_index) {
    construct_tours(problem_, scratch.weights, max_capacity_factor, batch_rngs_[batch_index], scratch.tours);
    const std::size_t ant_count =
        std::min(ant_batch_size, static_cast<std::size_t>(options_.ant_count) - batch_index * ant_batch_size);
    total_cost += select_best_tour(scratch.tours, ant_count, scratch.best_tour);
  }
  update_best_tour(scratch.best_tour);
  deposit_pheromone(scratch.best_tour);
  deposit_pheromone(best_tour_);
  return total_cost / options_.ant_count;
}

void Colony::deposit_pheromone(const Tour& tour) {
  const float amount = options_.evaporation / 2;
  for (std::size_t item = 0; item < problem_.get_item_count(); ++item) {
    const std::size_t candidate_index = problem_.candidate_offsets[item] + tour.choices[item];
    if (candidate_index < problem_.candidate_offsets[item + 1]) pheromone_[candidate_index] += amount;
  }
}

}  // namespace pherosweep
