#include <algorithm>
#include <map>

#include "policies/common/dominant_share.hpp"
#include "policies/ordered_scheduler.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

const Parameter progress_parameter(
    {.name = "phase.progress",
     .fallback = "0.1",
     .minimum = "0",
     .maximum = "1000",
     .help = "Weight of a job's progress relative to fairness in a phase's utility."});

/// PRISM, reconstructed from its description in the paper on time-based scheduling at phase level. A task
/// keeps its memory throughout, but holds vCPUs only in the phases that compute. A reducer therefore shuffles
/// without vCPUs, and then pauses until it is granted them.
///
/// The phase with the highest utility runs. Utility is phase.progress times the phase's progress, minus the
/// job's dominant share of the cluster. A new task's progress is 1 divided by the number of tasks that its
/// job would then run. A paused task's progress is 1, plus 1 for each second that it has waited.
///
/// Departure: PRISM also budgets I/O by phase. Here accept_reducer() limits the reducers per disk instead.
class PhaseScheduler : public OrderedScheduler {
 public:
  explicit PhaseScheduler(const SchedulerInputs& inputs)
      : OrderedScheduler(inputs.view),
        progress_weight_(inputs.settings.get_number(progress_parameter)),
        disk_count_(std::ssize(inputs.view.cluster.select_one_worker_per(&Vm::disk))) {}

  bool grants_phases() const override { return true; }
  /// PRISM does not reserve resource fragments, so all free resources count while `job` has a running map.
  /// After that only fragments of memory are excluded, because a shuffling reducer holds no vCPUs.
  Resources get_headroom(const Job& job, const View& view) const override {
    if (job.running_counts.map > 0) return view.headroom;
    return {view.headroom.vcpus, view.get_headroom({0, job.map_container.memory}).memory};
  }
  void on_attempt_started(const Attempt& attempt) override { update_reducer_counts(attempt, 1); }
  void on_attempt_ended(const Attempt& attempt) override { update_reducer_counts(attempt, -1); }
  void on_job_finished(JobId id) override { reducer_counts_.erase(id); }

  std::optional<Grant> offer(VmId vm) override {
    std::optional<Grant> best_grant = OrderedScheduler::offer(vm);
    std::pair<double, double> best_sort_key;
    if (best_grant) best_sort_key = {view().job(best_grant->job).priority, rank(view().job(best_grant->job))};
    for (const PausedTask& task : view().paused_tasks[vm]) {
      const Job& job = view().job(task.job);
      const std::pair sort_key(
          job.priority,
          get_dominant_share(job) - progress_weight_ * (1 + (view().now - task.pause_time).value));
      if (task.vcpus > view().free_resources[vm].vcpus) {
        // Withhold the grant, or new tasks that need fewer vCPUs could starve the paused task.
        if (best_grant && !best_grant->resumed && sort_key < best_sort_key) best_grant.reset();
      } else if (!best_grant || sort_key < best_sort_key) {
        best_grant = Grant{.job = task.job, .kind = TaskKind::reduce, .resumed = task.id};
        best_sort_key = sort_key;
      }
    }
    return best_grant;
  }

 private:
  struct ReducerCounts {
    std::map<VmId, std::int64_t> by_vm;
    std::map<ResourceId, std::int64_t> by_disk;
  };

  double get_dominant_share(const Job& job) const {
    return compute_dominant_share(job.usage, view().capacity);
  }

  /// Returns the negated utility of an additional task of `job`.
  double rank(const Job& job) const override {
    return get_dominant_share(job) -
           progress_weight_ / static_cast<double>(job.running_counts.map + job.running_counts.reduce + 1);
  }

  /// Reducers end their shuffle together, so a VM takes no more of a job's reducers than it can then run
  /// concurrently. Reducers would also fill all free memory of one VM, so while maps are pending a disk takes
  /// at most an equal share of them.
  bool accept_reducer(JobId id, VmId vm) override {
    const Job& job = view().job(id);
    const Vm& node = view().cluster.vms[vm];
    ReducerCounts& counts = reducer_counts_[id];
    const bool is_disk_at_quota = counts.by_disk[node.disk] * disk_count_ >= job.reducer_count;
    return (counts.by_vm[vm] + 1) * job.reduce_container.vcpus <= node.resources.vcpus &&
           !(is_disk_at_quota && job.waiting_maps.count() > 0);
  }

  void update_reducer_counts(const Attempt& attempt, int delta) {
    if (attempt.kind != TaskKind::reduce) return;
    ReducerCounts& counts = reducer_counts_[attempt.job];
    counts.by_vm[attempt.vm] += delta;
    counts.by_disk[view().cluster.vms[attempt.vm].disk] += delta;
  }

  double progress_weight_;
  std::int64_t disk_count_;
  std::map<JobId, ReducerCounts> reducer_counts_;
};

SchedulerPolicy describe_policy() {
  return {
      {.name = "phase",
       .help = "PRISM: tasks hold vCPUs only in the phases that compute, which are granted by fairness and "
               "progress.",
       .parameters = {&progress_parameter}},
      make_scheduler<PhaseScheduler>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
