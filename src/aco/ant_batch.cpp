#include "aco/ant_batch.hpp"

#include <algorithm>
#include <bit>

#include "aco/portable_power.hpp"

// Highway compiles this file once for each instruction set. The targets with scalable vectors are disabled,
// because their vector types cannot be array elements.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aco/ant_batch.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pherosweep::HWY_NAMESPACE {
namespace {

namespace simd = hwy::HWY_NAMESPACE;

using FloatTag = simd::CappedTag<float, ant_batch_size>;
using Int32Tag = simd::RebindToSigned<FloatTag>;
constexpr std::size_t lane_count = simd::MaxLanes(FloatTag{});
constexpr std::size_t vector_count = ant_batch_size / lane_count;
constexpr std::size_t items_per_refill = 32;

using UniformBuffer = std::array<PerAnt<float>, items_per_refill>;
using FloatBatch = std::array<simd::Vec<FloatTag>, vector_count>;
using Int32Batch = std::array<simd::Vec<Int32Tag>, vector_count>;

/// Fills the first `row_count` rows of `uniforms` with random numbers in [0, 1).
void generate_uniforms(AntBatchRng& rng, UniformBuffer& uniforms, std::size_t row_count) {
  for (std::size_t row = 0; row < row_count; ++row) {
#pragma omp simd
    for (std::size_t ant = 0; ant < ant_batch_size; ++ant) {
      const std::uint32_t bits =
          rng.first_engines[ant]() ^ rng.second_engines[ant]() ^ rng.third_engines[ant]();
      uniforms[row][ant] = static_cast<float>(static_cast<std::int32_t>(bits >> 8)) * 0x1p-24F;
    }
  }
}

HWY_INLINE simd::Vec<Int32Tag> pack_cost(ChoiceCost cost) {
  return simd::Set(Int32Tag{}, std::bit_cast<std::int32_t>(cost));
}

/// Writes the prefix sums of one item's roulette weights to `cumulative_weights`. Returns each ant's total.
HWY_INLINE FloatBatch compute_cumulative_weights(std::span<const Candidate> candidates, const float* weights,
                                                 float max_capacity_factor,
                                                 const PerAnt<float>* remaining_capacities,
                                                 PerAnt<float>* cumulative_weights) {
  const FloatTag float_tag;
  FloatBatch totals;
  totals.fill(simd::Zero(float_tag));
  for (std::size_t candidate_index = 0; candidate_index < candidates.size(); ++candidate_index) {
    const float* bin_capacity = remaining_capacities[candidates[candidate_index].bin].data();
    const auto weight = simd::Set(float_tag, weights[candidate_index]);
#pragma GCC unroll 4
    for (std::size_t vector_index = 0; vector_index < vector_count; ++vector_index) {
      const auto capacity_factor = simd::Min(simd::Load(float_tag, bin_capacity + vector_index * lane_count),
                                             simd::Set(float_tag, max_capacity_factor));
      totals[vector_index] = simd::Add(totals[vector_index], simd::Mul(weight, capacity_factor));
      simd::Store(totals[vector_index], float_tag,
                  cumulative_weights[candidate_index].data() + vector_index * lane_count);
    }
  }
  return totals;
}

/// Selects for each ant the first candidate whose cumulative weight exceeds the ant's threshold, and
/// decrements the remaining capacity of that bin. `costs` is unchanged for an ant whose total weight is 0.
HWY_INLINE void select_candidates(std::span<const Candidate> candidates, FloatBatch thresholds,
                                  const PerAnt<float>* cumulative_weights,
                                  PerAnt<float>* remaining_capacities, Int32Batch& costs,
                                  PerAnt<std::uint16_t>& choices) {
  const FloatTag float_tag;
  const Int32Tag int32_tag;
  const simd::Rebind<std::uint16_t, FloatTag> uint16_tag;
  Int32Batch choice_indices;
  choice_indices.fill(simd::Set(int32_tag, static_cast<std::int32_t>(candidates.size())));
  Int32Batch previous_mask;
  previous_mask.fill(simd::Zero(int32_tag));
  for (std::size_t candidate_index = 0; candidate_index < candidates.size(); ++candidate_index) {
    float* bin_capacity = remaining_capacities[candidates[candidate_index].bin].data();
    const auto cost = pack_cost(candidates[candidate_index].cost);
#pragma GCC unroll 4
    for (std::size_t vector_index = 0; vector_index < vector_count; ++vector_index) {
      const auto is_above = simd::Gt(
          simd::Load(float_tag, cumulative_weights[candidate_index].data() + vector_index * lane_count),
          thresholds[vector_index]);
      const auto reached_mask = simd::BitCast(int32_tag, simd::VecFromMask(float_tag, is_above));
      const auto selected_mask = simd::Xor(reached_mask, previous_mask[vector_index]);
      const auto decrement = simd::And(simd::BitCast(float_tag, selected_mask), simd::Set(float_tag, 1));
      simd::Store(simd::Sub(simd::Load(float_tag, bin_capacity + vector_index * lane_count), decrement),
                  float_tag, bin_capacity + vector_index * lane_count);
      costs[vector_index] = simd::IfVecThenElse(selected_mask, cost, costs[vector_index]);
      choice_indices[vector_index] = simd::Add(choice_indices[vector_index], reached_mask);
      previous_mask[vector_index] = reached_mask;
    }
  }
#pragma GCC unroll 4
  for (std::size_t vector_index = 0; vector_index < vector_count; ++vector_index) {
    simd::Store(simd::DemoteTo(uint16_tag, choice_indices[vector_index]), uint16_tag,
                choices.data() + vector_index * lane_count);
  }
}

void construct_tours_simd(const AssignmentProblem& problem, const float* weights, float max_capacity_factor,
                          AntBatchRng& rng, AntBatchTours& tours) {
  static_assert(std::endian::native == std::endian::little,
                "pack_cost() puts the primary cost in the low half");
  const simd::RebindToUnsigned<FloatTag> uint32_tag;
  PerAnt<float>* remaining_capacities = tours.remaining_capacities.data();
  PerAnt<float>* cumulative_weights = tours.cumulative_weights.data();
  for (std::size_t bin = 0; bin < problem.bin_capacities.size(); ++bin)
    remaining_capacities[bin].fill(problem.bin_capacities[bin]);
  tours.primary_costs.fill(0);
  tours.secondary_costs.fill(0);

  UniformBuffer uniforms;
  const std::size_t item_count = problem.get_item_count();
  for (std::size_t index = 0; index < item_count; ++index) {
    if (index % items_per_refill == 0)
      generate_uniforms(rng, uniforms, std::min(items_per_refill, item_count - index));
    const std::span<const Candidate> candidates = problem.get_candidates(index);
    FloatBatch thresholds =
        compute_cumulative_weights(candidates, weights + problem.candidate_offsets[index],
                                   max_capacity_factor, remaining_capacities, cumulative_weights);
#pragma GCC unroll 4
    for (std::size_t vector_index = 0; vector_index < vector_count; ++vector_index) {
      const float* uniform = uniforms[index % items_per_refill].data() + vector_index * lane_count;
      thresholds[vector_index] = simd::Mul(thresholds[vector_index], simd::Load(FloatTag{}, uniform));
    }
    Int32Batch costs;
    costs.fill(pack_cost(problem.unassigned_costs[index]));
    select_candidates(candidates, thresholds, cumulative_weights, remaining_capacities, costs,
                      tours.choices[index]);
#pragma GCC unroll 4
    for (std::size_t vector_index = 0; vector_index < vector_count; ++vector_index) {
      const auto cost = simd::BitCast(uint32_tag, costs[vector_index]);
      std::uint32_t* primary_costs = tours.primary_costs.data() + vector_index * lane_count;
      std::uint32_t* secondary_costs = tours.secondary_costs.data() + vector_index * lane_count;
      const auto low_half = simd::And(cost, simd::Set(uint32_tag, 0xffff));
      simd::Store(simd::Add(simd::Load(uint32_tag, primary_costs), low_half), uint32_tag, primary_costs);
      simd::Store(simd::Add(simd::Load(uint32_tag, secondary_costs), simd::ShiftRight<16>(cost)), uint32_tag,
                  secondary_costs);
    }
  }
}

void update_weights_and_evaporate_simd(std::span<float> pheromones, const float* heuristics,
                                       EvaporationParameters parameters, float* weights) {
  const auto update_candidates = [&](auto apply_alpha) HWY_ATTR {
#pragma omp simd
    for (std::size_t index = 0; index < pheromones.size(); ++index) {
      const float pheromone = pheromones[index];
      const float evaporated_pheromone = pheromone * parameters.retention;
      weights[index] = apply_alpha(pheromone) * heuristics[index];
      pheromones[index] =
          evaporated_pheromone > parameters.min_pheromone ? evaporated_pheromone : parameters.min_pheromone;
    }
  };
  if (parameters.alpha == 1) {
    update_candidates([](float pheromone) { return pheromone; });
  } else {
    update_candidates([&](float pheromone) { return portable_power(pheromone, parameters.alpha); });
  }
}

}  // namespace
}  // namespace pherosweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pherosweep {

