#include "model/simulation_config.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/parameter_table.hpp"

namespace pherosweep {
namespace {

constexpr int max_blocks_per_split = 8192;

// These parameters have names because code other than their table entry refers to them.
const Parameter block_size_parameter({.name = "hdfs.block_size",
                                      .dimension = Dimension::size,
                                      .fallback = "128 MiB",
                                      .minimum = "1 MB",
                                      .maximum = "1 TiB",
                                      .help = "Size of an HDFS block."});
const Parameter split_blocks_parameter({.name = "split.blocks",
                                        .kind = Kind::whole,
                                        .fallback = "1",
                                        .minimum = "1",
                                        .maximum = std::to_string(max_blocks_per_split),
                                        .help = "Blocks in the input split of each map."});
const Parameter split_size_parameter({.name = "split.size",
                                      .dimension = Dimension::size,
                                      .minimum = "1 MB",
                                      .maximum = "1 PiB",
                                      .null_keyword = "none",
                                      .supersedes = {&split_blocks_parameter},
                                      .help = "Size of an input split, instead of split.blocks."});
const Parameter deadline_parameter({.name = "workload.deadline",
                                    .dimension = Dimension::time,
                                    .minimum = "1 ms",
                                    .maximum = "365 d",
                                    .null_keyword = "none",
                                    .role = ParameterRole::condition,
                                    .help = "Default deadline of a job, relative to its submission."});
const Parameter cache_size_parameter(
    {.name = "cache.size",
     .dimension = Dimension::size,
     .fallback = "0",
     .minimum = "0",
     .maximum = "1 PiB",
     .help = "Capacity of each VM's on-disk cache of remote blocks that it reads repeatedly."});

bool has_block_cache(const Settings& settings) {
  return settings.get_number(cache_size_parameter) > 0;
}

const ParameterTable<SimulationConfig> config_table{
    {&SimulationConfig::replication,
     {.name = "hdfs.replication",
      .kind = Kind::whole,
      .fallback = "3",
      .minimum = "1",
      .maximum = "512",
      .help = "Replicas of each input and output block, at most one per worker."}},
    {&SimulationConfig::block_size, block_size_parameter},
    {&SimulationConfig::blocks_per_split, split_blocks_parameter},
    {&SimulationConfig::split_size, split_size_parameter},
    {&SimulationConfig::slowstart,
     {.name = "reduce.slowstart",
      .fallback = "0.05",
      .minimum = "0",
      .maximum = "1",
      .help = "Fraction of a job's maps that must finish before the job requests reducers."}},
    {&SimulationConfig::parallel_copies,
     {.name = "reduce.parallel_copies",
      .kind = Kind::whole,
      .fallback = "5",
      .minimum = "1",
      .maximum = "1000",
      .help = "Maximum number of concurrent fetches per reducer."}},
    {&SimulationConfig::heartbeat_interval,
     {.name = "yarn.heartbeat",
      .dimension = Dimension::time,
      .fallback = "1 s",
      .minimum = "1 ms",
      .maximum = "1 min",
      .help = "Time between two heartbeats of a VM or of a job's application master."}},
    {&SimulationConfig::launch_delay,
     {.name = "yarn.launch_delay",
      .dimension = Dimension::time,
      .fallback = "1 s",
      .minimum = "0",
      .maximum = "1 h",
      .help = "Time that a container takes to start its task."}},
    {&SimulationConfig::containers_per_heartbeat,
     {.name = "yarn.containers_per_heartbeat",
      .kind = Kind::whole,
      .minimum = "1",
      .maximum = "10000",
      .null_keyword = "auto",
      .help = "Maximum number of containers granted to a VM per heartbeat. auto is 100 under the capacity "
              "scheduler, and otherwise 1."}},
    {&SimulationConfig::memory_increment,
     {.name = "yarn.memory_increment",
      .dimension = Dimension::memory,
      .fallback = "1 GiB",
      .minimum = "1 MiB",
      .maximum = "1 TiB",
      .help = "A container's memory is rounded up to a multiple of this."}},
    {&SimulationConfig::counts_vcpus,
     {.name = "yarn.count_vcpus",
      .kind = Kind::flag,
      .fallback = "true",
      .help = "If false, as by default under Hadoop's CapacityScheduler, a container need only fit in "
              "memory, and a VM's tasks share its vCPUs."}},
    {&SimulationConfig::master_memory,
     {.name = "yarn.master_memory",
      .dimension = Dimension::memory,
      .fallback = "0",
      .minimum = "0",
      .maximum = "64 TiB",
      .help = "Memory of each application master's container, which also has 1 vCPU. With 0, application "
              "masters take no container."}},
    {&SimulationConfig::max_master_fraction,
     {.name = "yarn.master_share",
      .minimum = "0",
      .maximum = "1",
      .null_keyword = "auto",
      .help = "Maximum fraction of memory that application masters may hold; one may always run. auto is 0.1 "
              "under the capacity scheduler, and otherwise 0.5."}},
    {get_queues_parameter()},
    {&SimulationConfig::startup_threads,
     {.name = "cluster.startup_threads",
      .fallback = "1.7",
      .minimum = "1",
      .maximum = "64",
      .role = ParameterRole::condition,
      .help = "vCPUs that a task keeps busy while its JVM starts, if its job has a start-up time."}},
    {&SimulationConfig::page_cache_size,
     {.name = "cluster.page_cache",
      .dimension = Dimension::memory,
      .minimum = "0",
      .maximum = "64 TiB",
      .null_keyword = "auto",
      .role = ParameterRole::condition,
      .help = "Memory of each VM that buffers tasks' writes. auto is half of the workers' memory for jobs "
              "from histories, and 0 for other jobs."}},
    {&SimulationConfig::round_count,
     {.name = "workload.rounds",
      .kind = Kind::whole,
      .fallback = "1",
      .minimum = "1",
      .maximum = std::to_string(max_round_count),
      .role = ParameterRole::condition,
      .help = "Number of times that the jobs run on the same data. Each round starts when the previous one "
              "ends."}},
    {&SimulationConfig::skew,
     {.name = "workload.skew",
      .fallback = "0",
      .minimum = "0",
      .maximum = "2",
      .role = ParameterRole::condition,
      .help = "Standard deviation of the logarithm of the CPU cost of each block and each reducer."}},
    {&SimulationConfig::profile_error,
     {.name = "workload.profile_error",
      .fallback = "0",
      .minimum = "0",
      .maximum = "1",
      .role = ParameterRole::condition,
      .help = "Error of the job profiles that policies see: the standard deviation of the logarithm of a "
              "random factor on each speed, start-up time, and size of shuffle and output."}},
    {&SimulationConfig::arrival_process,
     arrival_process_names,
     {.name = "workload.arrivals",
      .fallback = "fixed",
      .role = ParameterRole::condition,
      .help = "With poisson, each inter-arrival time is exponentially distributed, with the stated interval "
              "as its mean. With chained, each job arrives when the previous one ends."}},
    {&SimulationConfig::deadline, deadline_parameter},
    {&SimulationConfig::deadline_factor,
     {.name = "workload.deadline_factor",
      .minimum = "0.001",
      .maximum = "1000000",
      .null_keyword = "none",
      .supersedes = {&deadline_parameter},
      .role = ParameterRole::condition,
      .help = "Default deadline as a multiple of the job's nominal time, instead of workload.deadline."}},
    {&SimulationConfig::cache_size, cache_size_parameter},
    {&SimulationConfig::cache_fetch_threshold,
     {.name = "cache.fetches",
      .kind = Kind::whole,
      .fallback = "2",
      .minimum = "1",
      .maximum = "1000",
      .help = "Number of times that a VM must fetch a block before caching it."},
     has_block_cache},
    {&SimulationConfig::is_exact,
     {.name = "engine.exact",
      .kind = Kind::flag,
      .fallback = "false",
      .role = ParameterRole::condition,
      .help = "Solve max-min fairness exactly at every event, which is slower."}}};

}  // namespace

Parameters get_config_parameters(const Settings* settings) {
  return config_table.get_parameters(settings);
}

SimulationConfig read_simulation_config(const Settings& settings, const Workload& workload,
                                        YarnDefaults defaults) {
  SimulationConfig config;
  config.containers_per_heartbeat = defaults.containers_per_heartbeat;
  config.max_master_fraction = defaults.max_master_fraction;
  config = config_table.read(settings, std::move(config));
  if (settings.has_value(split_size_parameter)) {
    config.blocks_per_split = 0;
  } else {
    config.split_size = config.block_size * static_cast<std::int64_t>(config.blocks_per_split);
  }
  if (config.split_size / config.block_size > max_blocks_per_split) {
    throw settings.make_conflict_error(
        {&split_size_parameter, &block_size_parameter},
        fmt::format("gives {} blocks per split; the limit is {} blocks in a split",
                    std::ceil(config.split_size / config.block_size), max_blocks_per_split));
  }
  config.faults = read_fault_config(settings);
  config.queues = read_queues(settings, workload);
  return config;
}

}  // namespace pherosweep
