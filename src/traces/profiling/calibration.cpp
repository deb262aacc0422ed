#include "traces/profiling/calibration.hpp"

#include <algorithm>
#include <map>

#include "core/quantile.hpp"
#include "traces/profiling/contention.hpp"
#include "traces/profiling/job_profiler.hpp"

namespace pherosweep {
namespace {

/// A task whose input size is between these bounds has warmed up its JVM, but spends negligible time on the
/// input itself.
constexpr Bytes min_warm_input{1'000'000};
constexpr Bytes max_small_input{10'000'000};
constexpr std::size_t min_sample_size = 3;

std::optional<double> compute_quantile(std::vector<double> values, double probability) {
  if (values.size() < min_sample_size) return std::nullopt;
  return select_quantile(values, probability, QuantileRule::nearest_index);
}

std::optional<Seconds> to_nonnegative_seconds(std::optional<double> seconds) {
  return seconds ? std::optional(Seconds{std::max(0.0, *seconds)}) : std::nullopt;
}

struct SmallTask {
  const RecordedAttempt* attempt;
  std::size_t job_index;
  std::size_t attempt_index;
};

/// Returns the successful attempts with a small input, except reducers that may have waited for maps.
std::vector<SmallTask> find_small_tasks(const Trace& trace, const std::vector<bool>& is_used) {
  std::vector<SmallTask> tasks;
  for (std::size_t job = 0; job < is_used.size(); ++job) {
    const std::vector<RecordedAttempt>& attempts = trace.recorded_jobs[job].attempts;
    Seconds map_phase_end;
    for (const RecordedAttempt& attempt : attempts)
      map_phase_end = std::max(map_phase_end, attempt.kind == TaskKind::map ? attempt.end : Seconds{});
    for (std::size_t index = 0; index < attempts.size() && is_used[job]; ++index) {
      const RecordedAttempt& attempt = attempts[index];
      if (attempt.has_succeeded() && attempt.get_input_bytes() < max_small_input &&
          (attempt.kind == TaskKind::map || attempt.start >= map_phase_end))
        tasks.push_back({&attempt, job, index});
    }
  }
  return tasks;
}

/// Returns the CPU time that each of `tasks` received, assuming that a small task consists only of startup.
std::vector<double> compute_startup_cpu_times(const Trace& trace, const RecordedCluster& cluster,
                                              const std::vector<SmallTask>& tasks) {
  ResourceUsages usages;
  for (const RecordedJob& job : trace.recorded_jobs)
    usages.emplace_back(job.attempts.size(), ResourceUsage{cluster.task_overhead});
  for (const SmallTask& task : tasks)
    usages[task.job_index][task.attempt_index].startup_demand = task.attempt->end - task.attempt->start;
  compute_cpu_usage(trace, cluster, usages);
  std::vector<double> times(tasks.size());
  std::ranges::transform(tasks, times.begin(), [&](const SmallTask& task) {
    return usages[task.job_index][task.attempt_index].startup_cpu_time.value;
  });
  return times;
}

/// Returns the thread count that minimizes the dispersion of the small tasks' startup CPU times, across
/// levels of contention. Warm and cold tasks are compared separately.
std::optional<double> fit_startup_threads(const Trace& trace, RecordedCluster cluster,
                                          const std::vector<SmallTask>& tasks) {
  constexpr int step_count = 60;
  std::vector<double> dispersions;
  for (int step = 0; step <= step_count; ++step) {
    cluster.startup_threads = 1 + step / 20.0;
    const std::vector<double> times = compute_startup_cpu_times(trace, cluster, tasks);
    dispersions.push_back(0);
    for (const bool is_warm : {false, true}) {
      std::vector<double> group_times;
      for (std::size_t index = 0; index < times.size(); ++index) {
        if ((tasks[index].attempt->get_input_bytes() >= min_warm_input) == is_warm)
          group_times.push_back(times[index]);
      }
      const double median = compute_quantile(group_times, 0.5).value_or(0);
      for (const double time : group_times)
        dispersions.back() += median > 0 ? std::abs(time / median - 1) : 0;
    }
  }
  const auto [min_it, max_it] = std::ranges::minmax_element(dispersions);
  if (*max_it - *min_it < 1e-9) return std::nullopt;
  return 1 + static_cast<double>(min_it - dispersions.begin()) / 20;
}

/// Appends the times from the end of a task to the start of the task that replaces it, on nodes that `job`
/// had filled.
void append_container_reuse_gaps(const RecordedJob& job, std::vector<double>& gaps) {
  std::map<std::pair<std::optional<std::uint32_t>, TaskKind>,
           std::pair<std::vector<Seconds>, std::vector<Seconds>>>
      times;
  for (const RecordedAttempt& attempt : job.attempts) {
    if (!attempt.has_succeeded()) continue;
    auto& [starts, ends] = times[{attempt.node, attempt.kind}];
    starts.push_back(attempt.start);
    ends.push_back(attempt.end);
  }
  for (auto& [key, node_times] : times) {
    auto& [starts, ends] = node_times;
    std::ranges::sort(starts);
    std::ranges::sort(ends);
    const auto first_wave_end = std::ranges::lower_bound(starts, ends.front());
    for (auto start = first_wave_end; start != starts.end(); ++start)
      gaps.push_back((*start - *(ends.begin() + (start - first_wave_end))).value);
  }
}

/// In the model, a task starts one launch delay after a heartbeat of its application master. That heartbeat
/// comes 1 interval after the job's setup, 0.5 after a container is released, and 1.5 after the last map
/// ends. The three estimates have equal weight.
std::optional<Seconds> fit_launch_delay(const Trace& trace, const std::vector<bool>& is_used,
                                        Seconds heartbeat_interval) {
  std::vector<double> gaps_after_setup;
  std::vector<double> reuse_gaps;
  std::vector<double> gaps_after_maps;
  for (std::size_t index = 0; index < is_used.size(); ++index) {
    if (!is_used[index]) continue;
    const RecordedJob& job = trace.recorded_jobs[index];
    ByKind<Seconds> first_start{infinite_time, infinite_time};
    Seconds map_phase_end;
    for (const RecordedAttempt& attempt : job.attempts) {
      if (!attempt.has_succeeded()) continue;
      first_start[attempt.kind] =
          std::min(first_start[attempt.kind], attempt.reported_end - (attempt.end - attempt.start));
      if (attempt.kind == TaskKind::map) map_phase_end = std::max(map_phase_end, attempt.reported_end);
    }
    if (first_start.map != infinite_time)
      gaps_after_setup.push_back((first_start.map - job.ready_time).value);
    if (first_start.reduce != infinite_time && first_start.reduce > map_phase_end)
      gaps_after_maps.push_back((first_start.reduce - map_phase_end).value);
    append_container_reuse_gaps(job, reuse_gaps);
  }
  double sum = 0;
  double gap_kind_count = 0;
  for (const auto& [gaps, heartbeat_count] :
       {std::pair{&gaps_after_setup, 1.0}, {&reuse_gaps, 0.5}, {&gaps_after_maps, 1.5}}) {
    if (const std::optional<double> gap = compute_quantile(*gaps, 0.5))
      sum += *gap - heartbeat_count * heartbeat_interval.value, ++gap_kind_count;
  }
  return to_nonnegative_seconds(gap_kind_count > 0 ? std::optional(sum / gap_kind_count) : std::nullopt);
}

double compute_mean_disk_cost(const JobSpec& job) {
  double bytes = 0;
  for (const JobProfile::Block& block : job.recorded_profile->blocks)
    bytes += block.bytes.to_double() * block.disk_cost;
  return bytes / job.input_bytes.to_double();
}

/// Returns the median over jobs of the bandwidth at which the job's disk cost (disk bytes per input byte) is
/// 1. That cost is linear in the bandwidth. Uses only jobs whose maps were I/O-bound and outnumbered the
/// cluster's vCPUs.
std::optional<Rate> fit_disk_bandwidth(const Trace& trace, const std::vector<bool>& is_used,
                                       RecordedCluster cluster) {
  const Rate base_bandwidth = cluster.disk_bandwidth;
  const std::vector<JobSpec> base_specs = profile_jobs(trace, cluster);
  cluster.disk_bandwidth = base_bandwidth * 2;
  const std::vector<JobSpec> doubled_specs = profile_jobs(trace, cluster);
  std::vector<double> rates;
  for (std::size_t job = 0; job < is_used.size(); ++job) {
    const double cost = compute_mean_disk_cost(base_specs[job]);
    const double slope = compute_mean_disk_cost(doubled_specs[job]) - cost;
    const auto map_count = static_cast<double>(base_specs[job].recorded_profile->blocks.size());
    const bool fills_cluster = map_count > cluster.vcpus * static_cast<double>(trace.nodes.size());
    if (is_used[job] && fills_cluster && cost > 0 && slope > 0)
      rates.push_back(base_bandwidth.value * (1 + (1 - cost) / slope));
  }
  const std::optional<double> rate = compute_quantile(rates, 0.5);
  return rate > 0 ? std::optional(Rate{rate.value_or(0)}) : std::nullopt;
}

}  // namespace

Calibration calibrate(const Trace& trace, const std::vector<bool>& is_used, RecordedCluster cluster,
                      Seconds heartbeat_interval) {
  Calibration result;
  result.launch_delay = fit_launch_delay(trace, is_used, heartbeat_interval);
  const std::vector<SmallTask> tasks = find_small_tasks(trace, is_used);
  result.startup_threads = fit_startup_threads(trace, cluster, tasks);
  cluster.startup_threads = result.startup_threads.value_or(cluster.startup_threads);

  const std::vector<double> times = compute_startup_cpu_times(trace, cluster, tasks);
  std::vector<double> warm_times;
  std::vector<double> warm_cpu;
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    if (tasks[index].attempt->get_input_bytes() < min_warm_input) continue;
    warm_times.push_back(times[index]);
    if (const std::optional<Seconds> cpu = tasks[index].attempt->cpu_time) warm_cpu.push_back(cpu->value);
  }
  result.task_overhead = to_nonnegative_seconds(compute_quantile(warm_times, 0.5));
  // A JVM is still JIT-compiling when so short a task ends, so the median would underestimate the overhead.
  result.overhead_cpu = to_nonnegative_seconds(compute_quantile(warm_cpu, 0.75));
  cluster.task_overhead = result.task_overhead.value_or(cluster.task_overhead);
  cluster.overhead_cpu = result.overhead_cpu.value_or(cluster.overhead_cpu);
  result.disk_bandwidth = fit_disk_bandwidth(trace, is_used, cluster);
  return result;
}

}  // namespace pherosweep
