#include "model/bounds/capacity_bounds.hpp"

#include <algorithm>
#include <numeric>

#include "core/bisection.hpp"

namespace pherosweep {
namespace {

/// The disks' unmatched supply and the cores' unmatched demand below one link of the network tree.
struct SubtreeFlow {
  Rate supply;
  Rate demand;

  /// Returns the flow matched within this subtree, and adds the remainder, up to `link_bandwidth`, to
  /// `parent`.
  Rate merge_into_parent(Rate link_bandwidth, SubtreeFlow& parent) const {
    const Rate local_flow = std::min(supply, demand);
    parent.supply += std::min(supply - local_flow, link_bandwidth);
    parent.demand += std::min(demand - local_flow, link_bandwidth);
    return local_flow;
  }
};

/// Returns floor(`dividend` / `divisor`) with a tolerance for rounding, or infinity if `divisor` is 0.
double floor_quotient(double dividend, double divisor) {
  constexpr double epsilon = 1e-9;
  return divisor > 0 ? std::floor(dividend / divisor + epsilon) : infinite_time.value;
}

Seconds get_min_core_time(const JobDemand& job) {
  return job.min_map_cpu_time * static_cast<double>(job.stages.map.thread_count);
}

}  // namespace

CapacityBounds::CapacityBounds(const Cluster& cluster)
    : cluster_(cluster),
      disk_workers_(cluster.select_one_worker_per(&Vm::disk)),
      disk_bandwidth_(cluster.capacities[cluster.vms.front().disk]) {
  IdVector<HostId, double> disk_count_by_host(cluster.hosts.size());
  for (const VmId vm : disk_workers_) ++disk_count_by_host[cluster.vms[vm].host];
  IdVector<RackId, double> speed_factor_by_rack(cluster.racks.size());
  for (const VmId vm : cluster.select_one_worker_per(&Vm::host)) {
    const HostId host = cluster.vms[vm].host;
    const HostCapacity& host_capacity = host_capacities_.emplace_back(
        HostCapacity{host, cluster.get_speed_factor(vm), static_cast<double>(cluster.hosts[host].core_count),
                     disk_count_by_host[host]});
    ++host_count_by_shape_[{host_capacity.speed_factor, host_capacity.core_count, host_capacity.disk_count}];
    total_speed_factor_ += host_capacity.speed_factor * host_capacity.core_count;
    host_level_.max_total_speed_factor =
        std::max(host_level_.max_total_speed_factor, host_capacity.speed_factor * host_capacity.core_count);
    speed_factor_by_rack[cluster.vms[vm].rack] += host_capacity.speed_factor * host_capacity.core_count;
  }
  std::ranges::stable_sort(host_capacities_, [](const HostCapacity& lhs, const HostCapacity& rhs) {
    return lhs.speed_factor > rhs.speed_factor;
  });
  const Vm& first_vm = cluster.vms.front();
  host_level_.count = host_capacities_.size();
  host_level_.link_bandwidth = cluster.capacities[cluster.hosts[first_vm.host].nic.in];
  rack_level_ = {cluster.select_one_worker_per(&Vm::rack).size(),
                 cluster.capacities[cluster.racks[first_vm.rack].uplink.in],
                 *std::ranges::max_element(speed_factor_by_rack)};
}

const CapacityBounds::SlotCapacity& CapacityBounds::get_slot_capacity(Resources container) {
  const auto [it, is_new] = slots_by_container_.try_emplace(container);
  SlotCapacity& slots = it->second;
  if (!is_new) return slots;
  IdVector<HostId, double> slot_count_by_host(cluster_.hosts.size());
  for (const VmId vm : cluster_.get_workers())
    slot_count_by_host[cluster_.vms[vm].host] +=
        static_cast<double>(cluster_.vms[vm].resources.count_fitting(container));
  double remaining_slot_count = std::accumulate(slot_count_by_host.begin(), slot_count_by_host.end(), 0.0);
  for (const HostCapacity& host_capacity : host_capacities_) {
    const auto spare_slot_count =
        static_cast<double>(cluster_.hosts[host_capacity.id].spare_resources.count_fitting(container));
    const double count =
        std::min(remaining_slot_count, slot_count_by_host[host_capacity.id] + spare_slot_count);
    if (count == 0) continue;
    if (slots.count_by_speed_factor.empty() ||
        slots.count_by_speed_factor.back().first != host_capacity.speed_factor)
      slots.count_by_speed_factor.emplace_back(host_capacity.speed_factor, 0);
    slots.count_by_speed_factor.back().second += count;
    slots.total_speed_factor += host_capacity.speed_factor * count;
    remaining_slot_count -= count;
  }
  return slots;
}

Seconds CapacityBounds::get_min_task_time(const TaskDemand& task) const {
  return std::max(task.cpu_time * (1 / host_capacities_.front().speed_factor),
                  task.read_bytes / disk_bandwidth_) +
         task.written_bytes / disk_bandwidth_;
}

Seconds CapacityBounds::get_min_slot_time(const StageDemand& stage, Resources container,
                                          Seconds launch_delay) {
  const double min_speed_factor = host_capacities_.back().speed_factor;
  return (stage.cpu_time + launch_delay * (min_speed_factor * static_cast<double>(stage.task_count))) *
         (1 / get_slot_capacity(container).total_speed_factor);
}

Seconds CapacityBounds::get_min_memory_time(const StageDemand& stage, Bytes memory_increment,
                                            Seconds launch_delay) {
  return stage.task_count == 0 ? Seconds{}
                               : get_min_slot_time(stage, {0, memory_increment}, launch_delay) *
                                     (stage.container.memory / memory_increment);
}

Seconds CapacityBounds::get_min_vcpu_time(const StageDemand& stage) {
  const Seconds core_time = stage.cpu_time * (static_cast<double>(stage.thread_count) / total_speed_factor_);
  return std::max(core_time,
                  get_min_slot_time(stage, {1, Bytes{1}}, {}) * static_cast<double>(stage.container.vcpus));
}

/// Returns the shortest time in which both the slots and the hosts can complete the whole tasks of `batch`.
/// Only a reducer must read from its own host's disks.
Seconds CapacityBounds::get_min_batch_time(TaskKind kind, const StageDemand& stage,
                                           const StageDemand::Batch& batch, Seconds launch_delay) {
  const TaskDemand& task = batch.task_demand;
  const SlotCapacity& fastest_slots = get_slot_capacity(stage.container);
  const auto is_feasible = [&](Seconds time) {
    double slot_task_limit = 0;
    for (const auto& [speed_factor, count] : fastest_slots.count_by_speed_factor) {
      const Seconds task_duration =
          launch_delay + std::max(task.cpu_time * (1 / speed_factor), task.read_bytes / disk_bandwidth_);
      slot_task_limit += count * floor_quotient(time.value, task_duration.value);
    }
    double host_task_limit = 0;
    const double busy_seconds = (time - launch_delay).value;
    const double local_read_bytes = kind == TaskKind::reduce ? task.read_bytes.to_double() : 0;
    for (const auto& [shape, count] : host_count_by_shape_) {
      const auto [speed_factor, core_count, disk_count] = shape;
      host_task_limit +=
          count *
          std::min(floor_quotient(busy_seconds * speed_factor * core_count,
                                  task.cpu_time.value * static_cast<double>(stage.thread_count)),
                   floor_quotient(busy_seconds * disk_count * disk_bandwidth_.value, local_read_bytes));
    }
    return std::min(slot_task_limit, host_task_limit) >= static_cast<double>(batch.task_count);
  };
  constexpr double precision = 1e-6;
  Seconds low = launch_delay + get_min_task_time({task.cpu_time, task.read_bytes, {}});
  Seconds high = low;
  while (!is_feasible(high)) high = (low = high) * 2;
  const auto is_converged = [](Seconds lower, Seconds upper) { return upper <= lower * (1 + precision); };
  return bisect<Seconds>({low, high}, is_feasible, is_converged).low + task.written_bytes / disk_bandwidth_;
}

Seconds CapacityBounds::get_min_stage_time(TaskKind kind, const StageDemand& stage, Seconds launch_delay) {
  Seconds time = std::max(get_min_slot_time(stage, stage.container, launch_delay),
                          launch_delay + get_min_vcpu_time(stage));
  for (const StageDemand::Batch& batch : stage.batches)
    time = std::max(time, get_min_batch_time(kind, stage, batch, launch_delay));
  return time;
}

Seconds CapacityBounds::get_min_input_time(const JobDemand& job, Bytes input) const {
  const Rate rate_per_core = input / get_min_core_time(job);
  IdVector<RackId, SubtreeFlow> racks(cluster_.racks.size());
  Rate flow;
  for (const HostCapacity& host_capacity : host_capacities_) {
    const SubtreeFlow host{disk_bandwidth_ * host_capacity.disk_count,
                           rate_per_core * (host_capacity.speed_factor * host_capacity.core_count)};
    flow += host.merge_into_parent(host_level_.link_bandwidth, racks[cluster_.hosts[host_capacity.id].rack]);
  }
  SubtreeFlow root;
  for (const SubtreeFlow& rack : racks) flow += rack.merge_into_parent(rack_level_.link_bandwidth, root);
  return input / (flow + std::min(root.supply, root.demand));
}

/// Solves time = delay + transfer_time x (1 - local_fraction), where local_fraction = time x production_rate
/// is the largest part of the map output that one host or rack can have produced.
Seconds CapacityBounds::get_min_fetch_time(const JobDemand& job, Bytes shuffle, Seconds delay) const {
  if (job.min_map_cpu_time.value == 0) return delay;
  Seconds time = delay;
  for (const TopologyLevel& level : {host_level_, rack_level_}) {
    const Seconds transfer_time =
        shuffle /
        (level.link_bandwidth * static_cast<double>(std::min(job.stages.reduce.task_count, level.count)));
    const double production_rate = level.max_total_speed_factor / get_min_core_time(job).value;
    time = std::max(time, (delay + transfer_time) * (1 / (1 + transfer_time.value * production_rate)));
  }
  return time;
}

}  // namespace pherosweep
