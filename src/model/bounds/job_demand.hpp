#pragma once

#include <boost/container/static_vector.hpp>

#include "model/cluster/cluster.hpp"
#include "model/simulation_config.hpp"
#include "model/state/job_state.hpp"

namespace pherosweep {

/// The work of one task, or a lower bound on the work of each of several. CPU time is that of a core of the
/// reference frequency.
struct TaskDemand {
  Seconds cpu_time;
  Bytes read_bytes;     ///< read from disk while the task computes
  Bytes written_bytes;  ///< written to the local disk after computing
};

/// The work of all maps or of all reducers of a job.
struct StageDemand {
  struct Batch {
    std::size_t task_count;
    TaskDemand task_demand;
  };

  Resources container;
  std::int64_t thread_count = 1;
  std::size_t task_count = 0;
  Seconds cpu_time{};
  Bytes disk_bytes{};  ///< disk I/O that the tasks wait for, excluding the shuffle
  /// For each batch, at least `task_count` tasks of the stage each need at least `task_demand`.
  boost::container::static_vector<Batch, 3> batches{};
};

/// The work that a job needs under any scheduler and any grouping of blocks into splits. It includes the
/// job's skew but no stragglers, because a speculative attempt may avoid those.
struct JobDemand {
  ByKind<StageDemand> stages;
  Seconds min_map_cpu_time;  ///< the maps' CPU time if every byte were as cheap as the cheapest
  TaskDemand min_reducer_demand;
  Bytes shuffle_disk_bytes;     ///< fetched and spilled
  Bytes max_single_disk_bytes;  ///< the most input bytes whose only replica is on one disk

  Bytes get_total_disk_bytes() const {
    return stages.map.disk_bytes + shuffle_disk_bytes + stages.reduce.disk_bytes;
  }
};

/// The state of HDFS at a job's submission, as far as the job's demand depends on it.
struct HdfsSnapshot {
  std::size_t replica_count;
  bool has_active_copies;
};

/// Returns the demand of `job`, which has just been submitted.
JobDemand compute_job_demand(const JobState& job, const Cluster& cluster, const SimulationConfig& config,
                             HdfsSnapshot hdfs);

}  // namespace pherosweep
