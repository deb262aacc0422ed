#include <algorithm>
#include <map>

#include "policies/common/map_lookup.hpp"
#include "policies/ordered_scheduler.hpp"
#include "policies/registry.hpp"
#include "policies/scheduling/emrsa/slot_profile.hpp"

namespace pherosweep {
namespace {

const Parameter slack_parameter(
    {.name = "emrsa.slack",
     .fallback = "1.5",
     .minimum = "1",
     .maximum = "1000000",
     .help =
         "Time allowed for a job without a deadline, as a multiple of the makespan of its fastest plan."});
const Parameter emrsa_margin_parameter(
    {.name = "emrsa.margin",
     .fallback = "0.1",
     .minimum = "0",
     .maximum = "0.99",
     .help = "Fraction of the time until a job's deadline that its plans keep as a safety margin."});

/// A job is replanned after this fraction of its remaining time, but no sooner than `min_replan_interval`.
constexpr double replan_time_fraction = 0.125;
constexpr Seconds min_replan_interval{5};

/// EMRSA-I and EMRSA-II (Sugandhi and others, "Energy Efficient Scheduling of MapReduce over Big Data").
/// Executes the plans of make_energy_plan(). A VM runs as many of a job's tasks as the plan assigns to its
/// slots, and chooses the nearest map of the planned size. As in the plan, reducers wait until no map is
/// pending.
///
/// The paper plans a single job once, so these rules are our additions:
/// - Jobs go by earliest deadline, and each is planned on the slots that the other plans leave free.
/// - Jobs are replanned as the deadline nears, and immediately when a task must run again or a node is lost.
/// - A job without a feasible plan runs on any VM.
template <SlotRating Rating>
class EmrsaScheduler : public OrderedScheduler {
 public:
  explicit EmrsaScheduler(const SchedulerInputs& inputs)
      : OrderedScheduler(inputs.view),
        services_(inputs.colonies),
        slack_(inputs.settings.get_number(slack_parameter)),
        margin_(inputs.settings.get_number(emrsa_margin_parameter)),
        profile_(inputs.view),
        reserved_(inputs.view.cluster.worker_count) {}

  void on_job_changed(JobId id) override {
    if (const auto [entry, is_new] = plans_.try_emplace(id); is_new) {
      services_.measure_planning_time(
          [&, &plan = entry->second] { make_initial_plan(view().job(id), plan); });
    } else if (has_unplanned_tasks(view().job(id), entry->second)) {
      schedule_replan(id, entry->second, view().now);
    }
    OrderedScheduler::on_job_changed(id);
  }

  void on_job_finished(JobId id) override {
    discard_plan(plans_.at(id));
    replan_queue_.erase({plans_.at(id).replan_time, id});
    plans_.erase(id);
  }

  void on_attempt_started(const Attempt& attempt) override {
    ++plans_.at(attempt.job).running_counts[attempt.kind][attempt.vm];
  }
  void on_attempt_ended(const Attempt& attempt) override {
    --plans_.at(attempt.job).running_counts[attempt.kind][attempt.vm];
  }
  void on_node_lost(VmId /*vm*/) override {
    for (auto& [id, plan] : plans_) {
      if (plan.is_valid) schedule_replan(id, plan, view().now);
    }
  }

  void on_map_finished(const MapReport& report) override { profile_.record_map(report); }

 private:
  struct Quota {
    std::int64_t slot_count = 0;
    std::vector<Bytes> task_sizes;  ///< the next task is at the back
  };
  struct Plan {
    Seconds deadline;
    Seconds target_finish;
    Seconds replan_time = infinite_time;
    bool is_valid = false;
    ByKind<std::map<VmId, Quota>> quotas;
    ByKind<std::size_t> quota_totals;  ///< tasks that remain in `quotas`
    std::vector<std::pair<VmId, Resources>> reservations;
    ByKind<std::map<VmId, std::int64_t>> running_counts;
  };

