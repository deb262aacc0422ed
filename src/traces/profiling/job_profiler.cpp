#include "traces/profiling/job_profiler.hpp"

#include <algorithm>

#include "core/string_utils.hpp"
#include "traces/profiling/contention.hpp"

namespace pherosweep {
namespace {

/// A job's maps are I/O-bound if they took more than this multiple of their CPU time, and their mean input is
/// at least `min_io_bound_input`.
constexpr double io_bound_time_ratio = 1.25;
constexpr Bytes min_io_bound_input{16'000'000};
/// A reducer with less input than this has a negligible cost per byte.
constexpr Bytes min_reducer_input{1000};
constexpr Rate max_speed{1e12};
constexpr Seconds max_cost{365 * 86400.0};

Seconds clamp_to_nonnegative(Seconds time) {
  return std::max(time, Seconds{});
}

Seconds get_last_end_time(const RecordedJob& job, TaskKind kind) {
  Seconds last_end_time = job.submit_time;
  for (const RecordedAttempt& attempt : job.attempts) {
    if (attempt.kind == kind && attempt.has_succeeded())
      last_end_time = std::max(last_end_time, attempt.reported_end);
  }
  return last_end_time;
}

std::string normalize_queue_name(std::string_view recorded_name) {
  std::string name = to_lower_case(recorded_name.starts_with("root.")
                                       ? recorded_name.substr(std::string_view("root.").size())
                                       : recorded_name);
  std::ranges::replace_if(
      name, [](char character) { return !is_valid_name(std::string("a") + character); }, '_');
  return name == "default" ? "" : name;
}

class JobProfiler {
 public:
  JobProfiler(const Trace& trace, const RecordedCluster& cluster) : trace_(trace), cluster_(cluster) {
    // An SLS trace gives container durations for a simulator without contention.
    if (trace.format == Trace::Format::sls) cluster_.vcpus = 1e9, cluster_.task_overhead = {};
    for (const RecordedJob& job : trace.recorded_jobs) {
      const Seconds map_phase_end = get_last_end_time(job, TaskKind::map);
      std::vector<ResourceUsage>& job_usages = usages_.emplace_back();
      for (const RecordedAttempt& attempt : job.attempts)
        job_usages.push_back({cluster_.task_overhead, get_idle_end_time(attempt, map_phase_end)});
    }
    constexpr int pass_count = 4;
    for (int pass = 1; pass < pass_count; ++pass) {
      compute_cpu_usage(trace, cluster_, usages_);
      update_reducer_startups();
    }
    compute_cpu_usage(trace, cluster_, usages_);
    compute_disk_usage(trace, cluster_, usages_);
  }

  JobSpec profile_job(std::size_t index) const {
    const RecordedJob& job = trace_.recorded_jobs[index];
    JobSpec spec = make_default_job();
    auto profile = std::make_shared<JobProfile>();
    add_reducers(job, usages_[index], spec, *profile);
    add_maps(job, usages_[index], spec, *profile);
    spec.map.container = apply_container_defaults(job.containers.map);
    spec.reduce.container = apply_container_defaults(job.containers.reduce);
    spec.submit_time = job.submit_time;
    spec.queue = normalize_queue_name(job.queue);
    spec.setup_time = std::min(job.setup_duration, max_cost);
    spec.ends_in_failure = job.status != JobStatus::succeeded;
    if (!spec.ends_in_failure && trace_.format != Trace::Format::sls)
      spec.cleanup_time = std::clamp(job.finish_time - std::max(get_last_end_time(job, TaskKind::map),
                                                                get_last_end_time(job, TaskKind::reduce)),
                                     Seconds{}, max_cost);
    spec.recorded_profile = std::move(profile);
    return spec;
  }

 private:
  /// Returns the time until which a reducer that started before `map_phase_end` was mostly idle: the end of
  /// its shuffle. Returns 0 for other attempts.
  Seconds get_idle_end_time(const RecordedAttempt& attempt, Seconds map_phase_end) const {
    const Seconds start_time = attempt.reported_end - (attempt.end - attempt.start);
    if (attempt.kind == TaskKind::map || start_time >= map_phase_end || trace_.format == Trace::Format::sls)
      return {};
    return attempt.shuffle_end.value_or(attempt.start + (map_phase_end - start_time));
  }

  /// Returns the CPU time spent on the input according to the attempt's CPU counter, net of the fixed
  /// overhead.
  std::optional<Seconds> get_counter_cpu_time(const RecordedAttempt& attempt) const {
    return attempt.cpu_time ? std::optional(clamp_to_nonnegative(*attempt.cpu_time - cluster_.overhead_cpu))
                            : std::nullopt;
  }

