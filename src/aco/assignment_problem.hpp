#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace pherosweep {

/// The cost of one choice. `secondary` only breaks ties between tours of equal `primary` cost.
struct ChoiceCost {
  std::uint16_t primary = 0;
  std::uint16_t secondary = 0;
  auto operator<=>(const ChoiceCost&) const = default;
};

struct TourCost {
  std::uint32_t primary = 0;
  std::uint32_t secondary = 0;
  auto operator<=>(const TourCost&) const = default;
  void add(ChoiceCost cost) {
    primary += cost.primary;
    secondary += cost.secondary;
  }
};

struct Candidate {
  std::uint32_t bin;
  ChoiceCost cost;
  float heuristic;  ///< positive; compared only among the candidates of one item
};

/// A set of items, each to be assigned to one of its candidate bins. Ants visit the items in index order.
struct AssignmentProblem {
  std::vector<float> bin_capacities;  ///< maximum item count of each bin; integer values
  std::vector<Candidate> candidates;
  /// The offset of each item in `candidates`, followed by the end offset.
  std::vector<std::uint32_t> candidate_offsets{0};
  std::vector<ChoiceCost> unassigned_costs;  ///< cost of each item if all of its bins are full

  /// `item_candidates` must have fewer than 65,536 elements, with distinct bins.
  void add_item(std::span<const Candidate> item_candidates, ChoiceCost unassigned_cost) {
    candidates.append_range(item_candidates);
    candidate_offsets.push_back(static_cast<std::uint32_t>(candidates.size()));
    unassigned_costs.push_back(unassigned_cost);
  }
  std::size_t get_item_count() const { return unassigned_costs.size(); }
  std::span<const Candidate> get_candidates(std::size_t item) const {
    return {candidates.data() + candidate_offsets[item], candidates.data() + candidate_offsets[item + 1]};
  }
};

struct Tour {
  /// For each item, the index of the chosen candidate, or the item's candidate count if it is unassigned.
  std::vector<std::uint16_t> choices;
  TourCost cost{UINT32_MAX, UINT32_MAX};
};

}  // namespace pherosweep
