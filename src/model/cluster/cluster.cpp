#include "model/cluster/cluster.hpp"

#include <fmt/format.h>

#include "model/cluster/vm_packing.hpp"

namespace pherosweep {

Cluster::Cluster(const ClusterSpec& spec, RandomKey key)
    : racks(spec.rack_count),
      worker_count(spec.get_vm_count() - spec.master_count),
      is_overcommit_allowed(spec.overcommit > 1) {
  struct HostDisks {
    std::size_t disk_count;
    std::size_t vm_count = 0;
    std::vector<ResourceId> disk_ids{};
  };
  IdVector<HostId, HostDisks> disks_by_host;
  for (const HostType& type : spec.host_types) {
    for (std::size_t index = 0; index < type.count; ++index) {
      hosts.push_back(
          {spec.nodes.empty() ? RackId{hosts.size() % spec.rack_count} : spec.nodes[hosts.size()].rack,
           type.frequency, type.resources.vcpus, static_cast<std::uint32_t>(power_curves.size()),
           get_host_capacity(type, spec)});
      disks_by_host.push_back({static_cast<std::size_t>(type.disk_count)});
    }
    power_curves.push_back(type.power_curve);
  }

  const auto add_link = [&](Rate rate) { return Link{capacities.add(rate), capacities.add(rate)}; };
  const IdVector<VmId, HostId> host_by_vm = place_vms(spec, key);
  std::vector<bool> has_uplink(spec.rack_count);
  for (std::uint32_t flavour_index = 0; flavour_index < spec.flavours.size(); ++flavour_index) {
    for (std::size_t index = 0; index < spec.flavours[flavour_index].count; ++index) {
      const VmId id{vms.size()};
      Host& host = hosts[host_by_vm[id]];
      HostDisks& host_disks = disks_by_host[host_by_vm[id]];
      if (!has_uplink[host.rack.value]) racks[host.rack].uplink = add_link(spec.uplink_bandwidth);
      has_uplink[host.rack.value] = true;
      if (host_disks.vm_count == 0) host.nic = add_link(spec.nic_bandwidth);
      if (host_disks.vm_count < host_disks.disk_count)
        host_disks.disk_ids.push_back(capacities.add(spec.disk_bandwidth));
      vms.push_back({host_by_vm[id], host.rack,
                     host_disks.disk_ids[host_disks.vm_count++ % host_disks.disk_count], flavour_index,
                     spec.flavours[flavour_index].resources});
      host.hosted_vcpus += vms[id].resources.vcpus;
      host.spare_resources -= vms[id].resources;
      if (id.value < worker_count) racks[host.rack].workers.push_back(id);
    }
  }
}

IdVector<ResourceId, std::string> Cluster::make_resource_names() const {
  IdVector<ResourceId, std::string> names(capacities.size());
  const auto set_link_names = [&](Link link, const std::string& prefix) {
    names[link.out] = prefix + ".out";
    names[link.in] = prefix + ".in";
  };
  IdVector<HostId, int> named_disk_counts(hosts.size());
  for (const Vm& vm : vms) {
    set_link_names(racks[vm.rack].uplink, fmt::format("rack{}", vm.rack.value));
    set_link_names(hosts[vm.host].nic, fmt::format("host{}", vm.host.value));
    if (names[vm.disk].empty()) {
      names[vm.disk] = fmt::format("host{}.disk{}", vm.host.value, named_disk_counts[vm.host]++);
    }
  }
  return names;
}

}  // namespace pherosweep
