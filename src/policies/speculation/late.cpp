#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/quantile.hpp"
#include "policies/common/progress_reports.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

const Parameter cap_parameter(
    {.name = "late.cap",
     .fallback = "0.1",
     .minimum = "0",
     .maximum = "1",
     .help = "Maximum number of speculative attempts, as a fraction of the cluster's map slots."});
const Parameter slow_tasks_parameter(
    {.name = "late.slow_tasks",
     .fallback = "0.25",
     .minimum = "0",
     .maximum = "1",
     .help = "Only tasks whose progress rate is below this quantile get speculative attempts."});
const Parameter slow_nodes_parameter(
    {.name = "late.slow_nodes",
     .fallback = "0.25",
     .minimum = "0",
     .maximum = "1",
     .help = "Nodes whose progress is below this quantile run no speculative attempts."});
const Parameter wait_parameter(
    {.name = "late.wait",
     .dimension = Dimension::time,
     .fallback = "10 s",
     .minimum = "1 s",
     .maximum = "365 d",
     .help = "Minimum runtime of a task before it can get a speculative attempt."});

/// LATE (Zaharia and others), reconstructed from the survey in the paper on time-based scheduling at phase
/// level and from its known rules. Once a job has no pending task of a kind, its slow tasks get speculative
/// attempts in order of longest approximate time to end, up to a cluster-wide cap. A speculative attempt
/// never runs on a slow node or on the VM of the first attempt.
///
/// Departures:
/// - Progress rates are also compared with those of finished tasks, or the last straggler would never be
///   slow.
/// - A node's progress is divided by its vCPUs, since VMs differ in size.
/// - A task is evaluated after 10 s by default (late.wait), since the default maps take about 7 s.
class LateSpeculator : public Speculator {
 public:
  explicit LateSpeculator(const SchedulerInputs& inputs)
      : view_(inputs.view),
        speculative_cap_(inputs.settings.get_number(cap_parameter)),
        slow_task_quantile_(inputs.settings.get_number(slow_tasks_parameter)),
        slow_node_quantile_(inputs.settings.get_number(slow_nodes_parameter)),
        min_runtime_(inputs.settings.get_seconds(wait_parameter)) {}

  Decision scan_job(JobId id) override {
    const Job& job = view_.job(id);
    JobStatistics& statistics = statistics_by_job_[id.value];
    speculative_count_ -= std::exchange(statistics.speculative_count, 0);
    Decision result{.next_scan_delay = speculation_interval};
    for (const TaskKind kind : task_kinds) {
      if (job.running_counts[kind] == 0) continue;
      const std::int64_t unfinished_count =
          std::llround(job.stages[kind].task_count) - job.completed_counts[kind] -
          static_cast<std::int64_t>(job.get_pending_count(kind) +
                                    (kind == TaskKind::map ? job.shed_map_count : 0));
      add_speculative_count(statistics, job.running_counts[kind] - unfinished_count);
    }
    for (const TaskKind kind : task_kinds) {
      if (job.get_pending_count(kind) == 0 && job.running_counts[kind] > 0)
        result.requests[kind] = select_speculative_tasks(job, kind, statistics);
    }
    return result;
  }

  void on_task_finished(const Attempt& attempt, Seconds duration) override {
    JobStatistics& statistics = statistics_by_job_[attempt.job.value];
    if (duration.value > 0) statistics.progress_rates[attempt.kind].push_back(1 / duration.value);
    ++statistics.finished_count_by_vm[attempt.vm];
  }

  void on_job_finished(JobId job) override {
    speculative_count_ -= statistics_by_job_[job.value].speculative_count;
    statistics_by_job_.erase(job.value);
  }

 private:
  struct JobStatistics {
    ByKind<std::vector<double>> progress_rates;  ///< rates of the job's finished tasks
    std::map<VmId, double> finished_count_by_vm;
    std::int64_t speculative_count = 0;  ///< speculative attempts running or requested at the last scan
  };

  void add_speculative_count(JobStatistics& statistics, std::int64_t delta) {
    statistics.speculative_count += delta;
    speculative_count_ += delta;
  }

