#pragma once

#include <algorithm>
#include <boost/container/flat_map.hpp>

#include "model/cluster/cluster.hpp"
#include "model/simulation_config.hpp"

namespace pherosweep {

/// The contention-free estimate, from a job's profile, of its maps or of its reducers. A task launches and
/// computes; a reducer first fetches its input through one NIC.
struct Stage {
  double task_count = 0;
  double slot_count = 1;  ///< containers that fit on the workers at once
  Seconds task_time;      ///< duration of an average task in an average slot, from its grant

  /// Returns the total task time divided by the number of slots.
  Seconds get_load_time() const { return task_time * (task_count / slot_count); }
  /// Returns the stage's duration on an idle cluster: get_load_time(), but at least `task_time`.
  Seconds get_isolated_duration() const {
    return task_count == 0 ? Seconds{} : std::max(task_time, get_load_time());
  }
};

/// Returns the mean time from a grant to the start of its task.
inline Seconds get_mean_launch_delay(const SimulationConfig& config) {
  return config.heartbeat_interval * 0.5 + config.launch_delay;
}

class StageEstimator {
 public:
  StageEstimator(const Cluster& cluster, const SimulationConfig& config)
      : cluster_(cluster), config_(config) {}

  ByKind<Stage> estimate_stages(const JobSpec& job, std::size_t map_count);

 private:
  struct SlotCapacity {
    double count = 0;
    double total_speed_factor = 0;  ///< summed over the slots
  };

  Stage estimate_stage(const TaskProfile& profile, double task_count, Bytes bytes);

  const Cluster& cluster_;
  const SimulationConfig& config_;
  boost::container::flat_map<Resources, SlotCapacity, ResourcesOrder> slots_by_container_;
};

}  // namespace pherosweep
