#pragma once

#include <vector>

#include "model/hardware/transfer_manager.hpp"
#include "model/yarn/container_tracker.hpp"

namespace pherosweep {

/// The measurements of one round from which the derived metrics are computed.
struct RoundMeasurements {
  const std::vector<JobMetrics>& jobs;
  std::vector<double> map_latencies;
  TransferManager::UsageCounters usage;
  ResourceTime resource_time;
};

/// Returns `metrics`, which has the round's counters, with the derived metrics added.
Metrics summarize_round(Metrics metrics, const Cluster& cluster, RoundMeasurements measurements);

}  // namespace pherosweep
