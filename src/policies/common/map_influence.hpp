#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include "core/units.hpp"

namespace pherosweep {

/// Equations 3.5 and 4.3 of the thesis: a VM's shortest map latency divided by the sum of its map latencies.
///
/// That ratio is 1 after one map and near 1/z after z maps, whatever the VM's speed. We therefore compute it
/// over each VM's last 8 maps. Until a VM has finished 8, its value is 1/8, as for equal latencies.
class MapInfluence {
 public:
  void record_latency(Seconds latency) { latencies_[map_count_++ % window_size] = latency.value; }

  double get_value() const {
    const double total = std::accumulate(latencies_.begin(), latencies_.end(), 0.0);
    if (map_count_ < window_size || total == 0) return 1.0 / window_size;
    return *std::ranges::min_element(latencies_) / total;
  }

 private:
  static constexpr std::size_t window_size = 8;
  std::size_t map_count_ = 0;
  std::array<double, window_size> latencies_{};
};

}  // namespace pherosweep
