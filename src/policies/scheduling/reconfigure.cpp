#include <algorithm>

#include "policies/common/map_lookup.hpp"
#include "policies/ordered_scheduler.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

const Parameter hot_plug_parameter({.name = "reconfigure.hot_plug",
                                    .dimension = Dimension::time,
                                    .fallback = "1 s",
                                    .minimum = "0",
                                    .maximum = "1 h",
                                    .help = "Time to move vCPUs from one VM to another."});

/// Concurrent dynamic reconfiguration (Surputheen and Abdullah, "Dynamic Resource Allocation Scheme for Map
/// Reduce Tool in Cloud Environment", V.A). The job with the fewest running tasks goes first. If it has no
/// node-local map for the offered VM, that VM's free vCPUs move to a replica VM of a map, provided that the
/// replica's host has the cores. Otherwise the map runs on the offered VM.
///
/// Departures:
/// - The container's memory moves with its vCPUs, since a VM that lacks one usually lacks both.
/// - The paper takes any map; we take the first for which resources can move.
/// - A replica VM that has free resources gets no more, and its maps are left for it.
class ReconfigureScheduler : public OrderedScheduler {
 public:
  explicit ReconfigureScheduler(const SchedulerInputs& inputs)
      : OrderedScheduler(inputs.view), hot_plug_delay_(inputs.settings.get_seconds(hot_plug_parameter)) {}

 private:
  double rank(const Job& job) const override {
    return static_cast<double>(job.running_counts.map + job.running_counts.reduce);
  }

  std::optional<Grant> grant_map(JobId id, VmId vm) override {
    const Job& job = view().job(id);
    const NearestMap nearest = nearest_map(job, vm, view().cluster);
    if (nearest.locality == Locality::node || job.input.hints(nearest.map).empty())
      return Grant{id, TaskKind::map, nearest.map};

    const auto has_free_resources = [&](VmId replica_vm) {
      return view().free_resources[replica_vm].can_fit(job.map_container) && should_wait_for(replica_vm);
    };
    const auto has_no_free_replica_vm = [&](TaskId map) {
      const std::span<const VmId> replica_vms = job.input.hints(map);
      return std::ranges::none_of(replica_vms, has_free_resources);
    };
    std::optional<VmId> target;
    const auto can_move = [&](TaskId map) {
      if (has_no_free_replica_vm(map)) target = choose_hot_plug_target(job, map, vm);
      return target.has_value();
    };
    const PendingMaps& maps = job.waiting_maps;
    if (const std::optional<TaskId> map = maps.find_any(can_move))
      return Grant{
          .job = id, .kind = TaskKind::map, .map = *map, .loan = VcpuLoan{target.value(), hot_plug_delay_}};
    const std::optional<TaskId> remote_map =
        find_rack_local_or_any(maps, view().cluster.vms[vm].rack, has_no_free_replica_vm);
    return remote_map ? std::optional(Grant{id, TaskKind::map, *remote_map}) : std::nullopt;
  }

  /// Returns the replica VM of `map` with the least utilized disk, among those that can receive resources
  /// from `source_vm`.
  std::optional<VmId> choose_hot_plug_target(const Job& job, TaskId map, VmId source_vm) const {
    const auto get_disk_utilization = [&](VmId vm) {
      const ResourceId disk = view().cluster.vms[vm].disk;
      return view().monitor->get_flow_load(disk) / view().cluster.capacities[disk];
    };
    std::optional<VmId> best_vm;
    for (const VmId replica_vm : job.input.hints(map)) {
      if (view().can_move_resources(job.map_container, source_vm, replica_vm) &&
          (!best_vm || get_disk_utilization(replica_vm) < get_disk_utilization(*best_vm)))
        best_vm = replica_vm;
    }
    return best_vm;
  }

  Seconds hot_plug_delay_;
};

SchedulerPolicy describe_policy() {
  return {{.name = "reconfigure",
           .help = "Moves a free vCPU to a VM that stores a map's data, if that VM's host has a free core.",
           .parameters = {&hot_plug_parameter}},
          make_scheduler<ReconfigureScheduler>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
