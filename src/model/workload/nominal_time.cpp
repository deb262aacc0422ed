#include "model/workload/nominal_time.hpp"

namespace pherosweep {

ByKind<Stage> StageEstimator::estimate_stages(const JobSpec& job, std::size_t map_count) {
  ByKind<Stage> stages{estimate_stage(job.map, static_cast<double>(map_count), job.input_bytes),
                       estimate_stage(job.reduce, job.reducer_count, job.shuffle_bytes)};
  const Rate nic_bandwidth = cluster_.capacities[cluster_.hosts[cluster_.vms.front().host].nic.in];
  if (job.reducer_count > 0)
    stages.reduce.task_time += job.shuffle_bytes / (nic_bandwidth * job.reducer_count) +
                               job.shuffle_bytes / (job.merge_speed * job.reducer_count);
  return stages;
}

Stage StageEstimator::estimate_stage(const TaskProfile& profile, double task_count, Bytes bytes) {
  if (task_count == 0) return {};
  const Resources container = config_.normalize_request(profile.container);
  SlotCapacity& slots = slots_by_container_[container];
  if (slots.count == 0) {
    for (const VmId vm : cluster_.get_workers()) {
      const auto count = static_cast<double>(cluster_.vms[vm].resources.count_fitting(container));
      slots.count += count;
      slots.total_speed_factor += count * cluster_.get_speed_factor(vm);
    }
  }
  return {task_count, slots.count,
          get_mean_launch_delay(config_) + profile.startup_time * (slots.count / slots.total_speed_factor) +
              bytes / (profile.speed * (task_count * slots.total_speed_factor / slots.count))};
}

}  // namespace pherosweep
