#include "model/bounds/lower_bounds.hpp"

#include <algorithm>

#include "model/yarn/app_master_launcher.hpp"
#include "model/yarn/reducer_ramp.hpp"

namespace pherosweep {
namespace {

/// Returns the factor, just below 1, by which bounds are relaxed. Transfers are rounded to whole bytes, and
/// unless the engine is exact a flow may run slightly ahead of its fair share.
double get_tolerance_factor(const SimulationConfig& config) {
  return config.is_exact ? 1 - 1e-6 : 1 - 1e-3;
}

Seconds subtract_rounding_margin(Seconds time) {
  return std::max(Seconds{}, time - Seconds{1e-5});
}

}  // namespace

/// Interference is ignored for chained jobs, because their arrival times, and so the interference that they
/// meet, depend on the scheduler.
LowerBounds::LowerBounds(const Cluster& cluster, const SimulationConfig& config,
                         const InterferenceModel* interference)
    : cluster_(cluster),
      config_(config),
      interference_(config_.arrival_process == ArrivalProcess::chained ? nullptr : interference),
      capacity_bounds_(cluster) {}

Rate LowerBounds::get_available_disk_bandwidth(std::int64_t period) {
  const auto [it, is_new] = disk_bandwidth_by_period_.try_emplace(period);
  if (is_new) {
    for (const VmId vm : capacity_bounds_.get_disk_workers())
      it->second += interference_->sample_disk(cluster_.vms[vm], period)
                        .get_remaining_bandwidth(capacity_bounds_.get_disk_bandwidth());
  }
  return it->second;
}

Seconds LowerBounds::get_disk_completion_time(Seconds start, Bytes bytes) {
  if (interference_ == nullptr)
    return start + bytes / (capacity_bounds_.get_disk_bandwidth() *
                            static_cast<double>(capacity_bounds_.get_disk_workers().size()));
  double remaining_bytes = bytes.to_double();
  for (auto period = static_cast<std::int64_t>(start / sample_period);; ++period) {
    const Seconds end = sample_period * static_cast<double>(period + 1);
    const Rate rate = get_available_disk_bandwidth(period);
    if (remaining_bytes <= rate.value * (end - start).value)
      return start + Seconds{remaining_bytes / rate.value};
    remaining_bytes -= rate.value * (end - std::exchange(start, end)).value;
  }
}

Seconds LowerBounds::get_map_completion_time(const JobState& job, const JobDemand& demand, Seconds start) {
  const StageDemand& maps = demand.stages.map;
  const Seconds launch_time = start + config_.launch_delay;
  const Seconds completion_time =
      std::max({start + capacity_bounds_.get_min_stage_time(TaskKind::map, maps, config_.launch_delay),
                get_disk_completion_time(launch_time, maps.disk_bytes),
                launch_time + demand.max_single_disk_bytes / capacity_bounds_.get_disk_bandwidth()});
  // Skip the max-flow bound for a small job, for which it takes longer to compute than the maps take to
  // simulate, and for a recorded job, whose input does not all come from disk.
  if (maps.task_count < capacity_bounds_.get_disk_workers().size() || job.actual_spec->recorded_profile ||
      job.actual_spec->input_bytes.value == 0)
    return completion_time;
  return std::max(completion_time,
                  launch_time + capacity_bounds_.get_min_input_time(demand, job.actual_spec->input_bytes));
}

/// No reducer computes before the last map has ended, and the last reducer to finish its shuffle still has
/// all of its computation to do.
Seconds LowerBounds::get_reduce_completion_time(const JobState& job, const JobDemand& demand, Seconds start) {
  const StageDemand& maps = demand.stages.map;
  const StageDemand& reducers = demand.stages.reduce;
  const Seconds launch_time = start + config_.launch_delay;
  const Seconds map_completion_time = get_map_completion_time(job, demand, start);
  const auto map_count = static_cast<std::int64_t>(maps.task_count);
  const Seconds fetch_start_time = get_slowstart_threshold(map_count, config_.slowstart) >= map_count
                                       ? map_completion_time + config_.launch_delay
                                       : launch_time;
  const Seconds fetch_end_time =
      launch_time + capacity_bounds_.get_min_fetch_time(demand, job.actual_spec->shuffle_bytes,
                                                        fetch_start_time - launch_time);
  const Seconds shuffle_end_time =
      std::max({fetch_end_time, get_disk_completion_time(fetch_start_time, demand.shuffle_disk_bytes),
                get_disk_completion_time(launch_time, maps.disk_bytes + demand.shuffle_disk_bytes)});
  return std::max({std::max(map_completion_time, fetch_start_time) +
                       capacity_bounds_.get_min_stage_time(TaskKind::reduce, reducers, {}),
                   shuffle_end_time + capacity_bounds_.get_min_task_time(demand.min_reducer_demand),
                   get_disk_completion_time(launch_time, demand.get_total_disk_bytes())});
}

void LowerBounds::add_job(const JobState& job, HdfsSnapshot hdfs) {
  const JobDemand demand = compute_job_demand(job, cluster_, config_, hdfs);
  const Seconds start = job.submit_time + get_setup_time(*job.actual_spec, config_).value_or(Seconds{});
  const Seconds completion_time = job.reducer_count == 0 ? get_map_completion_time(job, demand, start)
                                                         : get_reduce_completion_time(job, demand, start);
  JobBound& bound = job_bounds_.emplace_back();
  const double tolerance_factor = get_tolerance_factor(config_);
  bound.latency = (completion_time + job.actual_spec->cleanup_time - job.submit_time) * tolerance_factor;
  bound.disk_bytes = round_to_bytes(demand.get_total_disk_bytes().to_double() * tolerance_factor);
  for (const TaskKind kind : task_kinds) {
    const StageDemand& stage = demand.stages[kind];
    bound.task_count += stage.task_count;
    bound.memory_time +=
        capacity_bounds_.get_min_memory_time(stage, config_.memory_increment, config_.launch_delay) *
        tolerance_factor;
    bound.vcpu_time += capacity_bounds_.get_min_vcpu_time(stage) * tolerance_factor;
  }
}

/// The disks, the memory and the vCPUs are each treated as a single server that processes the jobs in order
/// of arrival.
Seconds LowerBounds::finish_round(std::vector<JobMetrics>& jobs) {
  const Seconds first_submit_time{jobs.front().submit};
  Seconds isolated_finish = first_submit_time;
  Seconds disk_finish = first_submit_time;
  Seconds memory_finish = first_submit_time;
  Seconds vcpu_finish = first_submit_time;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    JobMetrics& job = jobs[index];
    const JobBound& bound = job_bounds_[index];
    const Seconds arrival =
        config_.arrival_process == ArrivalProcess::chained ? isolated_finish : Seconds{job.submit};
    isolated_finish = std::max(isolated_finish, arrival);
    if (job.maps + job.reduces < static_cast<double>(bound.task_count)) continue;
    job.latency_bound = subtract_rounding_margin(bound.latency).value;
    isolated_finish = std::max(isolated_finish, arrival + bound.latency);
    disk_finish =
        get_disk_completion_time(std::max(disk_finish, arrival + config_.launch_delay), bound.disk_bytes);
    memory_finish = std::max(memory_finish, arrival) + bound.memory_time;
    vcpu_finish = std::max(vcpu_finish, arrival + config_.launch_delay) + bound.vcpu_time;
  }
  job_bounds_.clear();
  disk_bandwidth_by_period_.clear();
  return subtract_rounding_margin(std::max({isolated_finish, disk_finish, memory_finish, vcpu_finish}) -
                                  first_submit_time);
}

}  // namespace pherosweep
