#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <string>
#include <tuple>

#include "core/quantity_format.hpp"
#include "core/units.hpp"

namespace pherosweep {

/// The vCPUs and memory of a host, a VM or a container. There is no operator< or operator<=, because a
/// lexicographic comparison looks like a capacity check: use can_fit(), or ResourcesOrder to sort.
struct Resources {
  std::int64_t vcpus = 0;
  Bytes memory;

  bool operator==(const Resources&) const = default;
  Resources operator+(Resources rhs) const { return {vcpus + rhs.vcpus, memory + rhs.memory}; }
  Resources operator-(Resources rhs) const { return {vcpus - rhs.vcpus, memory - rhs.memory}; }
  Resources operator*(std::int64_t count) const { return {vcpus * count, memory * count}; }
  /// Deleted, because the factor would be truncated to an integer.
  Resources operator*(std::floating_point auto factor) const = delete;
  Resources& operator+=(Resources rhs) { return *this = *this + rhs; }
  Resources& operator-=(Resources rhs) { return *this = *this - rhs; }

  bool can_fit(Resources request) const { return request.vcpus <= vcpus && request.memory <= memory; }
  /// Returns how many containers of size `request` fit. `request.memory` must not be 0.
  std::int64_t count_fitting(Resources request) const {
    const std::int64_t count_by_memory = memory.value / request.memory.value;
    return request.vcpus == 0 ? count_by_memory : std::min(vcpus / request.vcpus, count_by_memory);
  }

  std::string to_string() const {
    return std::to_string(vcpus) + " vCPU and " + format_quantity(memory.to_double(), Dimension::memory);
  }
};

/// Lexicographic order, by vCPUs and then by memory, for sorting and for map keys.
struct ResourcesOrder {
  constexpr bool operator()(const Resources& lhs, const Resources& rhs) const {
    return std::tie(lhs.vcpus, lhs.memory.value) < std::tie(rhs.vcpus, rhs.memory.value);
  }
};

}  // namespace pherosweep
