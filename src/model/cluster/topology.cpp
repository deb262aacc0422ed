#include "model/cluster/topology.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pherosweep {
namespace {

const Parameter node_vcpus_parameter({.name = "node.vcpus",
                                      .kind = Kind::whole,
                                      .fallback = "8",
                                      .minimum = "1",
                                      .maximum = "4096",
                                      .role = ParameterRole::condition,
                                      .help = "vCPUs of each node for which the topology gives none."});
const Parameter node_memory_parameter({.name = "node.memory",
                                       .dimension = Dimension::memory,
                                       .fallback = "8 GiB",
                                       .minimum = "1 MiB",
                                       .maximum = "64 TiB",
                                       .role = ParameterRole::condition,
                                       .help = "Memory of each node for which the topology gives none."});
const Parameter node_frequency_parameter({.name = "node.frequency",
                                          .dimension = Dimension::frequency,
                                          .fallback = "2.4 GHz",
                                          .minimum = "1 MHz",
                                          .maximum = "100 GHz",
                                          .role = ParameterRole::condition,
                                          .help = "Clock rate of the topology's nodes."});

}  // namespace

const Parameter& get_topology_parameter() {
  static const Parameter parameter(
      {.name = "cluster.topology",
       .kind = Kind::file,
       .null_keyword = "none",
       .supersedes = get_cluster_shape_parameters(),
       .role = ParameterRole::condition,
       .help =
           "A Rumen or SLS topology file whose nodes are the workers, instead of the racks, hosts and VMs."});
  return parameter;
}

const Parameters& get_node_parameters() {
  static const Parameters parameters{&node_vcpus_parameter, &node_memory_parameter,
                                     &node_frequency_parameter};
  return parameters;
}

void apply_topology(std::vector<Node> nodes, const Settings& settings, ClusterSpec& spec) {
  for (Node& node : nodes) {
    if (node.resources.vcpus == 0) node.resources.vcpus = settings.get_integer(node_vcpus_parameter);
    if (node.resources.memory.value == 0) node.resources.memory = settings.get_bytes(node_memory_parameter);
    spec.rack_count = std::max<std::size_t>(spec.rack_count, node.rack.value + 1);
  }
  std::ranges::stable_sort(
      nodes, [](const Node& lhs, const Node& rhs) { return ResourcesOrder{}(rhs.resources, lhs.resources); });
  for (const Node& node : nodes) {
    if (spec.flavours.empty() || spec.flavours.back().resources != node.resources) {
      const std::string name = fmt::format("node{}", spec.flavours.size() + 1);
      spec.flavours.push_back({name, node.resources});
      spec.host_types.push_back({name, settings.get_number(node_frequency_parameter), node.resources, 1,
                                 read_power_curve({}, node.resources.vcpus)});
    }
    ++spec.flavours.back().count;
    ++spec.host_types.back().count;
  }
  spec.nodes = std::move(nodes);
}

}  // namespace pherosweep
