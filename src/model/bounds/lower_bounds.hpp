#pragma once

#include <unordered_map>
#include <vector>

#include "model/bounds/capacity_bounds.hpp"
#include "model/cluster/interference.hpp"

namespace pherosweep {

/// Lower bounds, under any scheduler, on the latency of each job alone on the cluster and on the makespan of
/// a round. They depend on the jobs, the cluster and the disks' interference. The policies affect them only
/// in that a job counts only if all of its tasks have succeeded.
class LowerBounds {
 public:
  /// `interference` may be null.
  LowerBounds(const Cluster& cluster, const SimulationConfig& config, const InterferenceModel* interference);

  /// Call when `job` has just been submitted.
  void add_job(const JobState& job, HdfsSnapshot hdfs);
  /// Sets `latency_bound` in the `jobs` of the round that has just ended, and returns the bound on its
  /// makespan.
  Seconds finish_round(std::vector<JobMetrics>& jobs);

 private:
  struct JobBound {
    std::size_t task_count;
    Seconds latency;
    Bytes disk_bytes;
    Seconds memory_time;  ///< the time for which the job needs all of the cluster's memory
    Seconds vcpu_time;
  };

  /// Returns the earliest time at which all disks together can have transferred `bytes` since `start`.
  Seconds get_disk_completion_time(Seconds start, Bytes bytes);
  Rate get_available_disk_bandwidth(std::int64_t period);
  Seconds get_map_completion_time(const JobState& job, const JobDemand& demand, Seconds start);
  Seconds get_reduce_completion_time(const JobState& job, const JobDemand& demand, Seconds start);

  const Cluster& cluster_;
  const SimulationConfig& config_;
  const InterferenceModel* interference_;
  CapacityBounds capacity_bounds_;
  std::unordered_map<std::int64_t, Rate> disk_bandwidth_by_period_;
  std::vector<JobBound> job_bounds_;  ///< in order of submission
};

}  // namespace pherosweep
