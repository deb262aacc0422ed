#pragma once

#include "core/random.hpp"
#include "model/cluster/cluster_spec.hpp"
#include "model/ids.hpp"

namespace pherosweep {

/// Returns the total resources, with overcommit, that the VMs on one host of `type` may have.
Resources get_host_capacity(const HostType& type, const ClusterSpec& spec);

/// Returns whether worst-fit decreasing or best-fit decreasing packs all VMs of `spec` onto its hosts.
bool can_pack_vms(const ClusterSpec& spec);

/// Returns the host of each VM: VMs are placed largest first, each on a random host with enough free
/// capacity. Requires can_pack_vms(spec). Hosts are numbered in order of type, and VMs in order of flavour.
IdVector<VmId, HostId> place_vms(const ClusterSpec& spec, RandomKey key);

}  // namespace pherosweep