  /// Returns the time spent sorting and reducing. A reducer that waited for maps may have sorted meanwhile,
  /// which only its CPU counter shows.
  Seconds estimate_reducer_work(const RecordedAttempt& attempt, const ResourceUsage& usage) const {
    if (attempt.shuffled_bytes < min_reducer_input) return {};
    const std::optional<Seconds> counter_time = get_counter_cpu_time(attempt);
    if (usage.idle_until.value > 0)
      return std::max(usage.processing_cpu_time,
                      std::min(counter_time.value_or(Seconds{}), attempt.end - usage.startup_end));
    const Seconds observed_time = clamp_to_nonnegative(usage.startup_cpu_time + usage.processing_cpu_time -
                                                       attempt.shuffled_bytes / cluster_.nic_bandwidth);
    const Seconds net_time = clamp_to_nonnegative(observed_time - cluster_.task_overhead);
    // Time that is neither in the CPU counter nor plausible as overhead was spent waiting on the input, so it
    // counts as work too.
    return counter_time ? std::clamp(*counter_time, clamp_to_nonnegative(net_time - cluster_.task_overhead),
                                     observed_time)
                        : net_time;
  }

  /// Returns a reducer's fixed overhead: the time spent neither processing nor fetching its input.
  Seconds estimate_reducer_startup(const RecordedAttempt& attempt, const ResourceUsage& usage) const {
    if (usage.idle_until.value > 0)
      return usage.startup_cpu_time +
             (attempt.shuffled_bytes < min_reducer_input ? usage.processing_cpu_time : Seconds{});
    return clamp_to_nonnegative(usage.startup_cpu_time + usage.processing_cpu_time -
                                attempt.shuffled_bytes / cluster_.nic_bandwidth -
                                estimate_reducer_work(attempt, usage));
  }

  void update_reducer_startups() {
    for (std::size_t job = 0; job < usages_.size(); ++job) {
      for (std::size_t index = 0; index < usages_[job].size(); ++index) {
        const RecordedAttempt& attempt = trace_.recorded_jobs[job].attempts[index];
        ResourceUsage& usage = usages_[job][index];
        if (attempt.kind == TaskKind::reduce && attempt.has_succeeded() && usage.idle_until.value == 0)
          usage.startup_demand =
              std::min(estimate_reducer_startup(attempt, usage), cluster_.task_overhead * 2);
      }
    }
  }

  /// Converts `time` to the reference frequency.
  Seconds to_reference_time(Seconds time) const {
    return std::min(time * cluster_.get_speed_factor(), max_cost);
  }

  /// Returns the indices of the successful attempts of `kind`, ordered by task index.
  static std::vector<std::size_t> find_successful_attempts(const RecordedJob& job, TaskKind kind) {
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < job.attempts.size(); ++index) {
      if (job.attempts[index].kind == kind && job.attempts[index].has_succeeded()) indices.push_back(index);
    }
    std::ranges::sort(indices, [&](std::size_t lhs, std::size_t rhs) {
      return job.attempts[lhs].task_index < job.attempts[rhs].task_index;
    });
    return indices;
  }

  void add_reducers(const RecordedJob& job, const std::vector<ResourceUsage>& usages, JobSpec& spec,
                    JobProfile& profile) const {
    const std::vector<std::size_t> attempt_indices = find_successful_attempts(job, TaskKind::reduce);
    Seconds work;
    Seconds sort_time;
    Seconds reduce_time;
    for (const std::size_t index : attempt_indices) {
      const RecordedAttempt& attempt = job.attempts[index];
      spec.shuffle_bytes += attempt.shuffled_bytes;
      spec.output_bytes += attempt.written_bytes;
      work += to_reference_time(estimate_reducer_work(attempt, usages[index]));
      if (!attempt.shuffle_end || !attempt.sort_end) continue;
      sort_time += to_reference_time(clamp_to_nonnegative(*attempt.sort_end - *attempt.shuffle_end));
      reduce_time += to_reference_time(clamp_to_nonnegative(attempt.end - *attempt.sort_end));
    }
    spec.reducer_count = static_cast<int>(attempt_indices.size());
    for (const std::size_t index : attempt_indices) {
      const RecordedAttempt& attempt = job.attempts[index];
      const double fraction = spec.shuffle_bytes.value > 0 ? attempt.shuffled_bytes / spec.shuffle_bytes : 0;
      const Seconds reducer_work = to_reference_time(estimate_reducer_work(attempt, usages[index]));
      profile.reducers.push_back({fraction,
                                  to_reference_time(estimate_reducer_startup(attempt, usages[index])),
                                  reducer_work.value > 0 ? reducer_work / work / fraction : 1e-3});
      spec.reduce.startup_time += profile.reducers.back().startup_time * (1.0 / spec.reducer_count);
    }
    // Work beyond `post_shuffle_time` was sorting that overlapped the shuffle.
    const Seconds post_shuffle_time = sort_time + reduce_time;
    const double reduce_fraction =
        post_shuffle_time.value > 0 ? reduce_time / std::max(post_shuffle_time, work) : 1;
    const auto compute_speed = [&](double fraction) {
      return (work * fraction).value > 0 ? std::min(max_speed, spec.shuffle_bytes / (work * fraction))
                                         : max_speed;
    };
    spec.reduce.speed = compute_speed(reduce_fraction);
    spec.merge_speed = compute_speed(1 - reduce_fraction);
  }

