#include "traces/profiling/recorded_cluster.hpp"

#include "core/parameter_table.hpp"

namespace pherosweep {
namespace {

const ParameterTable<RecordedCluster> recorded_cluster_table{
    {&RecordedCluster::node_count,
     {.name = "recorded.nodes",
      .kind = Kind::whole,
      .minimum = "1",
      .maximum = std::to_string(max_vm_count),
      .null_keyword = "named",
      .role = ParameterRole::condition,
      .help = "Number of workers of the recorded cluster. Blocks keep their recorded locations if the "
              "simulated cluster has as many."}},
    {&RecordedCluster::vcpus,
     {.name = "recorded.vcpus",
      .kind = Kind::whole,
      .fallback = "8",
      .minimum = "1",
      .maximum = "4096",
      .role = ParameterRole::condition,
      .help = "vCPUs of each recorded node."}},
    {&RecordedCluster::frequency,
     {.name = "recorded.frequency",
      .dimension = Dimension::frequency,
      .fallback = "2.4 GHz",
      .minimum = "1 MHz",
      .maximum = "100 GHz",
      .role = ParameterRole::condition,
      .help = "CPU frequency of each recorded node."}},
    {&RecordedCluster::disk_bandwidth,
     {.name = "recorded.disk",
      .dimension = Dimension::rate,
      .fallback = "100 MB/s",
      .minimum = "1 kB/s",
      .maximum = "100 TB/s",
      .role = ParameterRole::condition,
      .help = "Disk bandwidth of each recorded node."}},
    {&RecordedCluster::nic_bandwidth,
     {.name = "recorded.nic",
      .dimension = Dimension::rate,
      .fallback = "1 Gb/s",
      .minimum = "1 kB/s",
      .maximum = "100 TB/s",
      .role = ParameterRole::condition,
      .help = "NIC bandwidth of each recorded node."}},
    {&RecordedCluster::task_overhead,
     {.name = "recorded.task_overhead",
      .dimension = Dimension::time,
      .fallback = "4 s",
      .minimum = "0",
      .maximum = "1 h",
      .role = ParameterRole::condition,
      .help = "Fixed duration of a task, independent of its input, on an otherwise idle recorded node."}},
    {&RecordedCluster::overhead_cpu,
     {.name = "recorded.overhead_cpu",
      .dimension = Dimension::time,
      .fallback = "3 s",
      .minimum = "0",
      .maximum = "1 h",
      .role = ParameterRole::condition,
      .help = "Fixed part of a recorded task's CPU time counter, independent of its input."}},
    {&RecordedCluster::startup_threads,
     {.name = "recorded.startup_threads",
      .fallback = "1.7",
      .minimum = "1",
      .maximum = "64",
      .role = ParameterRole::condition,
      .help = "vCPUs that a recorded task kept busy during recorded.task_overhead."}}};

}  // namespace

const Parameters& get_recorded_cluster_parameters() {
  static const Parameters parameters = recorded_cluster_table.get_parameters();
  return parameters;
}

RecordedCluster read_recorded_cluster(const Settings& settings) {
  return recorded_cluster_table.read(settings);
}

}  // namespace pherosweep
