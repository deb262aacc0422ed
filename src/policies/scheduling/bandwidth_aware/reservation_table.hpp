#pragma once

#include <algorithm>
#include <boost/container/flat_map.hpp>
#include <cstdint>

#include "model/attempt.hpp"
#include "model/cluster/cluster.hpp"

namespace pherosweep {

/// The reserved bandwidth of each disk and link, by time slot.
class ReservationTable {
 public:
  /// The half-open range of time slots [first, end).
  struct SlotRange {
    std::int64_t first;
    std::int64_t end;
  };

  explicit ReservationTable(const Cluster& cluster)
      : cluster_(cluster), rate_deltas_(cluster.capacities.size()) {}

  /// Returns the bandwidth that can still be reserved on all of `path` in every one of `slots`.
  Rate get_residual_bandwidth(const Path& path, SlotRange slots) const {
    Rate min_residual = infinite_rate;
    for (const ResourceId resource : path) {
      Rate reserved_rate;
      Rate peak;
      for (const auto& [slot, delta] : rate_deltas_[resource]) {
        if (slot >= slots.end) break;
        reserved_rate += delta;
        peak = slot <= slots.first ? reserved_rate : std::max(peak, reserved_rate);
      }
      min_residual = std::min(min_residual, cluster_.capacities[resource] * reservable_fraction - peak);
    }
    return min_residual;
  }

  /// `rate` must be an integer, so that sums are exact. Discards the slots before `current_slot`.
  void reserve(const Path& path, SlotRange slots, Rate rate, std::int64_t current_slot) {
    for (const ResourceId resource : path) {
      auto& deltas = rate_deltas_[resource];
      const auto expired_end = deltas.upper_bound(current_slot);
      Rate reserved_rate;
      for (auto it = deltas.begin(); it != expired_end; ++it) reserved_rate += it->second;
      deltas.erase(deltas.begin(), expired_end);
      deltas[current_slot] = reserved_rate;
      deltas[slots.first] += rate;
      deltas[slots.end] -= rate;
    }
  }

 private:
  const Cluster& cluster_;
  IdVector<ResourceId, boost::container::flat_map<std::int64_t, Rate>> rate_deltas_;
};

}  // namespace pherosweep
