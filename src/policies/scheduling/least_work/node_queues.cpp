#include "policies/scheduling/least_work/node_queues.hpp"

#include <algorithm>
#include <ranges>

namespace pherosweep {

std::optional<VmId> NodeQueues::choose_node(const Job& job) {
  if (rule_ != Rule::round_robin) return find_least_loaded_node(job, false);
  for (std::size_t step = 0; step < nodes_.size(); ++step) {
    if (const VmId vm{round_robin_index_++ % nodes_.size()}; can_fit_map(job.map_container, vm)) return vm;
  }
  return std::nullopt;
}

std::optional<VmId> NodeQueues::choose_fallback_node(const Job& job) const {
  return find_least_loaded_node(job, true);
}

bool NodeQueues::can_fit_map(Resources map_container, VmId vm) const {
  return pool_.is_in_service(vm) &&
         (view_.cluster.vms[vm].resources - nodes_[vm].reducer_resources).can_fit(map_container);
}

/// Under Rule::least_weight, the load is the sum of the fractions of the vCPUs, memory and disk bandwidth of
/// `vm` that are in use or requested by its queue. Otherwise it is the task count.
double NodeQueues::compute_load(VmId vm) const {
  if (rule_ != Rule::least_weight) return static_cast<double>(get_task_count(vm));
  const Vm& node = view_.cluster.vms[vm];
  const Resources used = node.resources - view_.free_resources[vm] + nodes_[vm].queued_resources;
  const ResourceMonitor& monitor = *view_.monitor;
  return static_cast<double>(used.vcpus) / static_cast<double>(node.resources.vcpus) +
         used.memory / node.resources.memory +
         monitor.get_flow_load(node.disk) / view_.cluster.capacities[node.disk] +
         monitor.get_disk_interference(vm, monitor.get_latest_period()).utilization;
}

/// The lowest VM id, which is the largest VM, wins a tie.
std::optional<VmId> NodeQueues::find_least_loaded_node(const Job& job, bool requires_queue_capacity) const {
  std::optional<VmId> best_vm;
  double min_load = std::numeric_limits<double>::infinity();
  for (const VmId vm : nodes_.get_ids()) {
    if ((requires_queue_capacity && !has_queue_capacity(vm)) || !can_fit_map(job.map_container, vm)) continue;
    const double load = compute_load(vm);
    if (load == 0) return vm;
    if (load < min_load) best_vm = vm;
    min_load = std::min(min_load, load);
  }
  return best_vm;
}

void NodeQueues::push(const Job& job, VmId vm) {
  std::deque<JobId>& queue = nodes_[vm].queue;
  const auto position = std::ranges::find_if(std::views::reverse(queue), [&](JobId queued_job) {
    return view_.job(queued_job).priority <= job.priority;
  });
  queue.insert(position.base(), job.id);
  nodes_[vm].queued_resources += job.map_container;
}

void NodeQueues::pop(VmId vm) {
  Node& node = nodes_[vm];
  node.queued_resources -= view_.job(node.queue.front()).map_container;
  node.queue.pop_front();
}

void NodeQueues::update_running_count(const Attempt& attempt, int delta) {
  Node& node = nodes_[attempt.vm];
  node.running_count += delta;
  if (attempt.kind == TaskKind::reduce) node.reducer_resources += attempt.container * delta;
}

}  // namespace pherosweep
