#include "policies/scheduling/forager/load_forecast.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <stdexcept>

#include "policies/common/attempt_identity.hpp"
#include "policies/common/progress_reports.hpp"

namespace pherosweep {
namespace {

/// The weight of each interference sample in the exponential moving average, which therefore covers about the
/// last 30 s.
constexpr double sample_weight = 0.2;
constexpr std::int64_t max_sample_count = 12;
/// A ratio of demand to capacity. It is slightly above 1, so that a disk stays busy between two maps.
constexpr double saturation_threshold = 1.15;

/// Returns the output bytes that a map writes synchronously, per byte of its input.
double get_output_ratio(const Job& job) {
  return job.spec->input_bytes.value == 0 || job.is_predicted_buffered
             ? 0
             : job.spec->get_map_output_bytes() / job.spec->input_bytes;
}

double sum_segment_bytes(std::span<const ReadSegment> segments) {
  Bytes bytes;
  for (const ReadSegment& segment : segments) bytes += segment.bytes;
  return bytes.to_double();
}

}  // namespace

LoadForecast::LoadForecast(const View& view)
    : view_(view),
      cluster_(view.cluster),
      tasks_(cluster_.worker_count),
      vm_threads_(cluster_.worker_count),
      host_threads_(cluster_.hosts.size()),
      available_cpu_fractions_(cluster_.hosts.size(), 1),
      vm_by_disk_(cluster_.select_one_worker_per(&Vm::disk)) {
  for (const Rate capacity : cluster_.capacities) loads_.push_back({capacity});
}

void LoadForecast::refresh() {
  if (view_.now < next_refresh_time_) return;
  next_refresh_time_ = view_.now + progress_report_interval;
  if (view_.monitor->has_interference()) read_interference_samples();
  for (const auto& [job, running_job] : running_jobs_) {
    for (const TaskKind kind : task_kinds) read_progress_reports(job, kind);
  }
}

void LoadForecast::set_maps_end_time(JobId job, Seconds end) {
  if (const auto it = running_jobs_.find(job); it != running_jobs_.end()) it->second.maps_end = end;
}

void LoadForecast::read_interference_samples() {
  const ResourceMonitor& monitor = *view_.monitor;
  const std::int64_t latest_period = monitor.get_latest_period();
  const bool should_reset = !last_period_ || *last_period_ < latest_period - max_sample_count;
  const std::int64_t first_period = should_reset ? latest_period - max_sample_count : *last_period_ + 1;
  for (std::int64_t period = first_period; period <= latest_period; ++period) {
    const double weight = should_reset && period == first_period ? 1 : sample_weight;
    for (const VmId vm : vm_by_disk_) {
      const ResourceId disk = cluster_.vms[vm].disk;
      const Rate available_rate =
          monitor.get_disk_interference(vm, period).get_remaining_bandwidth(cluster_.capacities[disk]);
      loads_[disk].capacity += (available_rate - loads_[disk].capacity) * weight;
    }
  }
  if (first_period <= latest_period) {
    for (const HostId host : available_cpu_fractions_.get_ids())
      available_cpu_fractions_[host] = 1 - monitor.get_cpu_interference(host);
  }
  last_period_ = latest_period;
}

void LoadForecast::read_progress_reports(JobId job, TaskKind kind) {
  for (const RunningAttempt& report : view_.get_running_attempts(job, kind)) {
    TaskEstimate& task = find_task(report);
    apply_task_load(task, -1);
    if (!view_.config.counts_vcpus)
      task.speed = view_.job(job).spec->get_task_profile(kind).speed *
                   get_speed_factor(view_.job(job), kind, task.vm, 0);
    set_progress(task, report.progress);
    // The task is assumed to have progressed at its `demand` since the report.
    const Seconds age = std::min(view_.now - report.report_time, progress_report_interval);
    if (!task.is_shuffling && report.progress > 0)
      task.remaining_bytes = std::max(0.0, task.remaining_bytes - task.demand.value * age.value);
    apply_task_load(task, 1);
    task.end = estimate_end_time(task, report.launch_time);
  }
}

LoadForecast::TaskEstimate& LoadForecast::find_task(const Attempt& attempt) {
  std::vector<TaskEstimate>& tasks = tasks_[attempt.vm];
  const auto it =
      std::ranges::find_if(tasks, [&](const TaskEstimate& task) { return is_same_attempt(task, attempt); });
  if (it == tasks.end()) {
    throw std::logic_error(fmt::format("the load forecast has no attempt {} of {} {} of job {} on VM {}",
                                       attempt.attempt_number,
                                       attempt.kind == TaskKind::map ? "map" : "reducer", attempt.task.value,
                                       attempt.job.value, attempt.vm.value));
  }
  return *it;
}

/// A reducer's `progress` counts one third each for copying, sorting and reducing, as in Hadoop.
void LoadForecast::set_progress(TaskEstimate& task, double progress) const {
  const Job& job = view_.job(task.job);
  if (task.kind == TaskKind::map) {
    task.remaining_bytes = sum_segment_bytes(task.segments) *
                           std::max(0.0, 1 - progress / (job.reducer_count > 0 ? map_phase_fraction : 1));
    const Bytes bytes = round_to_bytes(sum_segment_bytes(task.segments));
    if (bytes.value > 0)
      task.demand =
          bytes / (bytes / task.speed + get_startup_time(task) + estimate_overhead(job, task.vm, bytes));
    return;
  }
  task.is_shuffling = progress < 0.5;
  task.remaining_bytes = job.spec->shuffle_bytes.to_double() / job.reducer_count *
                         std::max(0.0, task.is_shuffling ? 1 - 3 * progress : 3 - 3 * progress);
  task.demand = task.speed;
  const Seconds remaining_time = running_jobs_.at(task.job).maps_end - view_.now;
  if (task.is_shuffling && remaining_time > Seconds{})
    task.demand = std::min(task.speed, Rate{task.remaining_bytes / remaining_time.value});
}

std::vector<ReadSegment> LoadForecast::make_read_segments(
    const Attempt& map, std::span<const ReadAssignment> read_assignments) const {
  const InputFile& input = view_.job(map.job).input;
  const std::span<const BlockSlice> slices = input.get_slices(map.task);
  std::vector<ReadSegment> segments;
  for (std::size_t index = 0; index < slices.size(); ++index) {
    const VmId source =
        read_assignments.empty()
            ? input.find_nearest_replica(slices[index].block, map.vm, cluster_, view_.lost_vms)
                  .value_or(map.vm)
            : read_assignments[index].source;
    if (segments.empty() || segments.back().source != source) segments.push_back({source, {}});
    segments.back().bytes += slices[index].bytes;
  }
  return segments;
}

void LoadForecast::add_attempt(const Attempt& attempt, std::span<const ReadAssignment> read_assignments) {
  TaskEstimate task{attempt,
                    attempt.kind == TaskKind::map ? make_read_segments(attempt, read_assignments)
                                                  : std::vector<ReadSegment>{},
                    get_speed(view_.job(attempt.job), attempt.kind, attempt.vm)};
  ++running_jobs_[attempt.job].task_count;
  if (attempt.kind == TaskKind::map && attempt.attempt_number == 0 &&
      view_.job(attempt.job).reducer_count > 0) {
    auto& counts = map_counts_[attempt.job];
    for (const ResourceId resource : get_ingress_resources(cluster_, attempt.vm)) ++counts[resource];
  }
  set_progress(task, 0);
  apply_task_load(task, 1);
  task.end = estimate_end_time(task, view_.now + get_mean_launch_delay(view_.config));
  const Seconds start = view_.now + view_.config.heartbeat_interval + view_.config.launch_delay +
                        view_.job(attempt.job).spec->map.startup_time;
  for (const ReadSegment& segment : task.segments) {
    for (const ResourceId resource : cluster_.get_read_path(segment.source, task.vm))
      loads_[resource].last_map_start = start;
  }
  tasks_[attempt.vm].push_back(std::move(task));
  vm_threads_[attempt.vm] += attempt.thread_count;
  host_threads_[cluster_.vms[attempt.vm].host] += attempt.thread_count;
}

double LoadForecast::get_remote_fraction(const Job& job, ResourceId link) const {
  const auto counts = map_counts_.find(job.id);
  if (counts == map_counts_.end()) return 1;
  const auto count = counts->second.find(link);
  return count == counts->second.end() ? 1 : 1 - count->second / job.stages.map.task_count;
}

void LoadForecast::remove_attempt(const Attempt& attempt) {
  TaskEstimate& task = find_task(attempt);
  apply_task_load(task, -1);
  std::swap(task, tasks_[attempt.vm].back());
  tasks_[attempt.vm].pop_back();
  if (--running_jobs_[attempt.job].task_count == 0) running_jobs_.erase(attempt.job);
  vm_threads_[attempt.vm] -= attempt.thread_count;
  host_threads_[cluster_.vms[attempt.vm].host] -= attempt.thread_count;
}

/// A map's output is written and then fetched, or written to every replica if the job has no reducers.
double LoadForecast::get_disk_overhead_ratio(const Job& job) const {
  return get_output_ratio(job) *
         (job.reducer_count > 0
              ? 2
              : static_cast<double>(std::min(view_.config.replication, cluster_.worker_count)));
}

/// Adds (`sign` = 1) or removes (`sign` = -1) the load of `task`. The load that a map's output puts on other
/// VMs is charged to the map's own VM, since every VM loads the others in the same way.
void LoadForecast::apply_task_load(const TaskEstimate& task, int sign) {
  const double bytes = sum_segment_bytes(task.segments);
  const auto add_resource_load = [&](ResourceId resource, double fraction) {
    loads_[resource].demand += task.demand * (sign * fraction);
    if (task.kind == TaskKind::map) {
      loads_[resource].map_demand += task.demand * (sign * fraction);
      loads_[resource].map_bytes += bytes * (sign * fraction);
    }
    loads_[resource].backlog += task.remaining_bytes * (sign * fraction);
  };
  const Vm& vm = cluster_.vms[task.vm];
  if (task.kind == TaskKind::reduce) {
    for (const ResourceId resource : get_ingress_resources(cluster_, task.vm)) {
      loads_[resource].reducer_count += sign;
      if (resource == vm.disk || task.is_shuffling) add_resource_load(resource, 1);
    }
    return;
  }
  for (const ReadSegment& segment : task.segments) {
    for (const ResourceId resource : cluster_.get_read_path(segment.source, task.vm))
      add_resource_load(resource, segment.bytes.to_double() / bytes);
  }
  const Job& job = view_.job(task.job);
  const double overhead_ratio = get_disk_overhead_ratio(job);
  add_resource_load(vm.disk, overhead_ratio);
  // A map writes its output only after it has read all of its input.
  loads_[vm.disk].backlog += sign * (bytes - task.remaining_bytes) * get_output_ratio(job);
  for (const ResourceId resource : {cluster_.hosts[vm.host].nic.out, cluster_.racks[vm.rack].uplink.out})
    add_resource_load(resource, overhead_ratio - get_output_ratio(job));
}

double LoadForecast::get_speed_factor(const Job& job, TaskKind kind, VmId vm,
                                      std::int64_t new_task_count) const {
  const std::int64_t threads = job.spec->get_task_profile(kind).container.vcpus;
  const auto get_fraction = [](std::int64_t cores, std::int64_t busy_threads) {
    return std::min(1.0, static_cast<double>(cores) / static_cast<double>(busy_threads));
  };
  const HostId host = cluster_.vms[vm].host;
  double factor = cluster_.get_speed_factor(vm) * available_cpu_fractions_[host];
  if (!view_.config.counts_vcpus) {
    // A task that does not fit now replaces one that ends.
    const std::int64_t added_count =
        std::min(new_task_count, view_.free_resources[vm].count_fitting(job.get_container(kind)));
    factor *= get_fraction(cluster_.vms[vm].resources.vcpus,
                           std::max(threads, vm_threads_[vm] + threads * added_count));
  }
  if (cluster_.is_overcommit_allowed) {
    factor *= get_fraction(
        cluster_.hosts[host].core_count,
        std::min(host_threads_[host] + threads * new_task_count, cluster_.hosts[host].hosted_vcpus));
  }
  return factor;
}

double LoadForecast::compute_path_utilization(VmId source, VmId reader, Rate speed) const {
  double max_utilization = 0;
  for (const ResourceId resource : cluster_.get_read_path(source, reader))
    max_utilization =
        std::max(max_utilization, (loads_[resource].demand + speed) / loads_[resource].capacity);
  return max_utilization;
}

bool LoadForecast::is_saturated(const Job& job, VmId source, VmId reader) const {
  // Maps that share a resource end together and leave it idle while the next wave starts, so short waves
  // never count as saturating.
  constexpr double min_wave_to_startup_ratio = 5;
  const Seconds min_wave_time = (get_mean_launch_delay(view_.config) +
                                 job.spec->map.startup_time * (1 / cluster_.get_speed_factor(reader))) *
                                min_wave_to_startup_ratio;
  // A wrong profile can predict saturation that the monitor does not show once all maps have started.
  const auto is_measured_idle = [&](ResourceId resource) {
    return view_.now > loads_[resource].last_map_start &&
           view_.monitor->get_flow_load(resource) < loads_[resource].capacity * 0.6;
  };
  const Path path = cluster_.get_read_path(source, reader);
  return std::ranges::any_of(path, [&](ResourceId resource) {
    const ResourceLoad& load = loads_[resource];
    return load.map_demand > load.capacity * saturation_threshold &&
           load.map_bytes > load.capacity.value * min_wave_time.value && !is_measured_idle(resource);
  });
}

/// An overloaded resource slows all its readers in proportion to their demand, until its backlog is drained.
Seconds LoadForecast::estimate_read_time(VmId reader, std::span<const ReadSegment> segments,
                                         Seconds isolated_duration, Rate speed, Rate added_demand) const {
  const double bytes = sum_segment_bytes(segments);
  Seconds time;
  for (const ReadSegment& segment : segments) {
    Seconds max_duration = isolated_duration;
    for (const ResourceId resource : cluster_.get_read_path(segment.source, reader)) {
      const ResourceLoad& load = loads_[resource];
      const double utilization = (load.demand + added_demand) / load.capacity;
      if (utilization <= 1) continue;
      const Seconds contended_duration =
          std::min(isolated_duration, Seconds{load.backlog / std::max(load.demand, speed).value});
      max_duration =
          std::max(max_duration, contended_duration * utilization + (isolated_duration - contended_duration) *
                                                                        std::max(1.0, speed / load.capacity));
    }
    time += max_duration * (segment.bytes.to_double() / bytes);
  }
  return time;
}

Seconds LoadForecast::estimate_overhead(const Job& job, VmId vm, Bytes bytes) const {
  return get_mean_launch_delay(view_.config) +
         bytes / get_capacity(cluster_.vms[vm].disk) * get_output_ratio(job);
}

/// The map's output shares the disk with the other demand on that disk, until its backlog is drained.
Seconds LoadForecast::estimate_contended_overhead(const Job& job, VmId vm, Bytes bytes) const {
  const ResourceLoad& disk = loads_[cluster_.vms[vm].disk];
  const double output = bytes.to_double() * get_output_ratio(job);
  const double competing_bytes = std::min(output * (disk.demand / disk.capacity), disk.backlog);
  return estimate_overhead(job, vm, bytes) + Seconds{std::max(0.0, competing_bytes) / disk.capacity.value};
}

Seconds LoadForecast::estimate_uncontended_map_time(const Job& job, VmId vm, Bytes bytes,
                                                    std::int64_t new_task_count) const {
  const double factor = get_speed_factor(job, TaskKind::map, vm, new_task_count);
  return estimate_contended_overhead(job, vm, bytes) + job.spec->map.startup_time * (1 / factor) +
         bytes / std::min(job.spec->map.speed * factor, cluster_.capacities[cluster_.vms[vm].disk]);
}

Seconds LoadForecast::estimate_map_time(const Job& job, VmId vm, ReadSegment segment) const {
  const double factor = get_speed_factor(job, TaskKind::map, vm, 1);
  const Rate speed = job.spec->map.speed * factor;
  return estimate_contended_overhead(job, vm, segment.bytes) + job.spec->map.startup_time * (1 / factor) +
         estimate_read_time(vm, {&segment, 1}, segment.bytes / speed, speed, speed);
}

Seconds LoadForecast::get_startup_time(const TaskEstimate& task) const {
  const TaskProfile& profile = view_.job(task.job).spec->get_task_profile(task.kind);
  return profile.startup_time * (profile.speed / task.speed);
}

Seconds LoadForecast::estimate_end_time(const TaskEstimate& task, Seconds launch_time) const {
  const Seconds start_time = std::max(view_.now, launch_time + get_startup_time(task));
  const Seconds isolated_duration{task.remaining_bytes / task.speed.value};
  if (task.kind == TaskKind::map) {
    const Bytes output =
        round_to_bytes(sum_segment_bytes(task.segments) * get_output_ratio(view_.job(task.job)));
    return start_time + estimate_read_time(task.vm, task.segments, isolated_duration, task.speed, {}) +
           output / get_capacity(cluster_.vms[task.vm].disk);
  }
  const ReadSegment local_segment{task.vm, {1}};
  return task.is_shuffling ? infinite_time
                           : start_time + estimate_read_time(task.vm, {&local_segment, 1}, isolated_duration,
                                                             task.speed, {});
}

void LoadForecast::append_slot_availability(VmId vm, Resources container,
                                            std::vector<SlotAvailability>& availabilities) const {
  if (view_.lost_vms[vm] != 0) return;
  Resources free_resources = view_.free_resources[vm];
  const std::size_t first = availabilities.size();
  std::int64_t count = free_resources.count_fitting(container);
  append_free_slots(count, availabilities);
  const auto append_availability = [&](Seconds time) {
    const std::int64_t added_count = free_resources.count_fitting(container) - count;
    if (added_count > 0)
      availabilities.push_back({std::max(time, view_.now), static_cast<double>(added_count)});
    count += added_count;
  };
  boost::container::small_vector<std::pair<Seconds, Resources>, 16> ends;
  for (const TaskEstimate& task : tasks_[vm]) {
    if (task.end != infinite_time) ends.emplace_back(task.end, task.container);
  }
  std::ranges::sort(ends, [](const auto& lhs, const auto& rhs) {
    return lhs.first == rhs.first ? ResourcesOrder{}(lhs.second, rhs.second) : lhs.first < rhs.first;
  });
  for (const auto& [end, released_resources] : ends) {
    free_resources += released_resources;
    append_availability(end);
  }
  std::ranges::sort(availabilities.begin() + static_cast<std::ptrdiff_t>(first), availabilities.end(), {},
                    &SlotAvailability::time);
}

/// A VM gets at most yarn.containers_per_heartbeat per heartbeat. The heartbeats needed for `count` slots are
/// merged into at most `max_group_count` entries.
void LoadForecast::append_free_slots(std::int64_t count,
                                     std::vector<SlotAvailability>& availabilities) const {
  constexpr std::int64_t max_group_count = 8;
  const std::int64_t per_heartbeat = view_.config.containers_per_heartbeat;
  const std::int64_t heartbeats_per_group = 1 + (count - 1) / (per_heartbeat * max_group_count);
  for (std::int64_t heartbeat = heartbeats_per_group / 2; count > 0; heartbeat += heartbeats_per_group) {
    const std::int64_t group_size = std::min(count, per_heartbeat * heartbeats_per_group);
    availabilities.push_back({view_.now + view_.config.heartbeat_interval * static_cast<double>(heartbeat),
                              static_cast<double>(group_size)});
    count -= group_size;
  }
}

Seconds LoadForecast::get_running_maps_end(JobId job) const {
  Seconds last_end = view_.now;
  for (const std::vector<TaskEstimate>& tasks : tasks_) {
    for (const TaskEstimate& task : tasks) {
      if (task.job == job && task.kind == TaskKind::map) last_end = std::max(last_end, task.end);
    }
  }
  return last_end;
}

}  // namespace pherosweep
