#include "policies/scheduling/emrsa/slot_profile.hpp"

#include <algorithm>
#include <tuple>

namespace pherosweep {
namespace {

std::vector<Bytes> get_pending_task_sizes(const Job& job, TaskKind kind) {
  std::vector<Bytes> task_sizes;
  if (kind == TaskKind::reduce) {
    if (job.reducer_count > 0)
      task_sizes.assign(job.pending_reducers.size(), {job.spec->shuffle_bytes.value / job.reducer_count});
    return task_sizes;
  }
  for (const TaskId map :
       make_id_range<TaskId>(job.waiting_maps.count() > 0 ? job.input.get_split_count() : 0)) {
    if (job.waiting_maps.contains(map)) task_sizes.push_back(job.input.get_split_size(map));
  }
  std::ranges::sort(task_sizes, std::greater());
  return task_sizes;
}

/// A reducer fetches its input while spilling it to disk, and then reads the spill back as it reduces.
Rate compute_reducer_speed(Rate compute_rate, Rate disk_rate, Rate nic_rate) {
  return {1 / (1 / std::min(disk_rate, nic_rate).value + 1 / std::min(disk_rate, compute_rate).value)};
}

}  // namespace

void SlotProfile::record_map(const MapReport& report) {
  const Job& job = view_.job(report.job);
  const double slots_on_disk = get_layout(job.map_container).slots_on_disk[view_.cluster.vms[report.vm].disk];
  const Seconds expected_duration =
      report.bytes /
      compute_map_speed(job, estimate_throughput(job, TaskKind::map, report.vm), slots_on_disk);
  // Short maps are ignored, because their latency measures the overhead more than the slot's speed.
  const Seconds overhead = get_mean_launch_delay(view_.config) + job.spec->map.startup_time;
  if (expected_duration > overhead)
    slowdown_.record_slowdown(report.vm,
                              std::max(report.read_duration, report.latency - overhead) / expected_duration);
}

SlottedStage SlotProfile::make_stage(const Job& job, TaskKind kind,
                                     const IdVector<VmId, Resources>& reserved) {
  const Cluster& cluster = view_.cluster;
  SlottedStage result{{get_pending_task_sizes(job, kind),
                       {},
                       get_mean_launch_delay(view_.config) + job.spec->get_task_profile(kind).startup_time},
                      {}};
  if (result.problem.task_sizes.empty()) return result;
  const Resources container = job.get_container(kind);
  IdVector<VmId, VmThroughput> throughputs(cluster.worker_count);
  for (const VmId vm : cluster.get_workers()) {
    const Resources available = cluster.vms[vm].resources - (reserved.empty() ? Resources{} : reserved[vm]);
    if (view_.lost_vms[vm] != 0 || !available.can_fit(container)) continue;
    throughputs[vm] = estimate_throughput(job, kind, vm);
    throughputs[vm].slot_count =
        std::min(available.count_fitting(container), std::ssize(result.problem.task_sizes));
  }

  const SlotLayout& slot_layout = get_layout(container);
  IdVector<HostId, double> slots_on_host(cluster.hosts.size());
  IdVector<ResourceId, double> slots_on_disk(cluster.capacities.size());
  for (const auto& [id, slot_index] : slot_layout.slots) {
    const VmThroughput& throughput = throughputs[id];
    if (slot_index >= throughput.slot_count) continue;
    const Vm& vm = cluster.vms[id];
    const Rate speed =
        kind == TaskKind::map
            ? compute_map_speed(job, throughput, slot_layout.slots_on_disk[vm.disk]) *
                  (1 / slowdown_.get_slowdown(id))
            : compute_reducer_speed(
                  throughput.compute_rate, throughput.disk_rate * (1 / ++slots_on_disk[vm.disk]),
                  cluster.capacities[cluster.hosts[vm.host].nic.in] * (1 / ++slots_on_host[vm.host]));
    result.problem.slots.push_back({speed, throughput.joules_per_byte});
    result.vms.push_back(id);
  }
  return result;
}

const SlotProfile::SlotLayout& SlotProfile::get_layout(Resources container) {
  const auto [entry, is_new] = layouts_.try_emplace(container);
  SlotLayout& result = entry->second;
  if (!is_new) return result;
  const Cluster& cluster = view_.cluster;
  result.slots_on_disk.resize(cluster.capacities.size());
  std::vector<std::pair<std::int64_t, VmId>> by_vm_slot_index;
  for (const VmId vm : cluster.get_workers()) {
    const std::int64_t slot_count = cluster.vms[vm].resources.count_fitting(container);
    result.slots_on_disk[cluster.vms[vm].disk] += static_cast<double>(slot_count);
    for (std::int64_t slot_index = 0; slot_index < slot_count; ++slot_index)
      by_vm_slot_index.emplace_back(slot_index, vm);
  }
  std::ranges::sort(by_vm_slot_index);
  IdVector<HostId, int> slots_on_host(cluster.hosts.size());
  std::vector<std::tuple<int, VmId, std::int64_t>> by_host_slot_index;
  by_host_slot_index.reserve(by_vm_slot_index.size());
  for (const auto& [slot_index, vm] : by_vm_slot_index)
    by_host_slot_index.emplace_back(slots_on_host[cluster.vms[vm].host]++, vm, slot_index);
  std::ranges::sort(by_host_slot_index);
  for (const auto& [host_slot_index, vm, slot_index] : by_host_slot_index)
    result.slots.emplace_back(vm, slot_index);
  return result;
}

SlotProfile::VmThroughput SlotProfile::estimate_throughput(const Job& job, TaskKind kind, VmId vm) const {
  const Cluster& cluster = view_.cluster;
  const ResourceMonitor& monitor = *view_.monitor;
  const HostId host = cluster.vms[vm].host;
  const Rate full_speed = job.spec->get_task_profile(kind).speed * cluster.get_speed_factor(vm);
  const double watts =
      (cluster.get_power_curve(host).get_peak_power() - cluster.get_power_curve(host).get_idle_power()) *
      static_cast<double>(job.spec->get_task_profile(kind).container.vcpus) /
      static_cast<double>(cluster.hosts[host].core_count);
  const DiskSample disk_sample = monitor.get_disk_interference(vm, monitor.get_latest_period());
  return {.compute_rate = full_speed * (1 - monitor.get_cpu_interference(host)),
          .disk_rate = disk_sample.get_remaining_bandwidth(cluster.capacities[cluster.vms[vm].disk]),
          .joules_per_byte = watts / full_speed.value};
}

Rate SlotProfile::compute_map_speed(const Job& job, const VmThroughput& throughput, double slots_on_disk) {
  return std::min(throughput.compute_rate,
                  throughput.disk_rate * (1 / std::clamp(slots_on_disk, 1.0, job.stages.map.task_count)));
}

}  // namespace pherosweep