  double rank(const Job& job) const override { return plans_.at(job.id).deadline.value; }

  std::optional<TaskId> choose_map(JobId id, VmId vm) override {
    const Job& job = view().job(id);
    if (Plan& plan = plans_.at(id); plan.is_valid) {
      const std::optional<Bytes> size = pop_planned_task(plan, TaskKind::map, vm);
      if (!size) return std::nullopt;
      const auto has_size = [&](TaskId map) { return job.input.get_split_size(map) == *size; };
      if (const auto map = job.waiting_maps.find_local(vm, has_size)) return map;
      if (const auto map = find_rack_local_or_any(job.waiting_maps, view().cluster.vms[vm].rack, has_size))
        return map;
    }
    return nearest_map(job, vm, view().cluster).map;
  }

  bool accept_reducer(JobId id, VmId vm) override {
    Plan& plan = plans_.at(id);
    return !plan.is_valid ||
           (view().job(id).waiting_maps.count() == 0 && pop_planned_task(plan, TaskKind::reduce, vm));
  }

  /// Removes the next planned task of `vm` and returns its size. Returns nullopt if there is none, or if all
  /// planned slots of `vm` are busy.
  static std::optional<Bytes> pop_planned_task(Plan& plan, TaskKind kind, VmId vm) {
    const auto it = plan.quotas[kind].find(vm);
    if (it == plan.quotas[kind].end()) return std::nullopt;
    Quota& quota = it->second;
    if (quota.task_sizes.empty() || plan.running_counts[kind][vm] >= quota.slot_count) return std::nullopt;
    const Bytes size = quota.task_sizes.back();
    quota.task_sizes.pop_back();
    --plan.quota_totals[kind];
    return size;
  }

  /// Returns whether a task is pending again, after a failure or a kill, with no slot in the plan. A failed
  /// map needs no slot, since it runs anywhere.
  static bool has_unplanned_tasks(const Job& job, const Plan& plan) {
    return plan.is_valid &&
           (job.pending_reducers.size() > plan.quota_totals.reduce ||
            (job.waiting_maps.count() > plan.quota_totals.map && !job.waiting_maps.get_failed_map()));
  }

  void schedule_replan(JobId id, Plan& plan, Seconds time) {
    replan_queue_.erase({std::exchange(plan.replan_time, time), id});
    replan_queue_.emplace(time, id);
    review_by(time);
  }

  /// A deadline is reported as infeasible only if no plan on the whole cluster meets it.
  void make_initial_plan(const Job& job, Plan& plan) {
    const Seconds now = view().now;
    const ByKind<SlotProblem> full_cluster_problem{profile_.make_stage(job, TaskKind::map, {}).problem,
                                                   profile_.make_stage(job, TaskKind::reduce, {}).problem};
    const bool has_deadline = job.deadline != infinite_time;
    plan.deadline =
        has_deadline ? job.deadline : now + compute_greedy_makespan(full_cluster_problem) * slack_;
    plan.target_finish = plan.deadline - (plan.deadline - now) * margin_;
    Seconds duration = replan_job(job, plan);
    if (!plan.is_valid) {
      const std::optional<EnergyPlan> isolated_plan =
          make_energy_plan(full_cluster_problem, plan.deadline - now, Rating);
      duration = isolated_plan  ? isolated_plan->makespan
                 : has_deadline ? infinite_time
                                : compute_greedy_makespan(full_cluster_problem);
    }
    planned_finishes_.emplace_back(job.id, now + duration);
    review_by(now);
  }

