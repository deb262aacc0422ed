#include <map>

#include "policies/common/progress_reports.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

constexpr Seconds retry_after_speculation{15};
constexpr double min_finished_fraction = 0.05;

/// Hadoop's DefaultSpeculator with LegacyTaskRuntimeEstimator. A scan speculates on at most one map and one
/// reducer: the task whose estimated end is furthest beyond that of a new attempt. A new attempt is assumed
/// to take the mean duration of the finished tasks.
class HadoopSpeculator : public Speculator {
 public:
  explicit HadoopSpeculator(const SchedulerInputs& inputs) : view_(inputs.view) {}

  Decision scan_job(JobId id) override {
    const Job& job = view_.job(id);
    Decision result{job.speculative_requests, speculation_interval};
    for (const TaskKind kind : task_kinds) {
      if (const std::optional<TaskId> task = select_speculation_candidate(job, kind)) {
        result.requests[kind].push_back({*task});
        result.next_scan_delay = retry_after_speculation;
      }
    }
    return result;
  }

  void on_task_finished(const Attempt& attempt, Seconds duration) override {
    FinishedTaskStatistics& statistics = statistics_by_job_[attempt.job][attempt.kind];
    ++statistics.count;
    statistics.total_time += duration;
  }

  void on_job_finished(JobId job) override { statistics_by_job_.erase(job); }

 private:
  struct FinishedTaskStatistics {
    double count = 0;
    Seconds total_time;
  };

  std::optional<TaskId> select_speculation_candidate(const Job& job, TaskKind kind) {
    if (job.get_pending_count(kind) > 0 || !job.speculative_requests[kind].empty() ||
        job.running_counts[kind] == 0)
      return std::nullopt;
    const FinishedTaskStatistics& statistics = statistics_by_job_[job.id][kind];
    const double task_count = job.stages[kind].task_count;
    if (statistics.count == 0 || statistics.count < min_finished_fraction * task_count) return std::nullopt;

    const std::vector<RunningAttempt> attempts = view_.get_running_attempts(job.id, kind);
    std::optional<TaskId> best_task;
    Seconds latest_end = view_.now + statistics.total_time * (1 / statistics.count);
    double speculated_count = 0;
    for (const RunningAttempt& task : attempts) {
      speculated_count += task.has_speculative_attempt ? 0.5 : 0;
      if (task.has_speculative_attempt || get_reported_runtime(task, view_.now).value <= 0) continue;
      const Seconds end = estimate_end_time(task, view_.now);
      if (end > latest_end || (end == latest_end && best_task && task.task < *best_task))
        best_task = task.task;
      latest_end = std::max(latest_end, end);
    }
    const double running_task_count = static_cast<double>(attempts.size()) - speculated_count;
    return speculated_count < std::floor(std::max({10.0, 0.01 * task_count, 0.1 * running_task_count}))
               ? best_task
               : std::nullopt;
  }

  const View& view_;
  std::map<JobId, ByKind<FinishedTaskStatistics>> statistics_by_job_;
};

SpeculationPolicy describe_policy() {
  return {{.name = "hadoop",
           .help = "Hadoop's DefaultSpeculator: at most every 15 s, speculates on the task for which a new "
                   "attempt would save most time."},
          make_policy<HadoopSpeculator, Speculator>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
