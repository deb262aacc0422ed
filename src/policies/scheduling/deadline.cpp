#include <algorithm>
#include <map>

#include "policies/ordered_scheduler.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

const Parameter deadline_margin_parameter(
    {.name = "deadline.margin",
     .fallback = "0.2",
     .minimum = "0",
     .maximum = "0.99",
     .help = "Fraction of the time from submission to deadline that is kept as a safety margin."});

/// Jobs are reranked periodically, because their required containers grow with time even without events.
constexpr Seconds reranking_interval{5};
constexpr double infeasible_demand = std::numeric_limits<double>::infinity();

/// Returns the minimum number of containers with which the map stage and then the reduce stage finish within
/// `available_time`.
double compute_required_containers(const ByKind<Stage>& remaining_work, Seconds available_time) {
  const auto get_min_duration = [](const Stage& stage) {
    return stage.task_count > 0 ? stage.task_time : Seconds{};
  };
  const Seconds map_work = remaining_work.map.task_time * remaining_work.map.task_count;
  const Seconds reduce_work = remaining_work.reduce.task_time * remaining_work.reduce.task_count;
  if (available_time <= get_min_duration(remaining_work.map) + get_min_duration(remaining_work.reduce))
    return infeasible_demand;
  return std::max({(map_work + reduce_work) / available_time,
                   map_work / (available_time - get_min_duration(remaining_work.reduce)),
                   reduce_work / (available_time - get_min_duration(remaining_work.map))});
}

/// A deadline-constraint scheduler (Kc and Anyanwu; Verma and others), reconstructed from the survey in the
/// paper on time-based scheduling at phase level. A job is admitted if the containers that its deadline
/// requires are not required by other admitted jobs. Admitted jobs that run fewer containers than they
/// require go first, by earliest deadline. The remaining capacity is shared as under `fair`, also with jobs
/// that have no deadline, were not admitted, or are late.
class DeadlineScheduler : public OrderedScheduler {
 public:
  explicit DeadlineScheduler(const SchedulerInputs& inputs)
      : OrderedScheduler(inputs.view), margin_(inputs.settings.get_number(deadline_margin_parameter)) {}

  void on_job_changed(JobId id) override {
    if (view().job(id).deadline != infinite_time && evaluated_jobs_.insert(id).second) evaluate_admission(id);
    OrderedScheduler::on_job_changed(id);
  }

  void on_job_finished(JobId id) override {
    admitted_jobs_.erase(id);
    evaluated_jobs_.erase(id);
  }

  void on_map_finished(const MapReport& report) override {
    const auto it = admitted_jobs_.find(report.job);
    if (it == admitted_jobs_.end()) return;
    MapHistory& history = it->second;
    history.mean_map_time += (report.latency - history.mean_map_time) * (1.0 / ++history.map_count);
  }

 private:
  struct MapHistory {
    Seconds mean_map_time;  ///< the profile's task time until a map has finished
    double map_count = 0;
  };

  /// Running tasks count as half done.
  static ByKind<Stage> estimate_remaining_work(const Job& job, const MapHistory& history) {
    ByKind<Stage> remaining_work = job.stages;
    remaining_work.map.task_time = history.mean_map_time;
    for (const TaskKind kind : task_kinds)
      remaining_work[kind].task_count = static_cast<double>(job.get_pending_count(kind)) +
                                        static_cast<double>(job.running_counts[kind]) / 2;
    if (remaining_work.map.task_count > 0) remaining_work.reduce.task_count = job.reducer_count;
    return remaining_work;
  }

  double compute_required_fraction(const Job& job, const MapHistory& history) const {
    return compute_required_containers(estimate_remaining_work(job, history), job.deadline - view().now) /
           job.stages.map.slot_count;
  }

  void evaluate_admission(JobId id) {
    const Job& job = view().job(id);
    const MapHistory initial_history{job.stages.map.task_time};
    double total_fraction = compute_required_fraction(job, initial_history);
    for (const auto& [other_id, history] : admitted_jobs_) {
      if (const double required_fraction = compute_required_fraction(view().job(other_id), history);
          required_fraction <= 1)
        total_fraction += required_fraction;
    }
    if (total_fraction <= 1) admitted_jobs_.emplace(id, initial_history);
    planned_finishes_.emplace_back(
        id, total_fraction <= 1 ? std::max(get_target_finish(job), view().now + job.get_nominal_time())
                                : infinite_time);
    review_by(view().now);
  }

  Seconds get_target_finish(const Job& job) const {
    return job.deadline - (job.deadline - job.submit_time) * margin_;
  }

  /// The rank is negative, and increases with the deadline, for an admitted job that lacks containers.
  double rank(const Job& job) const override {
    const auto it = admitted_jobs_.find(job.id);
    if (it == admitted_jobs_.end()) return get_fair_share_rank(job);
    const double required_count = compute_required_containers(estimate_remaining_work(job, it->second),
                                                              get_target_finish(job) - view().now);
    const std::int64_t running_count =
        job.running_counts[job.waiting_maps.count() > 0 ? TaskKind::map : TaskKind::reduce];
    return static_cast<double>(running_count) < required_count ? -1 / job.deadline.value
                                                               : get_fair_share_rank(job);
  }

  Orders review() override {
    for (auto entry = admitted_jobs_.begin(); entry != admitted_jobs_.end();) {
      const JobId id = entry->first;
      entry = view().job(id).deadline < view().now ? admitted_jobs_.erase(entry) : std::next(entry);
      on_job_changed(id);
    }
    if (!admitted_jobs_.empty()) review_by(view().now + reranking_interval);
    return {.planned_finishes = std::exchange(planned_finishes_, {})};
  }

  double margin_;
  std::set<JobId> evaluated_jobs_;
  std::map<JobId, MapHistory> admitted_jobs_;
  std::vector<std::pair<JobId, Seconds>> planned_finishes_;
};

SchedulerPolicy describe_policy() {
  return {{.name = "deadline",
           .help = "Gives each job the containers that its deadline requires, earliest deadline first, and "
                   "shares the rest fairly.",
           .parameters = {&deadline_margin_parameter}},
          make_scheduler<DeadlineScheduler>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
