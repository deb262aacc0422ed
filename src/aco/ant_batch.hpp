#pragma once

#include <array>
#include <boost/random/taus88.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "aco/assignment_problem.hpp"
#include "core/random.hpp"

namespace pherosweep {

/// Ants construct tours in batches, one ant per SIMD lane. An ant's tour depends neither on the other ants
/// nor on the vector width.
inline constexpr std::size_t ant_batch_size = 16;

template <class Value>
struct alignas(sizeof(Value) * ant_batch_size) PerAnt : std::array<Value, ant_batch_size> {};

/// One taus88 generator per ant of a batch, stored as its three component engines so that draws vectorize.
struct AntBatchRng {
  /// Ant `lane` draws the same sequence as RandomStream(colony_key / (first_ant + lane)).
  AntBatchRng(RandomKey colony_key, std::size_t first_ant);

  PerAnt<boost::random::taus88::base1_type::base1_type> first_engines;
  PerAnt<boost::random::taus88::base1_type::base2_type> second_engines;
  PerAnt<boost::random::taus88::base2_type> third_engines;
};

/// The tours of one batch, and the scratch buffers for constructing them.
struct AntBatchTours {
  explicit AntBatchTours(const AssignmentProblem& problem);

  std::vector<PerAnt<std::uint16_t>> choices;  ///< indexed by item, as in Tour
  PerAnt<std::uint32_t> primary_costs{};
  PerAnt<std::uint32_t> secondary_costs{};
  std::vector<PerAnt<float>> remaining_capacities;
  std::vector<PerAnt<float>> cumulative_weights;
};

/// Constructs one tour per ant. Each item is assigned by exact roulette-wheel selection, in which a candidate
/// counts as its entry of `weights` times min(remaining capacity of its bin, `max_capacity_factor`).
void construct_tours(const AssignmentProblem& problem, std::span<const float> weights,
                     float max_capacity_factor, AntBatchRng& rng, AntBatchTours& tours);

struct EvaporationParameters {
  float retention;      ///< fraction of the pheromone that does not evaporate
  float min_pheromone;  ///< lower limit of the pheromone after evaporation
  float alpha;
};

/// Sets each weight to pheromone^alpha x heuristic, and then evaporates the pheromone.
void update_weights_and_evaporate(std::span<float> pheromones, std::span<const float> heuristics,
                                  EvaporationParameters parameters, std::span<float> weights);

}  // namespace pherosweep
