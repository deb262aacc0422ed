#pragma once

#include <vector>

#include "engine/flow_path.hpp"

namespace pherosweep {

struct FlowSpec {
  double start_time;
  double bytes;
  double max_rate;
  Path path;
};

struct CapacityChange {
  double time;
  ResourceId resource;
  double capacity;
};

/// Returns the max-min fair rate of each flow, computed by unoptimized progressive filling.
std::vector<double> compute_reference_rates(const std::vector<const FlowSpec*>& flows,
                                            std::vector<double> capacities);

/// Returns the end time of each flow, computed by solving the whole network at every event. `changes` must be
/// sorted by time.
std::vector<double> compute_reference_end_times(const std::vector<FlowSpec>& flows,
                                                std::vector<double> capacities,
                                                const std::vector<CapacityChange>& changes = {});

}  // namespace pherosweep
