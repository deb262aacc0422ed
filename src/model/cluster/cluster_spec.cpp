#include "model/cluster/cluster_spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/bisection.hpp"
#include "core/parameter_table.hpp"
#include "model/cluster/topology.hpp"
#include "model/cluster/vm_packing.hpp"
#include "model/cluster/weighted_mix.hpp"

namespace pherosweep {
namespace {

constexpr std::size_t max_host_count = 1'000'000;

const Parameter racks_parameter({.name = "cluster.racks",
                                 .kind = Kind::whole,
                                 .fallback = "10",
                                 .minimum = "1",
                                 .maximum = "10000",
                                 .role = ParameterRole::condition,
                                 .help = "Number of racks."});
const Parameter hosts_per_rack_parameter({.name = "cluster.hosts_per_rack",
                                          .kind = Kind::whole,
                                          .fallback = "10",
                                          .minimum = "1",
                                          .maximum = "10000",
                                          .role = ParameterRole::condition,
                                          .help = "Physical hosts in each rack."});
const Parameter vms_parameter({.name = "cluster.vms",
                               .kind = Kind::whole,
                               .fallback = "100",
                               .minimum = "1",
                               .maximum = std::to_string(max_vm_count),
                               .role = ParameterRole::condition,
                               .help = "Virtual machines, masters included."});
const Parameter total_vcpus_parameter(
    {.name = "cluster.vcpus",
     .kind = Kind::whole,
     .minimum = "1",
     .maximum = "1000000",
     .null_keyword = "none",
     .supersedes = {&vms_parameter},
     .role = ParameterRole::condition,
     .help = "Total number of vCPUs, instead of cluster.vms, so that VM mixes are compared at equal size."});
const Parameter masters_parameter(
    {.name = "cluster.masters",
     .kind = Kind::whole,
     .fallback = "2",
     .minimum = "0",
     .maximum = "1000",
     .help = "Number of VMs that store no data and run no tasks. The smallest VMs are the masters."});
const Parameter overcommit_parameter(
    {.name = "cluster.overcommit",
     .fallback = "1",
     .minimum = "1",
     .maximum = "1000",
     .help = "Maximum number of vCPUs per physical core. Busy vCPUs share the host's cores."});
const Parameter host_mix_parameter({.name = "cluster.host_mix",
                                    .kind = Kind::mix,
                                    .null_keyword = "even",
                                    .role = ParameterRole::condition,
                                    .help = "Weights of the host types, by number of hosts."});
const Parameter vm_mix_parameter({.name = "cluster.vm_mix",
                                  .kind = Kind::mix,
                                  .null_keyword = "even",
                                  .help = "Weights of the VM flavours, by number of VMs."});

const Parameter frequency_parameter({.name = "frequency",
                                     .dimension = Dimension::frequency,
                                     .minimum = "1 MHz",
                                     .maximum = "100 GHz",
                                     .help = "Clock rate of each core."});
const Parameter cores_parameter(
    {.name = "cores", .kind = Kind::whole, .minimum = "1", .maximum = "4096", .help = "Physical cores."});
const Parameter vcpus_parameter(
    {.name = "vcpus", .kind = Kind::whole, .minimum = "1", .maximum = "4096", .help = "Virtual CPUs."});
const Parameter memory_parameter({.name = "memory",
                                  .dimension = Dimension::memory,
                                  .minimum = "1 MiB",
                                  .maximum = "64 TiB",
                                  .help = "Memory."});
const Parameter disks_parameter({.name = "disks",
                                 .kind = Kind::whole,
                                 .fallback = "1",
                                 .minimum = "1",
                                 .maximum = "256",
                                 .help = "Disks, over which the host's VMs are spread."});
const Parameter host_types_parameter({.name = "cluster.host_types",
                                      .kind = Kind::table,
                                      .null_keyword = "thesis",
                                      .fields = {&frequency_parameter, &cores_parameter, &memory_parameter,
                                                 &disks_parameter, &get_power_parameter()},
                                      .role = ParameterRole::condition,
                                      .help = "Custom host types, instead of the thesis's type1 to type4."});
const Parameter flavours_parameter(
    {.name = "cluster.flavours",
     .kind = Kind::table,
     .null_keyword = "thesis",
     .fields = {&vcpus_parameter, &memory_parameter},
     .help = "Custom VM flavours, instead of very_small, small, medium, large and extra_large."});

/// The parameters that cluster.topology supersedes.
const ParameterTable<ClusterSpec> shape_table{{&ClusterSpec::rack_count, racks_parameter},
                                              {hosts_per_rack_parameter},
                                              {vms_parameter},
                                              {total_vcpus_parameter},
                                              {&ClusterSpec::master_count, masters_parameter},
                                              {&ClusterSpec::overcommit, overcommit_parameter},
                                              {host_mix_parameter},
                                              {host_types_parameter},
                                              {vm_mix_parameter},
                                              {flavours_parameter}};

const ParameterTable<ClusterSpec> bandwidth_table{
    {&ClusterSpec::disk_bandwidth,
     {.name = "cluster.disk",
      .dimension = Dimension::rate,
      .fallback = "100 MB/s",
      .minimum = "1 kB/s",
      .maximum = "100 TB/s",
      .role = ParameterRole::condition,
      .help = "Bandwidth of each disk, shared by reads and writes."}},
    {&ClusterSpec::nic_bandwidth,
     {.name = "cluster.nic",
      .dimension = Dimension::rate,
      .fallback = "1 Gb/s",
      .minimum = "1 kB/s",
      .maximum = "100 TB/s",
      .role = ParameterRole::condition,
      .help = "Bandwidth of each host's NIC, in each direction."}},
    {&ClusterSpec::uplink_bandwidth,
     {.name = "cluster.uplink",
      .dimension = Dimension::rate,
      .fallback = "2.5 Gb/s",
      .minimum = "1 kB/s",
      .maximum = "100 TB/s",
      .role = ParameterRole::condition,
      .help = "Bandwidth of each rack's uplink, in each direction."}}};

/// The parameters that an error cites when the VMs do not fit on the hosts.
const Parameters packing_parameters{&vm_mix_parameter,         &vms_parameter,        &total_vcpus_parameter,
                                    &flavours_parameter,       &overcommit_parameter, &racks_parameter,
                                    &hosts_per_rack_parameter, &host_mix_parameter,   &host_types_parameter};

std::size_t read_count(const Settings& settings, const Parameter& parameter) {
  return static_cast<std::size_t>(settings.get_number(parameter));
}

Resources read_resources(const Record& record, const Parameter& cpu_parameter) {
  return {static_cast<std::int64_t>(get_numeric_field(record, cpu_parameter).value()),
          round_to_bytes(get_numeric_field(record, memory_parameter).value())};
}

/// The defaults are table 4.3 of the thesis, with one disk per TB.
std::vector<HostType> read_host_types(const Settings& settings) {
  std::vector<HostType> types;
  if (!settings.has_value(host_types_parameter)) {
    types = {{"type1", 1.9e9, {6, gibibyte * 32}, 1},
             {"type2", 2.4e9, {28, gibibyte * 132}, 3},
             {"type3", 3.2e9, {4, gibibyte * 8}, 1},
             {"type4", 3.4e9, {4, gibibyte * 8}, 1}};
    for (HostType& type : types) type.power_curve = read_power_curve({}, type.resources.vcpus);
    return types;
  }
  for (const Record& record : settings.get_records(host_types_parameter)) {
    const Resources resources = read_resources(record, cores_parameter);
    types.push_back({record.name, get_numeric_field(record, frequency_parameter).value(), resources,
                     static_cast<int>(get_numeric_field(record, disks_parameter).value()),
                     read_power_curve(record, resources.vcpus)});
  }
  return types;
}

/// The defaults are table 4.4 of the thesis.
std::vector<Flavour> read_flavours(const Settings& settings) {
  if (!settings.has_value(flavours_parameter)) {
    return {{"extra_large", {12, gibibyte * 24}},
            {"large", {8, gibibyte * 16}},
            {"medium", {4, gibibyte * 4}},
            {"small", {2, gibibyte * 4}},
            {"very_small", {1, gibibyte * 2}}};
  }
  std::vector<Flavour> flavours;
  for (const Record& record : settings.get_records(flavours_parameter)) {
    flavours.push_back({record.name, read_resources(record, vcpus_parameter)});
  }
  std::ranges::stable_sort(flavours, [](const auto& lhs, const auto& rhs) {
    return ResourcesOrder{}(rhs.resources, lhs.resources);
  });
  return flavours;
}

template <class Types>
std::vector<double> read_mix_weights(const Types& types, const Settings& settings,
                                     const Parameter& mix_parameter) {
  std::vector<double> weights(types.size(), settings.has_value(mix_parameter) ? 0 : 1);
  if (!settings.has_value(mix_parameter)) return weights;
  std::vector<std::string> names(types.size());
  std::transform(types.begin(), types.end(), names.begin(), [](const auto& type) { return type.name; });
  for (const Record& record : settings.get_records(mix_parameter)) {
    const auto it = std::ranges::find(names, record.name);
    if (it == names.end()) {
      throw settings.make_conflict_error({&mix_parameter},
                                         make_unknown_name_error("name", record.name, names).what());
    }
    weights[static_cast<std::size_t>(it - names.begin())] = record.numeric_fields.at("weight");
  }
  if (std::reduce(weights.begin(), weights.end()) == 0) {
    throw settings.make_conflict_error({&mix_parameter},
                                       "all weights are 0; at least one weight must be above 0");
  }
  return weights;
}

template <class Types>
void set_counts(Types& types, const std::vector<std::size_t>& counts) {
  for (std::size_t index = 0; index < types.size(); ++index) types[index].count = counts[index];
  std::erase_if(types, [](const auto& type) { return type.count == 0; });
}

std::vector<std::size_t> count_vms(const std::vector<Flavour>& flavours, const Settings& settings) {
  const std::vector<double> weights = read_mix_weights(flavours, settings, vm_mix_parameter);
  if (!settings.has_value(total_vcpus_parameter))
    return apportion(weights, read_count(settings, vms_parameter));
  std::vector<std::size_t> vcpu_counts(flavours.size());
  std::ranges::transform(flavours, vcpu_counts.begin(),
                         [](const Flavour& flavour) { return flavour.resources.vcpus; });
  return apportion_by_size(weights, vcpu_counts, read_count(settings, total_vcpus_parameter));
}

std::string describe_packing_failure(ClusterSpec spec) {
  const auto can_pack_at = [&](int overcommit_percent) {
    spec.overcommit = overcommit_percent / 100.0;
    return can_pack_vms(spec);
  };
  const auto infeasible_percent = static_cast<int>(spec.overcommit * 100);
  const auto max_percent = static_cast<int>(100 * std::stod(overcommit_parameter.maximum));
  const std::string message = fmt::format("the {} VMs do not fit on the hosts", spec.get_vm_count());
  if (!can_pack_at(max_percent)) {
    return message +
           ", which lack the memory at any cluster.overcommit; use more hosts, or fewer or smaller VMs";
  }
  const auto are_adjacent = [](int low, int high) { return high - low <= 1; };
  const int feasible_percent = bisect<int>({infeasible_percent, max_percent}, can_pack_at, are_adjacent).high;
  return fmt::format("{}; they need cluster.overcommit: {}, or more hosts", message,
                     feasible_percent / 100.0);
}

}  // namespace

std::size_t ClusterSpec::get_vm_count() const {
  std::size_t total = 0;
  for (const Flavour& flavour : flavours) total += flavour.count;
  return total;
}

std::size_t ClusterSpec::count_fitting_workers(Resources container) const {
  std::size_t remaining_worker_count = get_vm_count() - master_count;
  std::size_t fitting_count = 0;
  for (const Flavour& flavour : flavours) {
    const std::size_t worker_count = std::min(flavour.count, remaining_worker_count);
    remaining_worker_count -= worker_count;
    if (flavour.resources.can_fit(container)) fitting_count += worker_count;
  }
  return fitting_count;
}

Parameters get_cluster_shape_parameters() {
  return shape_table.get_parameters();
}

Parameters get_cluster_parameters() {
  Parameters parameters = get_cluster_shape_parameters();
  parameters.push_back(&get_topology_parameter());
  parameters.append_range(bandwidth_table.get_parameters());
  return parameters;
}

ClusterSpec read_cluster_spec(const Settings& settings, const std::vector<Node>& topology) {
  ClusterSpec spec = bandwidth_table.read(settings);
  if (!topology.empty()) {
    apply_topology(topology, settings, spec);
    return spec;
  }
  spec = shape_table.read(settings, std::move(spec));
  spec.host_types = read_host_types(settings);
  spec.flavours = read_flavours(settings);
  const std::size_t host_count = spec.rack_count * read_count(settings, hosts_per_rack_parameter);
  if (host_count > max_host_count) {
    throw settings.make_conflict_error(
        {&racks_parameter, &hosts_per_rack_parameter},
        fmt::format("gives {} hosts; the limit is {}", host_count, max_host_count));
  }
  set_counts(spec.host_types,
             apportion(read_mix_weights(spec.host_types, settings, host_mix_parameter), host_count));
  set_counts(spec.flavours, count_vms(spec.flavours, settings));
  if (spec.get_vm_count() > max_vm_count) {
    throw settings.make_conflict_error(
        {&total_vcpus_parameter, &vm_mix_parameter},
        fmt::format("gives {} VMs; the limit is {}", spec.get_vm_count(), max_vm_count));
  }
  if (spec.get_vm_count() <= spec.master_count) {
    throw settings.make_conflict_error(
        {&vms_parameter, &total_vcpus_parameter, &masters_parameter},
        fmt::format("{} VMs leave no worker beside {} masters; allowed: more VMs than cluster.masters",
                    spec.get_vm_count(), spec.master_count));
  }
  if (!can_pack_vms(spec))
    throw settings.make_conflict_error(packing_parameters, describe_packing_failure(spec));
  return spec;
}

}  // namespace pherosweep
