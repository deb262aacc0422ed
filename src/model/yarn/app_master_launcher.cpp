#include "model/yarn/app_master_launcher.hpp"

#include <algorithm>

namespace pherosweep {

Resources get_max_container(const Workload& workload, const SimulationConfig& config) {
  Resources max_container;
  for (const std::vector<Resources>* containers : {&workload.map_containers, &workload.reduce_containers}) {
    for (const Resources container : *containers)
      max_container = {std::max(max_container.vcpus, container.vcpus),
                       std::max(max_container.memory, container.memory)};
  }
  return config.normalize_request(max_container);
}

/// A recorded job's master has a launch delay even if its container is not modeled.
std::optional<Seconds> get_setup_time(const JobSpec& job, const SimulationConfig& config) {
  if (config.get_master_container() == Resources{} && !job.recorded_profile) return std::nullopt;
  return get_mean_launch_delay(config) + job.setup_time;
}

AppMasterLauncher::AppMasterLauncher(const View& view, JobTable& jobs, const NodeLiveness& liveness,
                                     EventLoop& events, ContainerTracker& containers,
                                     const Workload& workload, RandomKey key)
    : view_(view),
      jobs_(jobs),
      liveness_(liveness),
      events_(events),
      containers_(containers),
      container_(view_.config.get_master_container()) {
  if (container_ == Resources{}) return;
  max_task_container_ = get_max_container(workload, view_.config);
  random_ = RandomStream(key);
  master_count_by_vm_.resize(view_.cluster.worker_count);
}

bool AppMasterLauncher::submit_job(JobId job) {
  if (container_ != Resources{}) {
    pending_jobs_.push_back(job);
    launch_pending();
    return false;
  }
  if (!get_setup_time(*jobs_.get_job(job).actual_spec, view_.config)) return true;
  schedule_job_start(job);
  return false;
}

void AppMasterLauncher::release_container(const JobState& job) {
  if (!job.master_vm) return;
  --master_count_by_vm_[*job.master_vm];
  --running_count_;
  containers_.change_master_allocation(*job.master_vm, container_ * -1);
  retry_pending();
}

void AppMasterLauncher::launch_pending() {
  while (!pending_jobs_.empty() && view_.headroom.can_fit(container_) &&
         (running_count_ == 0 || (container_.memory * (running_count_ + 1)) / view_.capacity.memory <=
                                     view_.config.max_master_fraction)) {
    std::vector<VmId> candidate_vms;
    for (const VmId vm : master_count_by_vm_.get_ids()) {
      if (!liveness_.is_stopped(vm) && view_.free_resources[vm].can_fit(container_) &&
          view_.cluster.vms[vm].resources.can_fit(container_ * (master_count_by_vm_[vm] + 1) +
                                                  max_task_container_))
        candidate_vms.push_back(vm);
    }
    if (candidate_vms.empty()) return;
    const VmId vm = candidate_vms[random_.uniform_index(candidate_vms.size())];
    ++master_count_by_vm_[vm];
    ++running_count_;
    containers_.change_master_allocation(vm, container_);
    jobs_.get_job(pending_jobs_.front()).master_vm = vm;
    schedule_job_start(pending_jobs_.front());
    pending_jobs_.pop_front();
  }
}

void AppMasterLauncher::schedule_job_start(JobId job) {
  events_.schedule(view_.now + get_setup_time(*jobs_.get_job(job).actual_spec, view_.config).value(),
                   {Event::Kind::job_start, job});
}

}  // namespace pherosweep
