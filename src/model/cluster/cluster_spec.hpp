#pragma once

#include <cstddef>

#include <string>
#include <vector>

#include "core/settings.hpp"
#include "model/cluster/power_model.hpp"
#include "model/cluster/resources.hpp"
#include "model/ids.hpp"

namespace pherosweep {

struct HostType {
  std::string name;
  double frequency;     ///< Hz
  Resources resources;  ///< physical cores and memory
  int disk_count;
  PowerCurve power_curve{};
  std::size_t count = 0;
};

struct Flavour {
  std::string name;
  Resources resources;
  std::size_t count = 0;
};

/// A node of a topology file.
struct Node {
  std::string name;
  RackId rack;
  Resources resources{};  ///< a member that is 0 is unknown
};

inline constexpr std::size_t max_vm_count = 60'000;

/// The composition of a cluster, before its VMs are randomly placed on hosts.
struct ClusterSpec {
  std::size_t rack_count = 0;
  std::vector<HostType> host_types;
  std::vector<Flavour> flavours;  ///< largest first, so the masters are the last VMs
  std::size_t master_count = 0;
  double overcommit = 1;
  Rate disk_bandwidth;
  Rate nic_bandwidth;
  Rate uplink_bandwidth;
  std::vector<Node> nodes{};  ///< empty without a topology; otherwise node i is both host i and VM i

  std::size_t get_vm_count() const;
  /// Returns the number of workers that are large enough for `container`.
  std::size_t count_fitting_workers(Resources container) const;
};

Parameters get_cluster_parameters();
/// Returns the parameters that set the numbers and types of racks, hosts and VMs.
Parameters get_cluster_shape_parameters();
/// Throws InputError unless the VMs fit on the hosts. That check does not depend on a random seed.
ClusterSpec read_cluster_spec(const Settings& settings, const std::vector<Node>& topology = {});

}  // namespace pherosweep
