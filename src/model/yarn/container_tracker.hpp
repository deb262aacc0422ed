#pragma once

#include <utility>

#include "model/state/job_table.hpp"
#include "model/view.hpp"
#include "model/yarn/heartbeat_schedule.hpp"

namespace pherosweep {

/// The integrals over time of the resources allocated to all containers.
struct ResourceTime {
  double vcpu_seconds = 0;
  double byte_seconds = 0;
};

/// Accounts for the resources allocated to containers. It keeps the free resources in the View and in the
/// HeartbeatSchedule up to date.
class ContainerTracker {
 public:
  ContainerTracker(View& view, JobTable& jobs, HeartbeatSchedule& heartbeats)
      : view_(view), jobs_(jobs), heartbeats_(heartbeats), requested_vcpus_(view.cluster.worker_count) {}

  /// Replaces the allocation of `attempt`. An empty `allocation` releases its container.
  void set_allocation(AttemptState& attempt, Resources allocation);
  void change_master_allocation(VmId vm, Resources delta);
  /// Call after the container requests of `job` have changed.
  void update_demand(JobState& job);
  void pause_attempt(AttemptId id);
  /// Removes `id` from its VM's paused list. No-op if it is not paused.
  void unpause_attempt(AttemptId id);
  /// Sets the free resources of `vm` to zero permanently, even when its containers are released.
  void mark_vm_lost(VmId vm);

  /// Returns the integrals since the last call. No container may be allocated.
  ResourceTime take_resource_time() { return std::exchange(resource_time_, {}); }

 private:
  void record_allocation_change(Resources delta);
  /// Without yarn.count_vcpus, counts the vCPUs requested by the containers on `vm` as allocated, up to the
  /// VM's own.
  void change_requested_vcpus(VmId vm, std::int64_t delta);
  void change_free_resources(VmId vm, Resources delta);
  void update_resumable(VmId vm);

  View& view_;
  JobTable& jobs_;
  HeartbeatSchedule& heartbeats_;
  IdVector<VmId, std::int64_t> requested_vcpus_;
  Resources total_allocation_;
  Seconds last_change_time_;
  ResourceTime resource_time_;
};

}  // namespace pherosweep