  /// Returns the makespan of the new plan, or infinite_time if no plan is feasible.
  Seconds replan_job(const Job& job, Plan& plan) {
    discard_plan(plan);
    const Seconds now = view().now;
    Seconds remaining_time = plan.target_finish - now;
    if (remaining_time.value <= 0) return infinite_time;
    schedule_replan(job.id, plan, now + std::max(min_replan_interval, remaining_time * replan_time_fraction));

    const ByKind<SlottedStage> stages{profile_.make_stage(job, TaskKind::map, reserved_),
                                      profile_.make_stage(job, TaskKind::reduce, reserved_)};
    for (const TaskKind kind : task_kinds) {
      if (job.running_counts[kind] > 0) remaining_time -= job.stages[kind].task_time;
    }
    const std::optional<EnergyPlan> energy_plan =
        make_energy_plan({stages.map.problem, stages.reduce.problem}, remaining_time, Rating);
    if (!energy_plan) return infinite_time;
    plan.is_valid = true;
    for (const TaskKind kind : task_kinds) {
      plan.quota_totals[kind] = energy_plan->slots[kind].size();
      std::vector<bool> is_used(stages[kind].vms.size());
      for (std::size_t task = energy_plan->slots[kind].size(); task-- > 0;) {
        const std::uint32_t slot = energy_plan->slots[kind][task];
        Quota& quota = plan.quotas[kind][stages[kind].vms[slot]];
        quota.task_sizes.push_back(stages[kind].problem.task_sizes[task]);
        quota.slot_count += is_used[slot] ? 0 : 1;
        is_used[slot] = true;
      }
    }
    const TaskKind next_kind = job.waiting_maps.count() > 0 ? TaskKind::map : TaskKind::reduce;
    for (const auto& [vm, quota] : plan.quotas[next_kind])
      reserved_[vm] +=
          plan.reservations.emplace_back(vm, job.get_container(next_kind) * quota.slot_count).second;
    return energy_plan->makespan;
  }

  void discard_plan(Plan& plan) {
    for (const auto& [vm, size] : std::exchange(plan.reservations, {})) reserved_[vm] -= size;
    plan.quotas = {};
    plan.is_valid = false;
  }

  Orders review() override {
    std::vector<std::pair<Seconds, JobId>> due_jobs;
    for (; !replan_queue_.empty() && replan_queue_.begin()->first <= view().now;
         replan_queue_.erase(replan_queue_.begin()))
      due_jobs.emplace_back(plans_.at(replan_queue_.begin()->second).deadline, replan_queue_.begin()->second);
    if (!replan_queue_.empty()) review_by(replan_queue_.begin()->first);
    std::ranges::sort(due_jobs);
    services_.measure_planning_time([&] {
      for (const auto& [deadline, id] : due_jobs) replan_job(view().job(id), plans_.at(id));
    });
    return {.planned_finishes = std::exchange(planned_finishes_, {})};
  }

  PolicyServices& services_;
  double slack_;
  double margin_;
  SlotProfile profile_;
  IdVector<VmId, Resources> reserved_;
  std::map<JobId, Plan> plans_;
  std::set<std::pair<Seconds, JobId>> replan_queue_;
  std::vector<std::pair<JobId, Seconds>> planned_finishes_;
};

PolicyInfo make_emrsa_info(const char* name, const char* help) {
  return {.name = name, .help = help, .parameters = {&slack_parameter, &emrsa_margin_parameter}};
}

SchedulerPolicy describe_emrsa1_policy() {
  return {make_emrsa_info("emrsa1",
                          "EMRSA-I: fills slots in order of their minimum power over the tasks, until the "
                          "job just meets its deadline."),
          make_scheduler<EmrsaScheduler<SlotRating::minimum>>};
}

const PolicyRegistration emrsa1_registration(describe_emrsa1_policy);

SchedulerPolicy describe_emrsa2_policy() {
  return {make_emrsa_info("emrsa2",
                          "EMRSA-II: like emrsa1, but orders slots by their mean power over the tasks."),
          make_scheduler<EmrsaScheduler<SlotRating::mean>>};
}

const PolicyRegistration emrsa2_registration(describe_emrsa2_policy);

}  // namespace
}  // namespace pherosweep
