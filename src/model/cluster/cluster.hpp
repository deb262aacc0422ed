#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "engine/flow_path.hpp"
#include "model/cluster/cluster_spec.hpp"
#include "model/ids.hpp"

namespace pherosweep {

/// The clock rate, in Hz, at which task speeds are specified. Speeds scale linearly with a host's frequency.
inline constexpr double reference_frequency = 2.4e9;

/// The two directions of a NIC or of a rack's uplink.
struct Link {
  ResourceId out;
  ResourceId in;
};

struct Rack {
  Link uplink;
  std::vector<VmId> workers;
};

struct Host {
  RackId rack;
  double frequency;
  std::int64_t core_count;
  std::uint32_t type_index;   ///< index into ClusterSpec::host_types
  Resources spare_resources;  ///< capacity, with overcommit, that is not assigned to any VM
  std::int64_t hosted_vcpus = 0;
  Link nic{};
};

struct Vm {
  HostId host;
  RackId rack;
  ResourceId disk;
  std::uint32_t flavour_index;  ///< index into ClusterSpec::flavours
  Resources resources;
};

/// Racks, hosts and VMs, with their disks and links. Only hardware that some VM uses has a ResourceId.
class Cluster {
 public:
  Cluster(const ClusterSpec& spec, RandomKey key);

  /// Returns the ids of the VMs that store data and run tasks. The masters have the higher ids.
  auto get_workers() const { return make_id_range<VmId>(worker_count); }

  Locality get_locality(VmId lhs, VmId rhs) const {
    if (lhs == rhs) return Locality::node;
    return vms[lhs].rack == vms[rhs].rack ? Locality::rack : Locality::off_rack;
  }

  /// Appends the links from VM `from` to VM `to` to `path`: none if they share a host.
  void append_route(VmId from, VmId to, Path& path) const {
    const Vm& source = vms[from];
    const Vm& target = vms[to];
    if (source.host == target.host) return;
    path.push_back(hosts[source.host].nic.out);
    if (source.rack != target.rack) {
      path.push_back(racks[source.rack].uplink.out);
      path.push_back(racks[target.rack].uplink.in);
    }
    path.push_back(hosts[target.host].nic.in);
  }

  /// Returns the path of a read by `reader` from the disk of `replica_vm`.
  Path get_read_path(VmId replica_vm, VmId reader) const {
    Path path{vms[replica_vm].disk};
    append_route(replica_vm, reader, path);
    return path;
  }

  /// Returns the compute speed of `vm` relative to a core at `reference_frequency`.
  double get_speed_factor(VmId vm) const { return hosts[vms[vm].host].frequency / reference_frequency; }
  const PowerCurve& get_power_curve(HostId host) const { return power_curves[hosts[host].type_index]; }

  /// Returns the first worker on each disk, host or rack. `component` is &Vm::disk, &Vm::host or &Vm::rack.
  template <class Component>
  std::vector<VmId> select_one_worker_per(Component Vm::* component) const {
    std::vector<VmId> selected_workers;
    std::vector<bool> is_visited(std::max({capacities.size(), hosts.size(), racks.size()}));
    for (const VmId vm : get_workers()) {
      if (!is_visited[(vms[vm].*component).value]) selected_workers.push_back(vm);
      is_visited[(vms[vm].*component).value] = true;
    }
    return selected_workers;
  }

  /// Returns a name for each resource, such as "host3.disk0" or "rack1.out".
  IdVector<ResourceId, std::string> make_resource_names() const;

  IdVector<RackId, Rack> racks;
  IdVector<HostId, Host> hosts;
  IdVector<VmId, Vm> vms;
  IdVector<ResourceId, Rate> capacities;
  std::vector<PowerCurve> power_curves;  ///< of each host type
  std::size_t worker_count;
  bool is_overcommit_allowed;
};

}  // namespace pherosweep
