#pragma once

#include <boost/container/flat_map.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "policies/common/map_assignment_problem.hpp"
#include "policies/common/vm_ranking.hpp"
#include "policies/ordered_scheduler.hpp"

namespace pherosweep {

/// Base class of the schedulers that plan the VM of each map in advance, and give each VM a quota of a job's
/// reducers.
///
/// The thesis plans a single job once, so these rules are our additions:
/// - Jobs share the cluster as under `fair`.
/// - The pending maps are replanned each time that half of them have started.
/// - No container stays idle. A VM with no planned map left steals one that would otherwise wait in another
///   VM's queue, and exceeds its reducer quota once no map is pending.
class PlanningScheduler : public OrderedScheduler {
 public:
  /// If `uses_ranking` is false, a VM's map quota is proportional to the number of containers that fit in it,
  /// and reducers have no quotas.
  PlanningScheduler(const SchedulerInputs& inputs, bool uses_ranking)
      : OrderedScheduler(inputs.view),
        services_(inputs.colonies),
        ranking_(inputs.view),
        uses_ranking_(uses_ranking) {}

  void on_map_finished(const MapReport& report) override { ranking_.record_map(report); }
  void on_map_requeued(JobId id, TaskId map) override;
  void on_job_finished(JobId id) override { plans_.erase(id.value); }

 protected:
  /// Returns the plan in the format of Tour::choices. The capacity of each bin is its VM's map quota.
  virtual std::vector<std::uint16_t> choose_vms(const Job& job, const MapAssignmentProblem& assignment) = 0;

  PolicyServices& get_services() { return services_; }
  const VmRanking& get_ranking() const { return ranking_; }

 private:
  /// The planned maps of each VM, with the next to run at the back. No queue is empty.
  using Queues = boost::container::flat_map<VmId, std::vector<TaskId>>;

  struct Plan {
    Queues queues;
    std::size_t replan_threshold = SIZE_MAX;  ///< replan when at most this many maps are pending
    IdVector<VmId, float> reducer_quotas;     ///< remaining quota of each VM; empty until the first reducer
  };

  std::optional<TaskId> choose_map(JobId id, VmId vm) override;
  bool accept_reducer(JobId id, VmId vm) override;
  /// Returns the number of maps of `job` that `vm` can start within `max_wait_heartbeats`.
  std::size_t count_free_slots(const Job& job, VmId vm) const;
  /// Returns each VM's share of `task_count`, rounded up.
  IdVector<VmId, float> compute_quotas(double task_count, Resources container) const;
  Queues plan_maps(const Job& job);
  /// Among the maps that their planned VMs would start last, and not within `max_wait_heartbeats`, finds the
  /// one whose cost rises least on `vm`. Moves that map to the back of its queue and returns the queue, or
  /// end() if there is none. The longer queue wins a tie.
  Queues::iterator select_queue_to_steal_from(const Job& job, Queues& queues, VmId vm) const;

  PolicyServices& services_;
  VmRanking ranking_;
  bool uses_ranking_;
  std::unordered_map<std::uint32_t, Plan> plans_;  ///< plans of the jobs that have pending maps
};

}  // namespace pherosweep
