#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "model/ids.hpp"

namespace pherosweep {

/// Samples workers with probability proportional to their weights, which must be positive.
class RouletteWheel {
 public:
  RouletteWheel() = default;
  explicit RouletteWheel(IdVector<VmId, double> weights)
      : weights_(std::move(weights)), cumulative_weights_(weights_.size()) {
    std::partial_sum(weights_.begin(), weights_.end(), cumulative_weights_.begin());
  }

  const IdVector<VmId, double>& get_weights() const { return weights_; }

  /// Fills `replicas` with `writer`, if given, and then with sampled workers of which no two satisfy
  /// `are_conflicting`. Enough such workers must exist.
  template <class ConflictPredicate>
  void sample_replicas(std::optional<VmId> writer, RandomStream& random, std::span<VmId> replicas,
                       ConflictPredicate are_conflicting) const {
    auto next = replicas.begin();
    if (writer) *next++ = *writer;
    const auto is_allowed = [&](VmId vm) {
      return std::none_of(replicas.begin(), next,
                          [&](VmId other_vm) { return are_conflicting(vm, other_vm); });
    };
    for (; next != replicas.end(); ++next) *next = sample_allowed_vm(random, is_allowed);
  }

 private:
  static VmId sample_cumulative(const std::vector<double>& cumulative_weights, RandomStream& random) {
    return VmId{static_cast<std::size_t>(
        std::ranges::upper_bound(cumulative_weights, random.uniform_real() * cumulative_weights.back()) -
        cumulative_weights.begin())};
  }

  template <class Predicate>
  VmId sample_allowed_vm(RandomStream& random, Predicate is_allowed) const {
    constexpr int max_rejection_samples = 8;
    for (int attempt = 0; attempt < max_rejection_samples; ++attempt) {
      if (const VmId vm = sample_cumulative(cumulative_weights_, random); is_allowed(vm)) return vm;
    }
    // Most of the weight is excluded, so it is faster to sample from the allowed VMs only.
    std::vector<double> allowed_cumulative_weights;
    double sum = 0;
    for (const VmId vm : weights_.get_ids())
      allowed_cumulative_weights.push_back(sum += is_allowed(vm) ? weights_[vm] : 0);
    return sample_cumulative(allowed_cumulative_weights, random);
  }

  IdVector<VmId, double> weights_;
  std::vector<double> cumulative_weights_;
};

}  // namespace pherosweep
