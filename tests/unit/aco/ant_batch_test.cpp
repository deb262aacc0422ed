#include "aco/ant_batch.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "core/random.hpp"
#include "support/aco/assignment_problems.hpp"
#include "support/aco/instruction_sets.hpp"

namespace pherosweep {
namespace {

/// Constructs one ant's tour with scalar code and Boost's taus88, as the reference for the SIMD code.
Tour construct_reference_tour(const AssignmentProblem& problem, const std::vector<float>& weights,
                              float max_capacity, RandomStream& random) {
  Tour tour{{}, {}};
  std::vector<float> bin_capacities = problem.bin_capacities;
  for (std::size_t index = 0; index < problem.get_item_count(); ++index) {
    const auto candidates = problem.get_candidates(index);
    std::vector<float> cumulative_weights;
    float total = 0;
    for (const Candidate& candidate : candidates) {
      cumulative_weights.push_back(total +=
                                   weights[problem.candidate_offsets[index] + cumulative_weights.size()] *
                                   std::min(bin_capacities[candidate.bin], max_capacity));
    }
    const float threshold = total * (static_cast<float>(random.next_uint32() >> 8) * 0x1p-24F);
    const auto choice = static_cast<std::uint16_t>(std::ranges::upper_bound(cumulative_weights, threshold) -
                                                   cumulative_weights.begin());
    tour.choices.push_back(choice);
    tour.cost.add(choice < candidates.size() ? candidates[choice].cost : problem.unassigned_costs[index]);
    if (choice < candidates.size()) --bin_capacities[candidates[choice].bin];
  }
  return tour;
}

void expect_reference_tours(const AssignmentProblem& problem, const std::vector<float>& weights,
                            float max_capacity) {
  const RandomKey key(7);
  AntBatchRng random(key, ant_batch_size);
  AntBatchTours tours(problem);
  construct_tours(problem, weights, max_capacity, random, tours);
  construct_tours(problem, weights, max_capacity, random, tours);
  for (std::size_t ant = 0; ant < ant_batch_size; ++ant) {
    RandomStream ant_random(key / (ant_batch_size + ant));
    construct_reference_tour(problem, weights, max_capacity, ant_random);
    const Tour expected = construct_reference_tour(problem, weights, max_capacity, ant_random);
    ASSERT_EQ((TourCost{tours.primary_costs[ant], tours.secondary_costs[ant]}), expected.cost);
    for (std::size_t item = 0; item < problem.get_item_count(); ++item) {
      ASSERT_EQ(tours.choices[item][ant], expected.choices[item]);
    }
  }
}

TEST(AcoAntBatch, MatchesTheScalarReferenceOnEveryInstructionSet) {
  for_each_instruction_set([] {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      const AssignmentProblem problem = make_random_problem(seed, 1 + 13 * seed, 1 + seed);
      std::vector<float> weights;
      weights.reserve(problem.candidates.size());
      for (const Candidate& candidate : problem.candidates) weights.push_back(candidate.heuristic / 3);
      expect_reference_tours(problem, weights, seed % 2 == 0 ? 1 : 1e9F);
    }
  });
}

TEST(AcoAntBatch, ChoosesInProportionToWeightTimesCapacity) {
  AssignmentProblem problem;
  problem.bin_capacities = {4, 1, 0, 2};
  problem.add_item(std::vector<Candidate>{{0, {}, 1}, {1, {}, 1}, {2, {}, 1}, {3, {}, 1}}, {});
  AntBatchRng random(RandomKey(1), 0);
  AntBatchTours tours(problem);
  std::vector<double> frequencies(5);
  constexpr int batch_count = 10000;
  for (int batch = 0; batch < batch_count; ++batch) {
    construct_tours(problem, std::vector<float>{0.25F, 3, 9, 3}, 1e9F, random, tours);
    for (const std::uint16_t choice : tours.choices[0])
      frequencies[choice] += 1.0 / (batch_count * ant_batch_size);
  }
  EXPECT_NEAR(frequencies[0], 0.1, 0.005);
  EXPECT_NEAR(frequencies[1], 0.3, 0.005);
  EXPECT_EQ(frequencies[2], 0);
  EXPECT_NEAR(frequencies[3], 0.6, 0.005);
  EXPECT_EQ(frequencies[4], 0);
}

}  // namespace
}  // namespace pherosweep
