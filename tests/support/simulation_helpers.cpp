#include "support/simulation_helpers.hpp"

#include <bit>

#include "sweep/parser/overrides.hpp"

namespace pherosweep {

Settings make_settings(const Assignments& assignments, const Assignments& overrides) {
  Settings settings;
  settings.apply(Overrides(assignments, ".").parameters);
  settings.apply(Overrides(overrides, ".").parameters);
  return settings;
}

Scenario make_scenario(const Assignments& assignments, const Assignments& overrides) {
  InputFileCache input_files;
  return prepare_scenario(make_settings(assignments, overrides), input_files).scenario;
}

RecordingObserver simulate_on_two_vms(Assignments overrides) {
  overrides.insert(overrides.begin(),
                   {"cluster.hosts_per_rack=2", "cluster.vms=2", "hdfs.replication=2",
                    "cluster.host_types={host: {frequency: 2.4 GHz, cores: 1, memory: 2 GB}}",
                    "workload.job={input: 200 MB, shuffle_ratio: 0}"});
  return {make_scenario(single_vm_cluster, overrides), 1};
}

std::vector<std::uint64_t> get_metric_bits(const Metrics& metrics,
                                           std::span<const MetricColumn<Metrics>> columns) {
  std::vector<std::uint64_t> bits;
  for (const auto& column : columns) {
    if (!column.is_timing) bits.push_back(std::bit_cast<std::uint64_t>(metrics.*column.member));
  }
  return bits;
}

}  // namespace pherosweep
