#include "model/yarn/container_tracker.hpp"

#include <algorithm>

namespace pherosweep {

void ContainerTracker::set_allocation(AttemptState& attempt, Resources allocation) {
  const Resources delta = allocation - std::exchange(attempt.allocation, allocation);
  record_allocation_change(delta);
  if (!view_.config.counts_vcpus && delta.memory.value != 0)
    change_requested_vcpus(attempt.source_vm,
                           delta.memory.value > 0 ? attempt.thread_count : -attempt.thread_count);
  jobs_.get_job(attempt.job).usage += delta;
  const HostId host = view_.cluster.vms[attempt.vm].host;
  view_.allocated_vcpus[host] += delta.vcpus;
  // A loan across hosts takes spare resources on the target host. The source host keeps its part reserved for
  // the return.
  if (host != view_.cluster.vms[attempt.source_vm].host) view_.spare_resources[host] -= delta;
  if (view_.lost_vms[attempt.source_vm] == 0) change_free_resources(attempt.source_vm, delta * -1);
}

void ContainerTracker::change_master_allocation(VmId vm, Resources delta) {
  record_allocation_change(delta);
  if (!view_.config.counts_vcpus) change_requested_vcpus(vm, delta.memory.value > 0 ? 1 : -1);
  if (view_.lost_vms[vm] == 0) change_free_resources(vm, delta * -1);
}

void ContainerTracker::record_allocation_change(Resources delta) {
  const double elapsed_seconds = (view_.now - std::exchange(last_change_time_, view_.now)).value;
  resource_time_.vcpu_seconds += static_cast<double>(total_allocation_.vcpus) * elapsed_seconds;
  resource_time_.byte_seconds += total_allocation_.memory.to_double() * elapsed_seconds;
  total_allocation_ += delta;
}

void ContainerTracker::change_requested_vcpus(VmId vm, std::int64_t delta) {
  const std::int64_t max_vcpus = view_.cluster.vms[vm].resources.vcpus;
  const std::int64_t previous_vcpus = std::min(max_vcpus, requested_vcpus_[vm]);
  requested_vcpus_[vm] += delta;
  record_allocation_change({std::min(max_vcpus, requested_vcpus_[vm]) - previous_vcpus, {}});
}

void ContainerTracker::update_demand(JobState& job) {
  for (const TaskKind kind : task_kinds) {
    const bool has_requests = job.get_requested_count(kind) > 0;
    if (std::exchange(job.has_requests[kind], has_requests) != has_requests)
      heartbeats_.change_demand(job.get_initial_allocation(kind), has_requests ? 1 : -1);
  }
}

void ContainerTracker::pause_attempt(AttemptId id) {
  const AttemptState& attempt = jobs_.get_attempt(id);
  view_.paused_tasks[attempt.vm].push_back({id, attempt.job, attempt.container.vcpus, view_.now});
  update_resumable(attempt.vm);
}

void ContainerTracker::unpause_attempt(AttemptId id) {
  const VmId vm = jobs_.get_attempt(id).vm;
  if (std::erase_if(view_.paused_tasks[vm], [&](const PausedTask& task) { return task.id == id; }) > 0)
    update_resumable(vm);
}

void ContainerTracker::mark_vm_lost(VmId vm) {
  view_.lost_vms[vm] = 1;
  ++view_.lost_vm_count;
  view_.capacity -= view_.cluster.vms[vm].resources;
  change_free_resources(vm, view_.free_resources[vm] * -1);
}

void ContainerTracker::change_free_resources(VmId vm, Resources delta) {
  const Resources old_free = view_.free_resources[vm];
  const Resources new_free = view_.free_resources[vm] += delta;
  for (auto& [container, count] : view_.free_container_counts) {
    if (new_free.can_fit(container)) count += new_free.count_fitting(container);
    if (old_free.can_fit(container)) count -= old_free.count_fitting(container);
  }
  view_.headroom += delta;
  heartbeats_.set_free_resources(vm, view_.free_resources[vm]);
  if (!view_.paused_tasks[vm].empty()) update_resumable(vm);
}

void ContainerTracker::update_resumable(VmId vm) {
  const std::vector<PausedTask>& paused_tasks = view_.paused_tasks[vm];
  heartbeats_.set_can_resume(vm, std::ranges::any_of(paused_tasks, [&](const PausedTask& task) {
                               return task.vcpus <= view_.free_resources[vm].vcpus;
                             }));
}

}  // namespace pherosweep
