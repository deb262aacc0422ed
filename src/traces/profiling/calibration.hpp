#pragma once

#include "traces/profiling/recorded_cluster.hpp"
#include "traces/trace.hpp"

namespace pherosweep {

/// Cluster-wide constants measured from recorded jobs. Each is measured directly, not tuned to the jobs'
/// durations, and is nullopt if the jobs give too little data for it.
struct Calibration {
  std::optional<Seconds> launch_delay;
  std::optional<Seconds> task_overhead;
  std::optional<Seconds> overhead_cpu;
  std::optional<double> startup_threads;
  std::optional<Rate> disk_bandwidth;
};

/// Measures the constants on the jobs for which `is_used` is true; all jobs count as contention. `cluster`
/// supplies the vCPU count, and the values that cannot be measured.
Calibration calibrate(const Trace& trace, const std::vector<bool>& is_used, RecordedCluster cluster,
                      Seconds heartbeat_interval);

}  // namespace pherosweep
