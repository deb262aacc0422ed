#pragma once

#include <boost/dynamic_bitset.hpp>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/cluster/cluster.hpp"

namespace pherosweep {

/// The workers' regular heartbeats, spread evenly over the period in a random order. A heartbeat is reported
/// only if its VM can fit a requested container or resume a paused task, so the others cost no time.
class HeartbeatSchedule {
 public:
  HeartbeatSchedule(const Cluster& cluster, Seconds period, RandomKey key);

  /// Called when a job starts (`delta` is 1) or stops (-1) requesting containers of size `container`.
  void change_demand(Resources container, int delta);
  void set_free_resources(VmId vm, Resources free_resources);
  /// Sets whether `vm` has the free vCPUs to resume one of its paused tasks.
  void set_can_resume(VmId vm, bool can_resume);
  /// Suppresses all further heartbeats of `vm`.
  void stop_vm(VmId vm);
  /// Returns whether `vm` can fit a requested container or resume a paused task.
  bool can_serve(VmId vm) const;

  Seconds get_next_time(Seconds now) {
    if (is_stale_) find_next_heartbeat(now);
    return next_time_;
  }
  /// Consumes the heartbeat at get_next_time(), and returns its VM.
  VmId pop();
  /// Omits the heartbeats before `time`.
  void skip_until(Seconds time);

 private:
  struct ContainerRequest {
    Resources container;
    int job_count;
    boost::dynamic_bitset<> fitting_vms;  ///< by ring index
  };

  /// Returns the number of the first unused heartbeat that is not before `time`.
  std::uint64_t find_first_heartbeat(Seconds time) const;
  void find_next_heartbeat(Seconds now);
  /// Heartbeats of all workers are numbered in one sequence, from 0 at time 0.
  Seconds get_heartbeat_time(std::uint64_t heartbeat_index) const;

  Seconds period_;
  std::vector<VmId> ring_;
  IdVector<VmId, std::size_t> ring_index_by_vm_;
  std::vector<Resources> free_resources_;  ///< by ring index
  std::vector<ContainerRequest> requests_;
  boost::dynamic_bitset<> resumable_vms_;  ///< by ring index; empty until a task pauses
  VmMask stopped_vms_;
  std::uint64_t first_unused_heartbeat_ = 0;
  std::uint64_t next_heartbeat_ = 0;
  Seconds next_time_ = infinite_time;
  bool is_stale_ = false;
};

}  // namespace pherosweep
