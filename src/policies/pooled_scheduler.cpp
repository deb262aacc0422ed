#include "policies/pooled_scheduler.hpp"

#include <algorithm>
#include <cmath>

namespace pherosweep {

void PooledScheduler::on_job_changed(JobId id) {
  const Job& job = view().job(id);
  QueueState& queue_state = queue_states_[job.queue];
  if (id.value >= job_allocations_.size()) job_allocations_.resize(id.value + 1);
  if (job_allocations_[id].demand == Resources{}) {
    queue_state.jobs.insert(id);
    active_queues_.insert(job.queue);
  }
  const Allocation current{job.usage, job.get_demand()};
  const Allocation previous = std::exchange(job_allocations_[id], current);
  queue_state.usage += current.usage - previous.usage;
  queue_state.demand += current.demand - previous.demand;
  OrderedScheduler::on_job_changed(id);
}

void PooledScheduler::on_job_finished(JobId id) {
  const QueueId queue_id = view().job(id).queue;
  queue_states_[queue_id].jobs.erase(id);
  if (queue_states_[queue_id].jobs.empty()) active_queues_.erase(queue_id);
  std::erase_if(reservations_, [&](const auto& reservation) { return reservation.second == id; });
}

std::optional<Grant> PooledScheduler::offer(VmId vm) {
  for (auto reservation = reservations_.lower_bound(vm);
       reservation != reservations_.end() && reservation->first == vm;) {
    const JobId job = reservation->second;
    reservation = reservations_.erase(reservation);
    if (!is_below_maximum(view().job(job).queue)) continue;
    if (std::optional<Grant> grant = try_assign(job, vm)) return grant;
  }
  queue_order_.clear();
  for (const QueueId id : active_queues_) {
    if (queue_states_[id].demand != queue_states_[id].usage && is_below_maximum(id))
      queue_order_.emplace_back(get_queue_rank(id), id);
  }
  std::ranges::sort(queue_order_);
  for (const auto& [rank, id] : queue_order_) {
    if (std::optional<Grant> grant = offer_to_queue(id, vm)) return grant;
  }
  return std::nullopt;
}

Resources PooledScheduler::get_headroom(const Job& job, const View& view) const {
  const Resources available = OrderedScheduler::get_headroom(job, view);
  if (get_queue(job.queue).max_share == 1) return available;
  // Round up, because the last container may exceed the queue's maximum.
  const double map_count =
      std::ceil(std::max(0.0, get_remaining_memory(job.queue)) / job.map_container.memory.to_double());
  return {available.vcpus, std::min(available.memory, job.map_container.memory * std::llround(map_count))};
}

Orders PooledScheduler::preempt(const std::vector<FairShare>& fair_shares) {
  PreemptionPlan preemption = plan_preemption(fair_shares, view());
  reservations_ = {preemption.reservations.begin(), preemption.reservations.end()};
  return {.preempted_attempts = std::move(preemption.victims)};
}

}  // namespace pherosweep