  std::vector<SpeculativeRequest> select_speculative_tasks(const Job& job, TaskKind kind,
                                                           JobStatistics& statistics) {
    const auto available_count =
        static_cast<std::int64_t>(std::ceil(speculative_cap_ * job.stages.map.slot_count)) -
        speculative_count_;
    const bool has_no_peer = job.running_counts[kind] == 1 && statistics.progress_rates[kind].empty();
    if (available_count <= 0 || has_no_peer) return {};
    const std::vector<RunningAttempt> attempts = view_.get_running_attempts(job.id, kind);
    const auto get_progress_rate = [&](const RunningAttempt& task) {
      return task.progress / get_reported_runtime(task, view_.now).value;
    };
    const auto has_report = [&](const RunningAttempt& task) {
      return get_reported_runtime(task, view_.now).value > 0;
    };
    std::vector<RunningAttempt> candidates;
    std::ranges::copy_if(attempts, std::back_inserter(candidates), [&](const RunningAttempt& task) {
      return !task.has_speculative_attempt && view_.now >= task.launch_time + min_runtime_ &&
             has_report(task);
    });
    if (candidates.empty()) return {};
    std::vector<double> progress_rates = statistics.progress_rates[kind];
    for (const RunningAttempt& task : attempts) {
      if (has_report(task)) progress_rates.push_back(get_progress_rate(task));
    }
    if (progress_rates.empty()) return {};
    const double slow_threshold =
        select_quantile(progress_rates, slow_task_quantile_, QuantileRule::next_rank);
    std::erase_if(candidates,
                  [&](const RunningAttempt& task) { return get_progress_rate(task) >= slow_threshold; });
    if (candidates.empty()) return {};
    std::ranges::sort(candidates, [&](const RunningAttempt& lhs, const RunningAttempt& rhs) {
      return std::pair(estimate_end_time(rhs, view_.now), lhs.task) <
             std::pair(estimate_end_time(lhs, view_.now), rhs.task);
    });
    candidates.resize(std::min(candidates.size(), static_cast<std::size_t>(available_count)));
    add_speculative_count(statistics, std::ssize(candidates));

    const auto excluded_vms = std::make_shared<const std::vector<VmId>>(find_slow_vms(statistics, attempts));
    std::vector<SpeculativeRequest> requests;
    requests.reserve(candidates.size());
    for (const RunningAttempt& task : candidates) requests.push_back({task.task, task.vm, excluded_vms});
    return requests;
  }

  std::vector<VmId> find_slow_vms(const JobStatistics& statistics,
                                  const std::vector<RunningAttempt>& attempts) const {
    IdVector<VmId, double> progress(view_.cluster.worker_count);
    for (const auto& [vm, task_count] : statistics.finished_count_by_vm) progress[vm] = task_count;
    for (const RunningAttempt& task : attempts) progress[task.vm] += task.progress;
    for (const VmId vm : progress.get_ids())
      progress[vm] /= static_cast<double>(view_.cluster.vms[vm].resources.vcpus);
    std::vector<double> reordered_progress(progress.begin(), progress.end());
    const double slow_threshold =
        select_quantile(reordered_progress, slow_node_quantile_, QuantileRule::next_rank);
    std::vector<VmId> vms;
    for (const VmId vm : progress.get_ids()) {
      if (progress[vm] < slow_threshold) vms.push_back(vm);
    }
    return vms;
  }

  const View& view_;
  double speculative_cap_;
  double slow_task_quantile_;
  double slow_node_quantile_;
  Seconds min_runtime_;
  std::unordered_map<std::uint32_t, JobStatistics> statistics_by_job_;
  std::int64_t speculative_count_ = 0;  ///< sum over all jobs
};

SpeculationPolicy describe_policy() {
  return {
      {.name = "late",
       .help =
           "LATE: speculates on the slow tasks with the longest remaining time, on nodes that are not slow.",
       .parameters = {&cap_parameter, &slow_tasks_parameter, &slow_nodes_parameter, &wait_parameter}},
      make_policy<LateSpeculator, Speculator>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
