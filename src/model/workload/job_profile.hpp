#pragma once

#include <cstdint>
#include <vector>

#include "core/units.hpp"

namespace pherosweep {

/// The costs of a recorded job's tasks, with the recorded contention removed. Times are durations on one core
/// at the reference frequency; the profile has no timestamps.
struct JobProfile {
  /// The input of one recorded map.
  struct Block {
    Bytes bytes;  ///< at least 1
    Seconds startup_time;
    Seconds cpu_time;
    /// Bytes of disk bandwidth per byte read: above 1 with seeks, and 0 if the block was entirely in memory.
    double disk_cost = 1;
    std::vector<std::uint32_t> replica_nodes{};  ///< indices into Workload::RecordedNodes::names
  };
  struct Reducer {
    double shuffle_fraction;  ///< of the job's shuffle bytes
    Seconds startup_time;
    double cost_factor;  ///< cost per byte, relative to the job's mean
  };

  std::vector<Block> blocks;
  std::vector<Reducer> reducers;  ///< ignored unless their number equals JobSpec::reducer_count
};

}  // namespace pherosweep
