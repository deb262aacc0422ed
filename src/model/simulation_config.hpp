#pragma once

#include <cstddef>

#include "core/enum_names.hpp"
#include "core/settings.hpp"
#include "model/cluster/resources.hpp"
#include "model/fault_config.hpp"
#include "model/workload/job_queues.hpp"

namespace pherosweep {

/// The maximum of workload.rounds.
inline constexpr std::size_t max_round_count = 1000;

enum class ArrivalProcess { fixed, poisson, chained };
inline constexpr auto arrival_process_names =
    make_enum_names<ArrivalProcess>({{ArrivalProcess::fixed, "fixed"},
                                     {ArrivalProcess::poisson, "poisson"},
                                     {ArrivalProcess::chained, "chained"}});

/// The values of the YARN parameters whose default depends on the scheduler. These are FairScheduler's.
struct YarnDefaults {
  int containers_per_heartbeat = 1;
  double max_master_fraction = 0.5;
};

/// The configuration of Hadoop and of the simulation engine.
struct SimulationConfig {
  std::size_t replication = 0;
  Bytes block_size;
  Bytes split_size;
  double slowstart = 0;
  int parallel_copies = 0;
  Seconds heartbeat_interval;
  Seconds launch_delay;
  int containers_per_heartbeat = 0;
  Bytes memory_increment;
  int round_count = 1;
  double skew = 0;
  Bytes cache_size;
  int cache_fetch_threshold = 0;
  bool is_exact = false;
  ArrivalProcess arrival_process = ArrivalProcess::fixed;
  std::size_t blocks_per_split = 0;  ///< 0 if split.size is set
  bool counts_vcpus = true;
  Bytes master_memory{};
  double max_master_fraction = 1;
  double startup_threads = 1;
  std::optional<Bytes> page_cache_size{};
  Seconds deadline = infinite_time;  ///< relative; for jobs without their own deadline
  std::optional<double> deadline_factor{};
  FaultConfig faults{};
  JobQueues queues{};
  double profile_error = 0;

  /// Returns the container that YARN grants for `request`.
  Resources normalize_request(Resources request) const {
    return {counts_vcpus ? request.vcpus : 0,
            memory_increment * ((request.memory.value - 1) / memory_increment.value + 1)};
  }
  /// Returns the container of an application master, which is zero if yarn.master_memory is 0.
  Resources get_master_container() const {
    return master_memory.value == 0 ? Resources{} : normalize_request({1, master_memory});
  }
};

/// Returns the parameters of SimulationConfig, except the faults', on which a run with `settings` depends, or
/// all of them if `settings` is null.
Parameters get_config_parameters(const Settings* settings);
SimulationConfig read_simulation_config(const Settings& settings, const Workload& workload,
                                        YarnDefaults defaults = {});

}  // namespace pherosweep
