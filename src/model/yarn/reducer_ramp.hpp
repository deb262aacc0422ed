#pragma once

#include <cstdint>

#include "model/cluster/resources.hpp"

namespace pherosweep {

/// The inputs of an application master's decisions about reducers, which follow Hadoop's
/// RMContainerAllocator.
struct JobProgress {
  std::int64_t completed_map_count = 0;
  std::int64_t running_map_count = 0;
  std::int64_t pending_map_count = 0;
  std::int64_t running_reducer_count = 0;
  std::int64_t pending_reducer_count = 0;  ///< neither running nor completed, whether requested or not
  Resources map_container;
  Resources reduce_container;
  Resources headroom;  ///< the free resources that the scheduler would give to the job
};

/// Returns how many of its maps a job must complete before it requests reducers.
std::int64_t get_slowstart_threshold(std::int64_t map_count, double slowstart);

/// Returns how many of its pending reducers `job` requests.
std::int64_t count_reducers_to_request(const JobProgress& job, double slowstart);

/// Returns how many running reducers `job` kills after no map has had a container for `starvation_duration`.
std::int64_t count_reducers_to_preempt(const JobProgress& job, Seconds starvation_duration);

}  // namespace pherosweep
