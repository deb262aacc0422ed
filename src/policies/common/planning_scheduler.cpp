#include "policies/common/planning_scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace pherosweep {
namespace {

/// A map waits for its planned VM only if that VM can start it within this many heartbeats.
constexpr std::int64_t max_wait_heartbeats = 3;
/// The queue key of the maps whose candidate VMs were all at their quotas.
constexpr VmId unplanned_vm{UINT32_MAX};

}  // namespace

/// If the job has no active plan, the next offer makes one that includes `map`.
void PlanningScheduler::on_map_requeued(JobId id, TaskId map) {
  const auto plan = plans_.find(id.value);
  if (plan != plans_.end() && !plan->second.queues.empty()) plan->second.queues[unplanned_vm].push_back(map);
}

std::optional<TaskId> PlanningScheduler::choose_map(JobId id, VmId vm) {
  const Job& job = view().job(id);
  Plan& plan = plans_[id.value];
  if (job.waiting_maps.count() <= plan.replan_threshold) {
    services_.measure_planning_time([&] { plan.queues = plan_maps(job); });
    plan.replan_threshold = job.waiting_maps.count() / 2;
  }
  auto queue = plan.queues.find(vm);
  if (queue == plan.queues.end()) queue = select_queue_to_steal_from(job, plan.queues, vm);
  if (queue == plan.queues.end()) return std::nullopt;

  const TaskId map = queue->second.back();
  queue->second.pop_back();
  if (queue->second.empty()) plan.queues.erase(queue);
  if (plan.queues.empty()) plans_.erase(id.value);
  return map;
}

bool PlanningScheduler::accept_reducer(JobId id, VmId vm) {
  const Job& job = view().job(id);
  if (!uses_ranking_ || !job.has_map_for(view().free_resources[vm])) return true;
  IdVector<VmId, float>& quotas = plans_[id.value].reducer_quotas;
  if (quotas.empty()) quotas = compute_quotas(job.reducer_count, job.reduce_container);
  return quotas[vm]-- > 0;
}

std::size_t PlanningScheduler::count_free_slots(const Job& job, VmId vm) const {
  if (vm == unplanned_vm || !view().free_resources[vm].can_fit(job.map_container) || !should_wait_for(vm))
    return 0;
  return static_cast<std::size_t>(std::min(view().free_resources[vm].count_fitting(job.map_container),
                                           max_wait_heartbeats * view().config.containers_per_heartbeat));
}

IdVector<VmId, float> PlanningScheduler::compute_quotas(double task_count, Resources container) const {
  IdVector<VmId, double> performance;
  if (uses_ranking_) {
    performance = ranking_.compute_performance(container);
  } else {
    for (const VmId vm : view().cluster.get_workers()) {
      performance.push_back(static_cast<double>(view().cluster.vms[vm].resources.count_fitting(container)));
    }
  }
  for (const VmId vm : performance.get_ids()) {
    if (view().lost_vms[vm] != 0) performance[vm] = 0;
  }
  const double tasks_per_score = task_count / std::accumulate(performance.begin(), performance.end(), 0.0);
  IdVector<VmId, float> quotas;
  for (const double score : performance) {
    quotas.push_back(static_cast<float>(std::ceil(score * tasks_per_score)));
  }
  return quotas;
}

PlanningScheduler::Queues PlanningScheduler::plan_maps(const Job& job) {
  IdVector<VmId, float> quotas =
      compute_quotas(static_cast<double>(job.waiting_maps.count()), job.map_container);
  for (const VmId vm : quotas.get_ids()) {
    quotas[vm] = std::max(quotas[vm], static_cast<float>(count_free_slots(job, vm)));
  }
  const MapAssignmentProblem assignment(job, quotas, view().cluster);
  const std::vector<std::uint16_t> choices = choose_vms(job, assignment);
  Queues queues;
  // The maps with the highest regret run first, which leaves those with many good VMs for later plans.
  for (std::size_t item = assignment.maps.size(); item-- > 0;) {
    const std::optional<VmId> vm =
        assignment.bins.find_chosen_vm(assignment.problem.get_candidates(item), choices[item]);
    queues[vm.value_or(unplanned_vm)].push_back(assignment.maps[item]);
  }
  return queues;
}

PlanningScheduler::Queues::iterator PlanningScheduler::select_queue_to_steal_from(const Job& job,
                                                                                  Queues& queues,
                                                                                  VmId vm) const {
  auto best_queue = queues.end();
  std::size_t best_index = 0;
  std::tuple<int, int, std::ptrdiff_t> min_loss;
  for (auto queue = queues.begin(); queue != queues.end(); ++queue) {
    const auto& [planned_vm, maps] = *queue;
    const std::size_t delayed_count = maps.size() - std::min(maps.size(), count_free_slots(job, planned_vm));
    const std::size_t max_candidates = planned_vm == unplanned_vm ? 128 : 4;
    for (std::size_t index = 0; index < std::min(delayed_count, max_candidates); ++index) {
      const ChoiceCost offered_cost = count_remote_blocks(job.input, maps[index], vm, view().cluster);
      const ChoiceCost planned_cost =
          planned_vm == unplanned_vm
              ? get_unassigned_cost(job.input, maps[index])
              : count_remote_blocks(job.input, maps[index], planned_vm, view().cluster);
      const std::tuple loss{offered_cost.primary - planned_cost.primary,
                            offered_cost.secondary - planned_cost.secondary, -std::ssize(maps)};
      if (best_queue != queues.end() && loss >= min_loss) continue;
      best_queue = queue;
      best_index = index;
      min_loss = loss;
    }
  }
  if (best_queue != queues.end()) {
    const auto stolen_map = best_queue->second.begin() + static_cast<std::ptrdiff_t>(best_index);
    std::rotate(stolen_map, stolen_map + 1, best_queue->second.end());
  }
  return best_queue;
}

}  // namespace pherosweep
