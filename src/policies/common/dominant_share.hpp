#pragma once

#include <algorithm>

#include "model/cluster/resources.hpp"

namespace pherosweep {

/// Returns the larger of the memory fraction and the vCPU fraction that `usage` takes of `capacity`.
inline double compute_dominant_share(Resources usage, Resources capacity) {
  return std::max(usage.memory / capacity.memory,
                  static_cast<double>(usage.vcpus) / static_cast<double>(capacity.vcpus));
}

}  // namespace pherosweep
