#include "policies/scheduling/least_work/node_pool.hpp"

#include <algorithm>

namespace pherosweep {

NodePool::NodePool(const View& view, double ready_fraction, Seconds start_delay)
    : view_(view), start_delay_(start_delay), nodes_(view.cluster.worker_count) {
  const std::size_t worker_count = nodes_.size();
  const std::size_t count =
      std::min(worker_count - 1,
               static_cast<std::size_t>(std::llround(ready_fraction * static_cast<double>(worker_count))));
  for (std::size_t index = 1; index <= count; ++index)
    nodes_[ready_nodes_.emplace_back(index * worker_count / count - 1)].state = State::standby;
  standby_count_ = static_cast<int>(count);
}

Resources NodePool::get_standby_headroom(Resources container) const {
  std::int64_t count = 0;
  for (const VmId vm : ready_nodes_) {
    if (nodes_[vm].state != State::in_service) count += view_.free_resources[vm].count_fitting(container);
  }
  return container * count;
}

std::optional<VmId> NodePool::activate_node(Resources container) {
  const auto it = std::ranges::find_if(ready_nodes_, [&](VmId vm) {
    return nodes_[vm].state != State::in_service && view_.lost_vms[vm] == 0 &&
           view_.cluster.vms[vm].resources.can_fit(container);
  });
  if (it == ready_nodes_.end()) return std::nullopt;
  Node& node = nodes_[*it];
  if (node.state == State::standby) {
    update_standby_count(-1);
    node.start_time = view_.now + start_delay_;
    ++metrics_.nodes_added;
  }
  node.state = State::in_service;
  return activated_nodes_.emplace_back(*it);
}

void NodePool::drain_node(VmId vm) {
  nodes_[vm].state = State::draining;
  std::erase(activated_nodes_, vm);
}

void NodePool::mark_standby(VmId vm) {
  if (nodes_[vm].state != State::draining) return;
  nodes_[vm].state = State::standby;
  update_standby_count(1);
  ++metrics_.nodes_released;
}

void NodePool::update_standby_count(int delta) {
  if (last_accounting_time_)
    metrics_.standby_seconds +=
        standby_count_ * (view_.now - std::exchange(*last_accounting_time_, view_.now)).value;
  standby_count_ += delta;
}

void NodePool::begin_round() {
  if (!last_accounting_time_) last_accounting_time_ = view_.now;
}

void NodePool::end_round(SchedulerMetrics& metrics) {
  update_standby_count(0);
  last_accounting_time_.reset();
  metrics.nodes_added = metrics_.nodes_added;
  metrics.nodes_released = metrics_.nodes_released;
  metrics.standby_seconds = metrics_.standby_seconds;
  metrics_ = {};
}

}  // namespace pherosweep
