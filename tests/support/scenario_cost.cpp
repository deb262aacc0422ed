#include "support/scenario_cost.hpp"

#include <algorithm>

#include "aco/aco_options.hpp"
#include "scenario/parameter_registry.hpp"

namespace pherosweep {
namespace {

/// Returns the value of a numeric parameter, or 0 if it is unset or the run does not read it.
double get_number(const Settings& settings, const Parameters& read_parameters, std::string_view name) {
  const Parameter* parameter = find_parameter(read_parameters, name);
  return parameter != nullptr && settings.has_value(*parameter) ? settings.get_number(*parameter) : 0;
}

/// The totals of one round.
struct WorkEstimate {
  double flow_count = 0;
  double task_count = 0;
  double slice_count = 0;
  double serial_time = 0;  ///< seconds, if one task ran at a time on the slowest hardware
};

WorkEstimate estimate_work(const Scenario& scenario) {
  const SimulationConfig& config = scenario.config;
  const ClusterSpec& cluster = scenario.cluster;
  const auto replica_count = static_cast<double>(std::min(config.replication, cluster.get_vm_count()));
  const Rate bandwidth = std::min({cluster.disk_bandwidth, cluster.nic_bandwidth, cluster.uplink_bandwidth});
  double slowdown = 0;
  for (const HostType& type : cluster.host_types)
    slowdown = std::max(slowdown, reference_frequency / type.frequency);
  if (config.faults.straggler_probability > 0) slowdown *= config.faults.straggler_slowdown;
  WorkEstimate work;
  for (const JobSpec& job : scenario.workload->jobs) {
    const double slice_count = 1 + job.input_bytes / std::min(config.block_size, config.split_size);
    const double map_count = 1 + job.input_bytes / config.split_size;
    const Bytes output = job.reducer_count > 0 ? job.output_bytes : job.get_map_output_bytes();
    work.slice_count += slice_count;
    work.task_count += map_count + job.reducer_count;
    work.flow_count +=
        map_count * (1 + job.reducer_count) +
        (slice_count + job.reducer_count + output / config.block_size) * (1 + replica_count / 3);
    const Seconds compute_time = job.input_bytes / job.map.speed + job.shuffle_bytes / job.reduce.speed +
                                 job.map.startup_time * map_count +
                                 job.reduce.startup_time * job.reducer_count;
    const double thread_count =
        config.counts_vcpus
            ? 1
            : static_cast<double>(std::max(job.map.container.vcpus, job.reduce.container.vcpus));
    work.serial_time += compute_time.value * slowdown * thread_count +
                        (job.input_bytes.to_double() + 4 * job.shuffle_bytes.to_double() +
                         output.to_double() * replica_count) /
                            bandwidth.value;
  }
  work.serial_time += work.task_count * (config.launch_delay + config.heartbeat_interval * 2).value;
  return work;
}

/// Returns the number of timer events per simulated second that the policies and the interference model
/// cause.
double estimate_timer_rate(const Settings& settings, const Parameters& read_parameters) {
  const auto has_value = [&](std::string_view name, const char* value) {
    const Parameter& parameter = *find_parameter(read_parameters, name);
    return settings.has_value(parameter) && settings.get_string(parameter) == value;
  };
  double rate = has_value("speculation", "none") ? 0 : 1;
  if (has_value("cluster.interference", "random")) rate += 5;
  if (has_value("scheduler", "deadline") || has_value("scheduler", "forager")) rate += 0.3;
  if (const Parameter* preemption = find_parameter(read_parameters, "fair.preemption"))
    rate += settings.has_value(*preemption) ? 1 : 0;
  for (const char* name : {"least_work.interval", "dynamic_priority.interval"}) {
    if (const double interval = get_number(settings, read_parameters, name); interval > 0)
      rate += 1 / interval;
  }
  return rate;
}

/// Returns the seconds for which jobs may be active while no task runs.
double estimate_wait_time(const Scenario& scenario, const Settings& settings,
                          const Parameters& read_parameters) {
  double wait_time = 0;
  for (const char* name : {"faults.node_timeout", "faults.fetch_timeout", "least_work.start_delay",
                           "least_work.calm", "least_work.interval"})
    wait_time += get_number(settings, read_parameters, name);
  return wait_time * static_cast<double>(scenario.workload->jobs.size());
}

}  // namespace

double estimate_setup_cost(const Settings& settings) {
  const auto get_parameter_value = [&](const char* name) {
    return get_number(settings, get_all_parameters(), name);
  };
  double cost = get_parameter_value("cluster.racks") * get_parameter_value("cluster.hosts_per_rack") +
                get_parameter_value("cluster.vms") + get_parameter_value("cluster.vcpus") / 4;
  for (const Record& job : settings.get_records(get_job_parameter()))
    cost += job.numeric_fields.contains("count") ? 10 * job.numeric_fields.at("count") : 0;
  return cost;
}

double estimate_run_cost(const Scenario& scenario, const Settings& settings) {
  constexpr double cost_per_timer = 0.02;
  constexpr double cost_per_offer = 0.002;
  constexpr double cost_per_ant_choice = 0.01;
  const SimulationConfig& config = scenario.config;
  const Parameters read_parameters = get_used_parameters(settings);
  const auto get_parameter_value = [&](const char* name) {
    return get_number(settings, read_parameters, name);
  };
  const WorkEstimate work = estimate_work(scenario);
  const auto vm_count = static_cast<double>(scenario.cluster.get_vm_count());
  const double attempt_count =
      std::min<double>(config.faults.max_task_failures, 1 / (1.001 - config.faults.task_failure_probability));
  const double busy_time =
      (work.serial_time + work.task_count * get_parameter_value("reconfigure.hot_plug")) * attempt_count;
  const double timer_rate = estimate_timer_rate(settings, read_parameters);
  const double active_time =
      busy_time + (timer_rate > 0 ? estimate_wait_time(scenario, settings, read_parameters) : 0);
  double slot_count = 0;
  for (const Flavour& flavor : scenario.cluster.flavours) {
    for (const auto* containers :
         {&scenario.workload->map_containers, &scenario.workload->reduce_containers}) {
      for (const Resources container : *containers)
        slot_count +=
            static_cast<double>(flavor.count) *
            static_cast<double>(flavor.resources.count_fitting(config.normalize_request(container)));
    }
  }
  const double tour_count = get_parameter_value("aco.colonies") * get_parameter_value("aco.ants") *
                            get_parameter_value("aco.iterations");
  return config.round_count *
         (work.flow_count * attempt_count + work.task_count * (vm_count + slot_count / 100) / 100 +
          active_time * (timer_rate * cost_per_timer * (1 + vm_count / 100) +
                         cost_per_offer * vm_count / config.heartbeat_interval.value) +
          tour_count * work.slice_count * cost_per_ant_choice);
}

}  // namespace pherosweep
