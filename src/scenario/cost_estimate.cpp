#include "scenario/cost_estimate.hpp"

#include <algorithm>

#include "aco/aco_options.hpp"
#include "scenario/policy_selection.hpp"

namespace pherosweep {
namespace {

// Orders of magnitude from the benchmarks. Callers scale the estimate by the run times that they measure.
constexpr Seconds time_per_run{5e-6};
constexpr Seconds time_per_machine{3e-7};
constexpr Seconds time_per_block{2.5e-6};
constexpr Seconds time_per_fetch{5e-7};
constexpr Seconds time_per_candidate{4e-10};
constexpr double exact_mode_slowdown = 2;

}  // namespace

Seconds estimate_cpu_time(const Scenario& scenario, const Settings& settings) {
  const SimulationConfig& config = scenario.config;
  const auto vm_count = static_cast<double>(scenario.cluster.get_vm_count());
  double machine_count = vm_count;
  for (const HostType& type : scenario.cluster.host_types) machine_count += static_cast<double>(type.count);
  double read_block_count = 0;
  double written_block_count = 0;
  double fetch_count = 0;
  for (const JobSpec& job : scenario.workload->jobs) {
    read_block_count += job.recorded_profile
                            ? static_cast<double>(job.recorded_profile->blocks.size())
                            : 1 + job.input_bytes / std::min(config.block_size, config.split_size);
    written_block_count += job.reducer_count + job.output_bytes / config.block_size;
    fetch_count += job.reducer_count * (1 + job.input_bytes / config.split_size);
  }
  Seconds cpu_time =
      time_per_run + time_per_machine * machine_count +
      (time_per_block * (read_block_count + written_block_count) + time_per_fetch * fetch_count) *
          (config.is_exact ? exact_mode_slowdown : 1);
  if (uses_colonies(settings)) {
    cpu_time += time_per_candidate * read_aco_options(settings).get_max_tour_count() * read_block_count *
                std::min(vm_count, static_cast<double>(config.replication));
  }
  return cpu_time * config.round_count;
}

}  // namespace pherosweep
