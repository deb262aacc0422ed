#pragma once

#include <vector>

#include "traces/profiling/recorded_cluster.hpp"
#include "traces/trace.hpp"

namespace pherosweep {

/// The resources that one recorded attempt received, assuming that its node was shared as in the model.
struct ResourceUsage {
  Seconds startup_demand;         ///< set by the caller: the assumed CPU time of the attempt's startup
  Seconds idle_until{};           ///< set by the caller: the time until which a reducer waits for maps
  Seconds startup_end{};          ///< the time at which the startup ended
  Seconds startup_cpu_time{};     ///< less than `startup_demand` if the attempt ended during startup
  Seconds processing_cpu_time{};  ///< CPU time after the startup
  double disk_bytes = 0;          ///< a map's fair share of its source disk's throughput while it was reading
};

/// Indexed by job, then by attempt.
using ResourceUsages = std::vector<std::vector<ResourceUsage>>;

/// Replays the attempts of each node, of all jobs and outcomes, and divides the node's vCPUs among them.
void compute_cpu_usage(const Trace& trace, const RecordedCluster& cluster, ResourceUsages& usages);
/// Divides each node's disk bandwidth among the maps that read from it. Call after compute_cpu_usage().
void compute_disk_usage(const Trace& trace, const RecordedCluster& cluster, ResourceUsages& usages);

}  // namespace pherosweep
