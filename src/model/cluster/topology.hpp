#pragma once

#include <string>
#include <vector>

#include "model/cluster/cluster_spec.hpp"

namespace pherosweep {

const Parameter& get_topology_parameter();
/// Returns the node.* parameters, which apply only with cluster.topology.
const Parameters& get_node_parameters();

/// Adds one host and one VM to `spec` for each of `nodes`, and no masters.
void apply_topology(std::vector<Node> nodes, const Settings& settings, ClusterSpec& spec);

}  // namespace pherosweep
