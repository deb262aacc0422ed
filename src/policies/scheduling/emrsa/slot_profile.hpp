#pragma once

#include <map>

#include "policies/common/slowdown_estimator.hpp"
#include "policies/scheduling/emrsa/energy_plan.hpp"

namespace pherosweep {

/// A job's pending tasks of one kind, and the cluster's slots for them.
struct SlottedStage {
  SlotProblem problem;
  std::vector<VmId> vms;  ///< the VM of each slot
};

/// Replaces the profiling runs that EMRSA relies on. Estimates a task's time and energy in each slot from the
/// job's profile, the hardware, and the slowdown of each VM's recent maps.
///
/// A task's energy is its share of its host's peak power above idle, times its compute time. A map shares its
/// disk with all other map slots on that disk. A reducer shares its NIC and disk with the reducers in the
/// earlier slots of its host.
class SlotProfile {
 public:
  explicit SlotProfile(const View& view) : view_(view), slowdown_(view.cluster.worker_count) {}

  void record_map(const MapReport& report);
  /// `reserved` is the part of each VM that `job` may not use, or empty for none. The slots are ordered
  /// round-robin over the hosts.
  SlottedStage make_stage(const Job& job, TaskKind kind, const IdVector<VmId, Resources>& reserved);

 private:
  /// The cluster's slots for one container size.
  struct SlotLayout {
    std::vector<std::pair<VmId, std::int64_t>> slots;  ///< (VM, index of the slot within that VM)
    IdVector<ResourceId, double> slots_on_disk;
  };
  /// A VM's slot count, speeds and energy for one kind of task of one job.
  struct VmThroughput {
    std::int64_t slot_count = 0;
    Rate compute_rate{};
    Rate disk_rate{};
    double joules_per_byte = 0;
  };

  const SlotLayout& get_layout(Resources container);
  VmThroughput estimate_throughput(const Job& job, TaskKind kind, VmId vm) const;
  static Rate compute_map_speed(const Job& job, const VmThroughput& throughput, double slots_on_disk);

  const View& view_;
  SlowdownEstimator slowdown_;
  std::map<Resources, SlotLayout, ResourcesOrder> layouts_;
};

}  // namespace pherosweep
