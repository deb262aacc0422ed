#include "model/yarn/heartbeat_schedule.hpp"

#include <algorithm>

namespace pherosweep {

HeartbeatSchedule::HeartbeatSchedule(const Cluster& cluster, Seconds period, RandomKey key)
    : period_(period), ring_index_by_vm_(cluster.worker_count), stopped_vms_(cluster.worker_count) {
  for (const VmId vm : cluster.get_workers()) ring_.push_back(vm);
  RandomStream(key).shuffle(ring_);
  for (const VmId vm : ring_) {
    ring_index_by_vm_[vm] = free_resources_.size();
    free_resources_.push_back(cluster.vms[vm].resources);
  }
}

void HeartbeatSchedule::change_demand(Resources container, int delta) {
  auto request = std::ranges::find_if(requests_, [&](const ContainerRequest& existing_request) {
    return existing_request.container == container;
  });
  if (request == requests_.end()) {
    request = requests_.insert(request, {container, 0, {}});
    for (const Resources free_resources : free_resources_)
      request->fitting_vms.push_back(free_resources.can_fit(container));
  }
  request->job_count += delta;
  is_stale_ = true;
}

void HeartbeatSchedule::set_free_resources(VmId vm, Resources free_resources) {
  if (stopped_vms_[vm] != 0) return;
  free_resources_[ring_index_by_vm_[vm]] = free_resources;
  for (ContainerRequest& request : requests_)
    request.fitting_vms[ring_index_by_vm_[vm]] = free_resources.can_fit(request.container);
  is_stale_ = true;
}

void HeartbeatSchedule::set_can_resume(VmId vm, bool can_resume) {
  resumable_vms_.resize(ring_.size());
  resumable_vms_[ring_index_by_vm_[vm]] = can_resume && stopped_vms_[vm] == 0;
  is_stale_ = true;
}

void HeartbeatSchedule::stop_vm(VmId vm) {
  set_free_resources(vm, {});
  if (!resumable_vms_.empty()) set_can_resume(vm, false);
  stopped_vms_[vm] = 1;
}

bool HeartbeatSchedule::can_serve(VmId vm) const {
  if (!resumable_vms_.empty() && resumable_vms_[ring_index_by_vm_[vm]]) return true;
  return std::ranges::any_of(requests_, [&](const ContainerRequest& request) {
    return request.job_count > 0 && request.fitting_vms[ring_index_by_vm_[vm]];
  });
}

VmId HeartbeatSchedule::pop() {
  first_unused_heartbeat_ = next_heartbeat_ + 1;
  is_stale_ = true;
  return ring_[next_heartbeat_ % ring_.size()];
}

Seconds HeartbeatSchedule::get_heartbeat_time(std::uint64_t heartbeat_index) const {
  return period_ * (static_cast<double>(heartbeat_index) / static_cast<double>(ring_.size()));
}

void HeartbeatSchedule::skip_until(Seconds time) {
  first_unused_heartbeat_ = find_first_heartbeat(time);
  is_stale_ = true;
}

std::uint64_t HeartbeatSchedule::find_first_heartbeat(Seconds time) const {
  std::uint64_t heartbeat_index =
      std::max(first_unused_heartbeat_,
               static_cast<std::uint64_t>(time / period_ * static_cast<double>(ring_.size())));
  while (get_heartbeat_time(heartbeat_index) < time) ++heartbeat_index;
  return heartbeat_index;
}

void HeartbeatSchedule::find_next_heartbeat(Seconds now) {
  const std::size_t ring_size = ring_.size();
  const std::uint64_t heartbeat_index = find_first_heartbeat(now);
  const std::size_t ring_index = heartbeat_index % ring_size;
  std::size_t min_distance = ring_size;
  const auto update_min_distance = [&](const boost::dynamic_bitset<>& vms) {
    const std::size_t next_index = ring_index == 0 ? vms.find_first() : vms.find_next(ring_index - 1);
    if (next_index < ring_size) {
      min_distance = std::min(min_distance, next_index - ring_index);
    } else if (const std::size_t wrapped_index = vms.find_first(); wrapped_index < ring_size) {
      min_distance = std::min(min_distance, wrapped_index + ring_size - ring_index);
    }
  };
  for (const ContainerRequest& request : requests_) {
    if (request.job_count > 0) update_min_distance(request.fitting_vms);
  }
  if (!resumable_vms_.empty()) update_min_distance(resumable_vms_);
  next_heartbeat_ = heartbeat_index + min_distance;
  next_time_ = min_distance < ring_size ? get_heartbeat_time(next_heartbeat_) : infinite_time;
  is_stale_ = false;
}

}  // namespace pherosweep
