#include "model/cluster/weighted_mix.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace pherosweep {

std::vector<std::size_t> apportion(const std::vector<double>& weights, std::size_t total) {
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<std::size_t> counts;
  std::vector<double> remainders;
  for (const double weight : weights) {
    const double quota = weight * static_cast<double>(total) / sum;
    counts.push_back(static_cast<std::size_t>(quota));
    remainders.push_back(weight > 0 ? quota - std::floor(quota) : -1);
  }
  for (std::size_t assigned_count = std::reduce(counts.begin(), counts.end()); assigned_count < total;
       ++assigned_count) {
    const auto max_remainder = std::ranges::max_element(remainders);
    ++counts[static_cast<std::size_t>(max_remainder - remainders.begin())];
    *max_remainder = -1;
  }
  return counts;
}

std::vector<std::size_t> apportion_by_size(const std::vector<double>& weights,
                                           const std::vector<std::size_t>& sizes, std::size_t total) {
  // is_reachable[n]: some multiset of items with positive weights has a total size of exactly n.
  std::vector<bool> is_reachable(total + 1);
  is_reachable[0] = true;
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    for (std::size_t sum = sizes[index]; weights[index] > 0 && sum <= total; ++sum) {
      if (is_reachable[sum - sizes[index]]) is_reachable[sum] = true;
    }
  }
  std::size_t remaining = total;
  while (!is_reachable[remaining]) --remaining;

  // Each step adds the item with the highest Sainte-Lague quotient, among those that leave a reachable
  // remainder.
  std::vector<std::size_t> counts(sizes.size());
  while (remaining > 0) {
    std::size_t best_index = 0;
    double max_quotient = 0;
    for (std::size_t index = 0; index < sizes.size(); ++index) {
      const double quotient = weights[index] / (static_cast<double>(counts[index]) + 0.5);
      if (quotient <= max_quotient || sizes[index] > remaining || !is_reachable[remaining - sizes[index]])
        continue;
      max_quotient = quotient;
      best_index = index;
    }
    ++counts[best_index];
    remaining -= sizes[best_index];
  }
  return counts;
}

}  // namespace pherosweep
