#include "policies/common/vm_ranking.hpp"

#include <algorithm>
#include <numeric>

namespace pherosweep {

void VmRanking::record_map(const MapReport& report) {
  VmHistory& history = histories_[report.vm];
  history.influence.record_latency(report.latency);
  history.bytes += report.bytes.to_double();
  history.local_bytes += report.local_bytes.to_double();
  history.off_rack_bytes += report.off_rack_bytes.to_double();
  if (report.read_duration.value <= 0) return;
  const double frequency = cluster_.hosts[cluster_.vms[report.vm].host].frequency;
  bytes_per_cycle_ = std::max(bytes_per_cycle_, (report.bytes / report.read_duration).value / frequency);
}

IdVector<VmId, double> VmRanking::compute_performance(Resources container) const {
  // The cycles per second that each VM's maps could use, and their sum over the VMs of each disk and link.
  IdVector<VmId, double> cycles;
  IdVector<ResourceId, double> cycles_by_resource(cluster_.capacities.size());
  IdVector<ResourceId, Rate> capacities = cluster_.capacities;
  const ResourceMonitor& monitor = *view_.monitor;
  double disk_bandwidth = 0;
  for (const VmId id : cluster_.get_workers()) {
    const Vm& vm = cluster_.vms[id];
    const Host& host = cluster_.hosts[vm.host];
    const double cpu_fraction =
        std::min(1.0, static_cast<double>(host.core_count) / static_cast<double>(host.hosted_vcpus)) *
        (1 - monitor.get_cpu_interference(vm.host));
    const DiskSample disk_sample = monitor.get_disk_interference(id, monitor.get_latest_period());
    capacities[vm.disk] = disk_sample.get_remaining_bandwidth(cluster_.capacities[vm.disk]);
    cycles.push_back(static_cast<double>(vm.resources.count_fitting(container)) * host.frequency *
                     cpu_fraction);
    if (cycles_by_resource[vm.disk] == 0 && cycles[id] > 0) disk_bandwidth += capacities[vm.disk].value;
    for (const ResourceId resource : {vm.disk, host.nic.in, cluster_.racks[vm.rack].uplink.in}) {
      cycles_by_resource[resource] += cycles[id];
    }
  }
  // Until a map has finished, the maps are assumed to need exactly the total bandwidth of the disks.
  const double bytes_per_cycle =
      has_history() ? bytes_per_cycle_ : disk_bandwidth / std::accumulate(cycles.begin(), cycles.end(), 0.0);
  const double max_cycles = *std::ranges::max_element(cycles);

  IdVector<VmId, double> scores(cycles.size());
  for (const VmId id : cluster_.get_workers()) {
    const Vm& vm = cluster_.vms[id];
    const VmHistory& history = histories_[id];
    const double local_fraction = history.bytes > 0 ? history.local_bytes / history.bytes : 1;
    const double off_rack_fraction = history.bytes > 0 ? history.off_rack_bytes / history.bytes : 0;
    const auto compute_load = [&](ResourceId resource, double fraction) {
      return fraction * cycles_by_resource[resource] * bytes_per_cycle / capacities[resource].value;
    };
    const double io_factor =
        1 / std::max({1.0, compute_load(vm.disk, local_fraction),
                      compute_load(cluster_.hosts[vm.host].nic.in, 1 - local_fraction),
                      compute_load(cluster_.racks[vm.rack].uplink.in, off_rack_fraction)});
    scores[id] = cycles[id] / max_cycles * io_factor * (1 - history.influence.get_value());
  }
  return scores;
}

}  // namespace pherosweep
