#pragma once

#include <span>
#include <vector>

#include "aco/aco_options.hpp"
#include "aco/ant_batch.hpp"

namespace pherosweep {

/// One colony: its pheromone, its ants' random streams, and its best tour.
class Colony {
 public:
  /// Buffers that are used only during an iteration. The colonies of one thread share an instance, so that it
  /// stays in the CPU cache.
  struct Scratch {
    explicit Scratch(const AssignmentProblem& problem);
    std::vector<float> weights;
    AntBatchTours tours;
    Tour best_tour;
  };

  /// `heuristics` has one value per candidate, already raised to beta.
  Colony(const AssignmentProblem& problem, const AcoOptions& options, std::span<const float> heuristics,
         RandomKey key);

  const Tour& get_best_tour() const { return best_tour_; }
  void update_best_tour(const Tour& tour) {
    if (tour.cost < best_tour_.cost) best_tour_ = tour;
  }

  /// Builds a tour for each ant, updates the pheromone, and returns the mean primary cost of those tours.
  double run_iteration(Scratch& scratch);

 private:
  void deposit_pheromone(const Tour& tour);

  const AssignmentProblem& problem_;
  const AcoOptions& options_;
  std::span<const float> heuristics_;
  std::vector<float> pheromone_;
  std::vector<AntBatchRng> batch_rngs_;
  Tour best_tour_;
};

}  // namespace pherosweep
