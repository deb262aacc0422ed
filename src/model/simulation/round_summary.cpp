#include "model/simulation/round_summary.hpp"

#include <algorithm>
#include <numeric>

#include "core/quantile.hpp"

namespace pherosweep {
namespace {

double divide_or_nan(double numerator, double denominator) {
  return denominator > 0 ? numerator / denominator : no_value;
}

/// A saturated resource can exceed its capacity by the engine's tolerance, so that much is clamped to 1. A
/// larger excess indicates a bug, and is left visible.
double compute_utilization(double used, double available) {
  constexpr double tolerance = 1e-3;
  const double fraction = available > 0 ? std::max(0.0, used) / available : 0;
  return fraction > 1 && fraction <= 1 + tolerance ? 1 : fraction;
}

double compute_quantile_or_nan(std::vector<double>& values, double fraction) {
  return values.empty() ? no_value : select_quantile(values, fraction, QuantileRule::nearest_rank);
}

void add_job_counts(Metrics& metrics, const std::vector<JobMetrics>& jobs) {
  for (const JobMetrics& job : jobs) {
    metrics.jobs_failed += job.failed;
    metrics.jobs_dropped += job.dropped;
    metrics.maps += job.maps;
    metrics.reduces += job.reduces;
    metrics.nnle += job.nnle;
    metrics.makespan = std::max(metrics.makespan, job.finish - jobs.front().submit);
    if (!std::isnan(job.deadline) && (!job.is_complete() || job.finish > job.deadline))
      ++metrics.deadline_misses;
    if (std::isinf(job.planned_finish)) ++metrics.deadlines_infeasible;
  }
  metrics.abc = metrics.abc_rack + metrics.abc_cross_rack;
}

void add_job_latencies(Metrics& metrics, const std::vector<JobMetrics>& jobs) {
  std::vector<double> latencies;
  double slowdown_sum = 0;
  double speed_factor_sum = 0;
  double squared_speed_factor_sum = 0;
  for (const JobMetrics& job : jobs) {
    if (!job.is_complete()) continue;
    metrics.flow_time += latencies.emplace_back(job.latency);
    metrics.job_latency_bound += job.latency_bound;
    slowdown_sum += job.latency / job.nominal_time;
    // Only a job with no data and no launch delay can take no time.
    const double speed_factor = job.latency > 0 ? job.nominal_time / job.latency : 1;
    speed_factor_sum += speed_factor;
    squared_speed_factor_sum += speed_factor * speed_factor;
  }
  metrics.jobs = static_cast<double>(latencies.size());
  metrics.job_latency = divide_or_nan(metrics.flow_time, metrics.jobs);
  metrics.job_latency_bound = divide_or_nan(metrics.job_latency_bound, metrics.jobs);
  metrics.job_latency_p95 = compute_quantile_or_nan(latencies, 0.95);
  metrics.job_latency_p99 = compute_quantile_or_nan(latencies, 0.99);
  metrics.slowdown = divide_or_nan(slowdown_sum, metrics.jobs);
  metrics.fairness =
      divide_or_nan(speed_factor_sum * speed_factor_sum, metrics.jobs * squared_speed_factor_sum);
}

void add_hardware_metrics(Metrics& metrics, const Cluster& cluster,
                          const TransferManager::UsageCounters& counters) {
  // `get_resource` returns the disk or link to count for each of `workers`.
  const auto get_utilization = [&](const std::vector<VmId>& workers, auto get_resource) {
    double bytes = 0;
    Rate capacity;
    for (const VmId vm : workers) {
      bytes += counters.bytes_by_resource[get_resource(cluster.vms[vm])];
      capacity += cluster.capacities[get_resource(cluster.vms[vm])];
    }
    return compute_utilization(bytes, capacity.value * metrics.makespan);
  };
  metrics.disk_utilisation =
      get_utilization(cluster.select_one_worker_per(&Vm::disk), [](const Vm& vm) { return vm.disk; });
  metrics.network_utilisation = get_utilization(cluster.select_one_worker_per(&Vm::host),
                                                [&](const Vm& vm) { return cluster.hosts[vm.host].nic.out; });
  metrics.uplink_utilisation = get_utilization(cluster.select_one_worker_per(&Vm::rack), [&](const Vm& vm) {
    return cluster.racks[vm.rack].uplink.out;
  });
  for (const VmId vm : cluster.select_one_worker_per(&Vm::rack))
    metrics.cross_rack_bytes += counters.bytes_by_resource[cluster.racks[cluster.vms[vm].rack].uplink.out];
  metrics.reserved_bytes = counters.reserved_bytes;

  double idle_watts = 0;
  for (const HostId host : cluster.hosts.get_ids())
    idle_watts += cluster.get_power_curve(host).get_idle_power();
  metrics.dynamic_energy = counters.dynamic_energy;
  metrics.energy = idle_watts * metrics.makespan + counters.dynamic_energy;
}

void add_vm_metrics(Metrics& metrics, const Cluster& cluster, ResourceTime resource_time) {
  for (const Vm& vm : cluster.vms) metrics.vcpus += static_cast<double>(vm.resources.vcpus);
  metrics.vcpu_seconds = metrics.vcpus * metrics.makespan;
  Resources worker_resources;
  for (const VmId vm : cluster.get_workers()) worker_resources += cluster.vms[vm].resources;
  metrics.vcpu_utilisation = compute_utilization(
      resource_time.vcpu_seconds, static_cast<double>(worker_resources.vcpus) * metrics.makespan);

  metrics.memory_utilisation =
      compute_utilization(resource_time.byte_seconds, worker_resources.memory.to_double() * metrics.makespan);
}

}  // namespace

Metrics summarize_round(Metrics metrics, const Cluster& cluster, RoundMeasurements measurements) {
  add_job_counts(metrics, measurements.jobs);
  add_job_latencies(metrics, measurements.jobs);
  std::vector<double>& map_latencies = measurements.map_latencies;
  metrics.map_latency =
      divide_or_nan(std::accumulate(map_latencies.begin(), map_latencies.end(), 0.0), metrics.maps);
  metrics.map_latency_p99 = compute_quantile_or_nan(map_latencies, 0.99);
  metrics.reduce_latency = divide_or_nan(metrics.reduce_latency, metrics.reduces);
  add_hardware_metrics(metrics, cluster, measurements.usage);
  add_vm_metrics(metrics, cluster, measurements.resource_time);
  return metrics;
}

}  // namespace pherosweep
