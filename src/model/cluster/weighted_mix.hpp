#pragma once

#include <cstddef>
#include <vector>

namespace pherosweep {

/// Divides `total` in proportion to `weights`, by the largest remainder method. The lower index wins a tie.
std::vector<std::size_t> apportion(const std::vector<double>& weights, std::size_t total);

/// Returns a count for each item size in `sizes`, roughly proportional to `weights`, such that the total size
/// is `total`, or else the largest reachable value below `total`.
std::vector<std::size_t> apportion_by_size(const std::vector<double>& weights,
                                           const std::vector<std::size_t>& sizes, std::size_t total);

}  // namespace pherosweep
