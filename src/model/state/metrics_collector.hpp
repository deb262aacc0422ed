#pragma once

#include <span>
#include <utility>
#include <vector>

#include "model/observer.hpp"
#include "model/scheduler.hpp"
#include "model/state/job_table.hpp"

namespace pherosweep {

/// Records the metrics of attempts that succeed: latencies, bytes written and fetched, and read locality.
class MetricsCollector {
 public:
  MetricsCollector(const View& view, JobTable& jobs, Metrics& metrics, Observer& observer)
      : view_(view),
        jobs_(jobs),
        metrics_(metrics),
        observer_(observer),
        scratch_replica_counts_(view.cluster.worker_count) {}

  // Call these only for the first success of a task.
  /// Returns the summary of `attempt` for the scheduler.
  MapReport record_map_success(const AttemptState& attempt);
  void record_reduce_success(const AttemptState& attempt);

  /// Returns the latencies, in seconds, of the maps recorded since the last call.
  std::vector<double> take_map_latencies() { return std::exchange(map_latencies_, {}); }

 private:
  void record_output(const AttemptState& attempt);
  MapReport record_map_reads(const AttemptState& attempt);
  /// Returns how many of a map's slices are remote to the VM that has the most of them. `replica_vms`
  /// concatenates the replicas of all slices.
  std::size_t count_min_remote_slices(std::size_t slice_count, std::span<const VmId> replica_vms);

  const View& view_;
  JobTable& jobs_;
  Metrics& metrics_;
  Observer& observer_;
  std::vector<double> map_latencies_;
  IdVector<VmId, std::uint32_t> scratch_replica_counts_;  ///< all zero between calls
};

}  // namespace pherosweep