  void add_maps(const RecordedJob& job, const std::vector<ResourceUsage>& usages, JobSpec& spec,
                JobProfile& profile) const {
    const std::vector<std::size_t> attempt_indices = find_successful_attempts(job, TaskKind::map);
    Seconds observed_time;
    Seconds counter_time;
    double disk_bytes = 0;
    Bytes written_bytes = spec.shuffle_bytes;
    for (const std::size_t index : attempt_indices) {
      const RecordedAttempt& attempt = job.attempts[index];
      spec.input_bytes += std::max(attempt.read_bytes, Bytes{1});
      spec.output_bytes += attempt.written_bytes;
      written_bytes += attempt.written_bytes;
      disk_bytes += usages[index].disk_bytes;
      observed_time += usages[index].processing_cpu_time;
      counter_time += get_counter_cpu_time(attempt).value_or(usages[index].processing_cpu_time);
    }
    const auto map_count = static_cast<std::int64_t>(std::max<std::size_t>(attempt_indices.size(), 1));
    const bool is_io_bound = observed_time > counter_time * io_bound_time_ratio &&
                             spec.input_bytes >= min_io_bound_input * map_count;
    const double read_disk_bytes = disk_bytes - written_bytes.to_double();
    // I/O-bound maps used the disks' full bandwidth. Other maps are assumed to have read from the page cache,
    // unless the disks could have supplied twice their input.
    const auto compute_disk_cost = [&](const ResourceUsage& usage, Bytes input) {
      if (!is_io_bound) return read_disk_bytes >= 2 * spec.input_bytes.to_double() ? 1.0 : 0.0;
      return std::clamp(usage.disk_bytes / input.to_double() * (read_disk_bytes / std::max(disk_bytes, 1.0)),
                        0.1, 100.0);
    };

    Seconds work;
    for (const std::size_t index : attempt_indices) {
      const RecordedAttempt& attempt = job.attempts[index];
      const ResourceUsage& usage = usages[index];
      const Seconds map_work = is_io_bound ? std::min(usage.processing_cpu_time,
                                                      get_counter_cpu_time(attempt).value_or(infinite_time))
                                           : usage.processing_cpu_time;
      JobProfile::Block& block = profile.blocks.emplace_back();
      block.bytes = std::max(attempt.read_bytes, Bytes{1});
      block.startup_time = to_reference_time(usage.startup_cpu_time);
      block.cpu_time = to_reference_time(map_work);
      block.disk_cost = compute_disk_cost(usage, block.bytes);
      block.replica_nodes = job.replica_nodes[attempt.task_index];
      work += block.cpu_time;
      spec.map.startup_time += block.startup_time * (1 / static_cast<double>(map_count));
    }
    if (attempt_indices.empty()) profile.blocks.emplace_back().bytes = spec.input_bytes = {1};
    spec.map.speed = std::min(max_speed, spec.input_bytes / work);
  }

  const Trace& trace_;
  RecordedCluster cluster_;
  ResourceUsages usages_;
};

}  // namespace

std::vector<JobSpec> profile_jobs(const Trace& trace, const RecordedCluster& cluster) {
  const JobProfiler profiler(trace, cluster);
  Seconds first_submit = infinite_time;
  for (const RecordedJob& job : trace.recorded_jobs) first_submit = std::min(first_submit, job.submit_time);
  std::vector<JobSpec> specs;
  for (std::size_t index = 0; index < trace.recorded_jobs.size(); ++index)
    specs.emplace_back(profiler.profile_job(index)).submit_time -= first_submit;
  return specs;
}

}  // namespace pherosweep
