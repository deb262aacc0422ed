#pragma once

#include "core/settings.hpp"
#include "model/cluster/cluster.hpp"

namespace pherosweep {

/// The cluster on which a history was recorded. It is separate from the simulated cluster, so that changing
/// the simulated cluster never changes a job's profile.
struct RecordedCluster {
  std::size_t node_count = 0;  ///< 0 means the number of nodes that the trace names
  double vcpus = 0;
  double frequency = reference_frequency;  ///< in Hz
  Rate disk_bandwidth;
  Rate nic_bandwidth;
  Seconds task_overhead;
  Seconds overhead_cpu;
  double startup_threads = 1;

  double get_speed_factor() const { return frequency / reference_frequency; }
  auto operator<=>(const RecordedCluster&) const = default;
};

const Parameters& get_recorded_cluster_parameters();
RecordedCluster read_recorded_cluster(const Settings& settings);

}  // namespace pherosweep
