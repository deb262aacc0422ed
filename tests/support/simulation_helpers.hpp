#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "support/recording_observer.hpp"
#include "sweep/planning/run_index.hpp"

namespace pherosweep {

using Assignments = std::vector<std::string>;

/// Parses "name=value" strings into settings. `overrides` take precedence over `assignments`.
Settings make_settings(const Assignments& assignments, const Assignments& overrides = {});
Scenario make_scenario(const Assignments& assignments, const Assignments& overrides = {});

/// One VM that runs one task at a time, and a job of one 100 MB block with no reducers. A map reads the block
/// at 20 MB/s in 5 s and writes 10 MB in 0.1 s. A task starts 1 s after the first whole second at or after
/// its grant.
inline const Assignments single_vm_cluster{
    "cluster.racks=1",
    "cluster.hosts_per_rack=1",
    "cluster.vms=1",
    "cluster.masters=0",
    "cluster.host_types={host: {frequency: 2.4 GHz, cores: 2, memory: 4 GB}}",
    "cluster.vm_mix=very_small",
    "hdfs.block_size=100 MB",
    "hdfs.replication=1",
    "workload.input=100 MB",
    "workload.reducers=0"};

/// Returns the message of the InputError that `action` throws, or "accepted".
template <class Action>
std::string get_input_error(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

/// Simulates two VMs as in `single_vm_cluster`, on two hosts, each with both blocks of a 200 MB job. The two
/// maps are granted at 0 s and 0.5 s.
RecordingObserver simulate_on_two_vms(Assignments overrides);

/// Returns the bit pattern of each metric in `columns` except the timings, so that NaN values compare equal.
std::vector<std::uint64_t> get_metric_bits(
    const Metrics& metrics, std::span<const MetricColumn<Metrics>> columns = get_metric_columns());

}  // namespace pherosweep
