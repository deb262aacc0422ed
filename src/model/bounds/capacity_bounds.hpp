#pragma once

#include <map>
#include <vector>

#include "model/bounds/job_demand.hpp"

namespace pherosweep {

/// Lower bounds on the time that given work takes on a cluster without interference, under any scheduler. A
/// scheduler that moves vCPUs may use the spare cores of any host that has a worker, but cannot increase the
/// total number of containers.
///
/// A speed factor is the CPU time of a reference core that a core delivers per second.
class CapacityBounds {
 public:
  explicit CapacityBounds(const Cluster& cluster);

  Rate get_disk_bandwidth() const { return disk_bandwidth_; }
  /// Returns one worker on each disk.
  const std::vector<VmId>& get_disk_workers() const { return disk_workers_; }

  /// Returns a bound on the time from the first grant to the end of the last task. Each task holds its
  /// container for `launch_delay` before it starts.
  Seconds get_min_stage_time(TaskKind kind, const StageDemand& stage, Seconds launch_delay);
  /// Returns the duration of `task` on the fastest core, excluding its launch delay.
  Seconds get_min_task_time(const TaskDemand& task) const;
  /// Returns the time for which `stage` needs all of the cluster's memory, allocated in multiples of
  /// `memory_increment`.
  Seconds get_min_memory_time(const StageDemand& stage, Bytes memory_increment, Seconds launch_delay);
  /// Returns the time for which `stage` needs all of the cluster's vCPUs.
  Seconds get_min_vcpu_time(const StageDemand& stage);

  /// Returns a bound on the time in which the maps read `input`, from the maximum flow from disks to cores
  /// over NICs and uplinks.
  Seconds get_min_input_time(const JobDemand& job, Bytes input) const;
  /// Returns a bound on the time from the maps' launch until the reducers, which start `delay` later, have
  /// fetched `shuffle`. All map output that a reducer's own host or rack cannot produce in that time crosses
  /// its NIC or uplink.
  Seconds get_min_fetch_time(const JobDemand& job, Bytes shuffle, Seconds delay) const;

 private:
  struct HostCapacity {
    HostId id;
    double speed_factor = 0;
    double core_count = 0;
    double disk_count = 0;
  };
  /// The slots that the cluster has for one container size.
  struct SlotCapacity {
    /// Pairs of a speed factor and a slot count, with the slots on the fastest hosts possible.
    std::vector<std::pair<double, double>> count_by_speed_factor;
    double total_speed_factor = 0;  ///< summed over those slots
  };
  /// One level of the network: the hosts or the racks.
  struct TopologyLevel {
    std::size_t count = 0;
    Rate link_bandwidth;
    double max_total_speed_factor = 0;  ///< summed over the cores of one host or rack
  };

  const SlotCapacity& get_slot_capacity(Resources container);
  /// Returns the time for which `stage` keeps all slots of size `container` busy. A launch delay counts as
  /// CPU time on the slowest host.
  Seconds get_min_slot_time(const StageDemand& stage, Resources container, Seconds launch_delay);
  Seconds get_min_batch_time(TaskKind kind, const StageDemand& stage, const StageDemand::Batch& batch,
                             Seconds launch_delay);

  const Cluster& cluster_;
  std::vector<VmId> disk_workers_;
  Rate disk_bandwidth_;
  std::vector<HostCapacity> host_capacities_;  ///< the hosts that have workers, the fastest first
  /// The number of those hosts for each speed factor, core count and disk count.
  std::map<std::tuple<double, double, double>, double> host_count_by_shape_;
  double total_speed_factor_ = 0;  ///< summed over all their cores
  TopologyLevel host_level_;
  TopologyLevel rack_level_;
  std::map<Resources, SlotCapacity, ResourcesOrder> slots_by_container_;
};

}  // namespace pherosweep