HWY_EXPORT(construct_tours_simd);
HWY_EXPORT(update_weights_and_evaporate_simd);

AntBatchRng::AntBatchRng(RandomKey colony_key, std::size_t first_ant) {
  for (std::size_t lane = 0; lane < ant_batch_size; ++lane) {
    const auto seed_words = (colony_key / (first_ant + lane)).make_seed_words();
    first_engines[lane].seed(seed_words[0]);
    second_engines[lane].seed(seed_words[1]);
    third_engines[lane].seed(seed_words[2]);
  }
}

AntBatchTours::AntBatchTours(const AssignmentProblem& problem)
    : choices(problem.get_item_count()), remaining_capacities(problem.bin_capacities.size()) {
  std::size_t max_candidate_count = 0;
  for (std::size_t index = 0; index < problem.get_item_count(); ++index) {
    max_candidate_count = std::max(max_candidate_count, problem.get_candidates(index).size());
  }
  cumulative_weights.resize(max_candidate_count);
}

void construct_tours(const AssignmentProblem& problem, std::span<const float> weights,
                     float max_capacity_factor, AntBatchRng& rng, AntBatchTours& tours) {
  HWY_DYNAMIC_DISPATCH(construct_tours_simd)(problem, weights.data(), max_capacity_factor, rng, tours);
}

void update_weights_and_evaporate(std::span<float> pheromones, std::span<const float> heuristics,
                                  EvaporationParameters parameters, std::span<float> weights) {
  HWY_DYNAMIC_DISPATCH(update_weights_and_evaporate_simd)(pheromones, heuristics.data(), parameters,
                                                          weights.data());
}

}  // namespace pherosweep
#endif
