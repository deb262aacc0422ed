#include "policies/common/preemption.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace pherosweep {
namespace {

class VictimSelector {
 public:
  VictimSelector(const std::vector<FairShare>& fair_shares, const View& view) : view_(view) {
    std::vector<RunningAttempt> tasks;
    for (const FairShare& fair_share : fair_shares) {
      const Bytes surplus = view.job(fair_share.job).usage.memory - fair_share.memory;
      if (surplus.value <= 0) continue;
      surplus_by_job_[fair_share.job] = surplus;
      const auto first_index = std::ssize(tasks);
      for (const TaskKind kind : task_kinds)
        tasks.append_range(view.get_running_attempts(fair_share.job, kind));
      if (fair_share.memory.value > 0) {
        tasks.erase(std::ranges::min_element(
            tasks.begin() + first_index, tasks.end(), {},
            [](const RunningAttempt& task) { return std::tie(task.kind, task.grant_time, task.id); }));
      }
    }
    std::ranges::sort(tasks, [](const RunningAttempt& lhs, const RunningAttempt& rhs) {
      return std::tie(lhs.kind, rhs.grant_time, lhs.id) < std::tie(rhs.kind, lhs.grant_time, rhs.id);
    });
    for (const RunningAttempt& task : tasks) {
      if (view.lost_vms[task.source_vm] != 0) continue;
      candidate_vms_.push_back(task.source_vm);
      candidates_by_vm_.try_emplace(task.source_vm, VmCandidates{view.free_resources[task.source_vm]})
          .first->second.tasks.push_back(task);
    }
  }

  void select_victims(const FairShare& fair_share) {
    const Job& job = view_.job(fair_share.job);
    Bytes deficit = fair_share.memory - job.usage.memory;
    for (const TaskKind kind : {TaskKind::reduce, TaskKind::map}) {
      std::int64_t request_count = job.get_requested_count(kind) - std::ssize(job.speculative_requests[kind]);
      // The scan resumes per container size: a VM that failed for one job would also fail for the next.
      for (std::size_t& index = next_index_by_container_[job.get_container(kind)];
           index < candidate_vms_.size() && request_count > 0 && deficit.value > 0; ++index) {
        if (!try_free_resources(candidates_by_vm_.at(candidate_vms_[index]), job.get_container(kind)))
          continue;
        result.reservations.emplace_back(candidate_vms_[index], fair_share.job);
        deficit -= job.get_container(kind).memory;
        --request_count;
      }
    }
  }

  PreemptionPlan result;

 private:
  struct VmCandidates {
    Resources free_resources;
    std::vector<RunningAttempt> tasks{};  ///< in order of preemption
  };

  /// Selects victims on one VM until `container` fits. Returns false, and selects none, if the jobs on that
  /// VM have too little surplus.
  bool try_free_resources(VmCandidates& candidates, Resources container) {
    Resources free_resources = candidates.free_resources;
    std::vector<RunningAttempt> selected_tasks;
    for (auto task = candidates.tasks.begin();
         task != candidates.tasks.end() && !free_resources.can_fit(container); ++task) {
      Bytes& surplus = surplus_by_job_[task->job];
      if (surplus < task->container.memory) continue;
      surplus -= task->container.memory;
      free_resources += task->container;
      selected_tasks.push_back(*task);
    }
    if (!free_resources.can_fit(container)) {
      for (const RunningAttempt& task : selected_tasks) surplus_by_job_[task.job] += task.container.memory;
      return false;
    }
    for (const RunningAttempt& task : selected_tasks) {
      result.victims.push_back(task.id);
      std::erase_if(candidates.tasks,
                    [&](const RunningAttempt& candidate) { return candidate.id == task.id; });
    }
    candidates.free_resources = free_resources - container;
    return true;
  }

  const View& view_;
  std::map<JobId, Bytes> surplus_by_job_;
  std::map<VmId, VmCandidates> candidates_by_vm_;
  std::vector<VmId> candidate_vms_;  ///< the VM of each preemptible task, in order of preemption
  std::map<Resources, std::size_t, ResourcesOrder> next_index_by_container_;
};

}  // namespace

PreemptionPlan plan_preemption(const std::vector<FairShare>& fair_shares, const View& view) {
  if (std::ranges::none_of(fair_shares, [](const FairShare& fair_share) { return fair_share.is_starved; }))
    return {};
  VictimSelector selector(fair_shares, view);
  for (const FairShare& fair_share : fair_shares) {
    if (fair_share.is_starved) selector.select_victims(fair_share);
  }
  return std::move(selector.result);
}

}  // namespace pherosweep
