#include "scenario/scenario_validation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/yarn/app_master_launcher.hpp"
#include "scenario/parameter_registry.hpp"

namespace pherosweep {
namespace {

constexpr double max_blocks_per_file = 2e7;
constexpr double max_replicas_per_file = 2e8;

Parameters find_parameters(std::initializer_list<const char*> names) {
  Parameters parameters;
  for (const char* name : names) parameters.push_back(find_parameter(get_all_parameters(), name));
  return parameters;
}

void check_containers(const Scenario& scenario, const std::vector<Resources>& requests,
                      const char* task_kind_name, const Settings& settings) {
  for (const Resources request : requests) {
    const Resources container = scenario.config.normalize_request(request);
    const std::size_t worker_count = scenario.cluster.count_fitting_workers(container);
    if (worker_count > scenario.config.faults.node_failure_count) continue;
    if (worker_count > 0) {
      throw settings.make_conflict_error(
          {&get_lost_nodes_parameter()},
          fmt::format("could leave no worker for a {}'s container of {}; allowed: at most {}", task_kind_name,
                      container.to_string(), worker_count - 1));
    }
    std::string flavor_descriptions;
    for (const Flavour& flavor : scenario.cluster.flavours) {
      if (scenario.cluster.count_fitting_workers(flavor.resources) > 0) {
        flavor_descriptions += fmt::format("{}{} ({})", flavor_descriptions.empty() ? "" : ", ", flavor.name,
                                           flavor.resources.to_string());
      }
    }
    throw settings.make_conflict_error(
        find_parameters({"workload.job", "workload.trace", "cluster.vm_mix", "cluster.flavours",
                         "yarn.memory_increment", "cluster.vms", "cluster.masters"}),
        fmt::format("a {}'s container of {} fits no VM; allowed: no larger than one of {}", task_kind_name,
                    container.to_string(), flavor_descriptions));
  }
}

void check_app_master_fits(const Scenario& scenario, const Settings& settings) {
  const Resources master_container = scenario.config.get_master_container();
  if (master_container == Resources{}) return;
  const Resources task_container = get_max_container(*scenario.workload, scenario.config);
  if (scenario.cluster.count_fitting_workers(master_container + task_container) >
      scenario.config.faults.node_failure_count)
    return;
  throw settings.make_conflict_error(
      find_parameters({"yarn.master_memory", "cluster.vm_mix", "cluster.flavours", "faults.lost_nodes"}),
      fmt::format("no worker is guaranteed to fit an application master's {} together with a task's {}",
                  master_container.to_string(), task_container.to_string()));
}

void check_rounds(const Scenario& scenario, const Settings& settings) {
  constexpr std::size_t max_total_jobs = 10 * max_job_count;
  const std::size_t job_count =
      scenario.workload->jobs.size() * static_cast<std::size_t>(scenario.config.round_count);
  if (job_count <= max_total_jobs) return;
  throw settings.make_conflict_error(
      find_parameters({"workload.rounds", "workload.job", "workload.trace"}),
      fmt::format("gives {} jobs in all rounds; the limit is {}", job_count, max_total_jobs));
}

void check_file_sizes(const Scenario& scenario, const Settings& settings) {
  const SimulationConfig& config = scenario.config;
  const double block_count =
      scenario.workload->max_file_size / std::min(config.block_size, config.split_size);
  if (block_count <= max_blocks_per_file &&
      block_count * static_cast<double>(config.replication) <= max_replicas_per_file) {
    return;
  }
  throw settings.make_conflict_error(
      find_parameters({"workload.input", "workload.job", "workload.trace", "hdfs.block_size", "split.size",
                       "hdfs.replication"}),
      fmt::format("a job has a file of {:.0f} blocks or splits; the limit is {:.0f}, and {:.0f} replicas",
                  block_count, max_blocks_per_file, max_replicas_per_file));
}

/// Byte counts are 64-bit integers, so each total that the model computes must stay below 2^63.
void check_byte_totals(const Scenario& scenario, const Settings& settings) {
  constexpr double max_total_bytes = 0x1p62;
  // Map output is written and fetched, and then spilled and read back.
  constexpr double shuffle_disk_passes = 4;
  const SimulationConfig& config = scenario.config;
  const auto replica_count = static_cast<double>(
      std::min(config.replication, scenario.cluster.get_vm_count() - scenario.cluster.master_count));
  double disk_bytes = 0;
  double requested_memory = 0;
  for (const JobSpec& job : scenario.workload->jobs) {
    disk_bytes = std::max(
        disk_bytes, job.input_bytes.to_double() +
                        (job.reducer_count > 0 ? shuffle_disk_passes * job.shuffle_bytes.to_double() +
                                                     job.output_bytes.to_double() * replica_count
                                               : job.get_map_output_bytes().to_double() * replica_count));
    const double map_count = 1 + job.input_bytes / std::min(config.block_size, config.split_size);
    requested_memory += config.normalize_request(job.map.container).memory.to_double() * map_count +
                        config.normalize_request(job.reduce.container).memory.to_double() * job.reducer_count;
  }
  if (disk_bytes > max_total_bytes) {
    throw settings.make_conflict_error(
        find_parameters({"workload.input", "workload.job", "workload.trace", "hdfs.replication"}),
        fmt::format("a job reads and writes {:.3g} bytes, counting every replica; the limit is {:.3g}",
                    disk_bytes, max_total_bytes));
  }
  if (requested_memory > max_total_bytes) {
    throw settings.make_conflict_error(
        find_parameters({"workload.input", "workload.job", "workload.trace", "yarn.memory_increment"}),
        fmt::format("all tasks together request {:.3g} bytes of memory; the limit is {:.3g}",
                    requested_memory, max_total_bytes));
  }
}

}  // namespace

void validate_scenario(const Scenario& scenario, const Settings& settings) {
  check_rounds(scenario, settings);
  check_containers(scenario, scenario.workload->map_containers, "map", settings);
  check_containers(scenario, scenario.workload->reduce_containers, "reducer", settings);
  check_app_master_fits(scenario, settings);
  check_file_sizes(scenario, settings);
  check_byte_totals(scenario, settings);
}

}  // namespace pherosweep
