#include "sweep/planning/rare_events.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "scenario/parameter_registry.hpp"

namespace pherosweep {
namespace {

/// The fraction of alpha (1 - confidence) that is allotted to missing an event. The t-interval needs the
/// rest.
constexpr double miss_fraction_of_alpha = 0.1;

/// Rounds away the low bits of a C library result, which differ between machines.
double round_to_float(double value) {
  return static_cast<float>(value);
}

double get_normal_tail(double z_score) {
  return round_to_float(std::erfc(z_score / std::numbers::sqrt2) / 2);
}

/// A random event that delays a task.
struct Hazard {
  double probability;        ///< for one task, or for one node if `is_per_node`
  double slowdown = 1;       ///< factor on the task's duration
  Seconds delay{};           ///< added to the slowed duration
  bool is_per_node = false;  ///< the event affects all tasks of a node together
};

std::vector<Hazard> list_hazards(const Scenario& scenario, const Settings& settings, double worker_count) {
  constexpr double retry_slowdown = 2;
  constexpr double burst_duty_cycle = 1.0 / 3;
  constexpr Seconds burst_delay{15};  // half the bandwidth for at most 30 s
  constexpr double assumed_recorded_bursts = 0.1;
  static const Parameter& speculation_parameter = *find_parameter(get_all_parameters(), "speculation");

  const FaultConfig& faults = scenario.config.faults;
  const InterferenceConfig& interference = scenario.interference;
  const double bursts = interference.recording ? assumed_recorded_bursts : interference.burst_probability;
  std::vector<Hazard> hazards{{faults.straggler_probability, faults.straggler_slowdown},
                              {faults.task_failure_probability, retry_slowdown},
                              {static_cast<double>(faults.node_failure_count) / worker_count, retry_slowdown,
                               faults.node_timeout, true},
                              {bursts * burst_duty_cycle, 1, burst_delay, true}};
  // A speculative attempt masks a straggler, unless that attempt is a straggler too.
  if (settings.get_string(speculation_parameter) != "none")
    hazards.push_back(
        {faults.straggler_probability * faults.straggler_probability, faults.straggler_slowdown});
  // Half the second moment of a log-normal cost lies beyond 2 x skew standard deviations of its logarithm.
  if (const double skew = scenario.config.skew; skew > 0)
    hazards.push_back({get_normal_tail(2 * skew), get_normal_tail(skew) / get_normal_tail(2 * skew)});
  std::erase_if(hazards, [](const Hazard& hazard) {
    return hazard.probability <= 0 || (hazard.slowdown <= 1 && hazard.delay.value <= 0);
  });
  return hazards;
}

/// All maps or all reducers of one job, without contention.
struct StageEstimate {
  double task_count;
  double slot_count;  ///< tasks that the cluster can run concurrently
  double task_seconds;

  double get_seconds() const { return std::ceil(task_count / slot_count) * task_seconds; }
};

StageEstimate estimate_stage(const Scenario& scenario, const JobSpec& job, TaskKind kind) {
  constexpr double min_task_seconds = 1e-6;
  const SimulationConfig& config = scenario.config;
  const TaskProfile& task = job.get_task_profile(kind);
  const double map_count = job.recorded_profile ? static_cast<double>(job.recorded_profile->blocks.size())
                                                : std::ceil(job.input_bytes / config.split_size);
  const double task_count = kind == TaskKind::map ? std::max(map_count, 1.0) : job.reducer_count;
  if (task_count == 0) return {0, 1, min_task_seconds};
  double slot_count = 0;
  for (const Flavour& flavor : scenario.cluster.flavours) {
    slot_count +=
        static_cast<double>(flavor.count) *
        static_cast<double>(flavor.resources.count_fitting(config.normalize_request(task.container)));
  }
  const Seconds compute_time =
      (kind == TaskKind::map ? job.input_bytes : job.shuffle_bytes) / task.speed * (1 / task_count);
  const Seconds duration = compute_time + task.startup_time + config.launch_delay + config.heartbeat_interval;
  return {task_count, std::max(slot_count, 1.0), std::max(duration.value, min_task_seconds)};
}

struct HazardEffect {
  double rate;           ///< expected occurrences in one run that delay a job
  double delay_seconds;  ///< expected sum of the jobs' delays
};

/// Only the last wave of a stage is certain to delay its job. Tasks are weighted by their delay, as in Kish's
/// effective sample size, so that many short tasks do not make an event in one long task seem frequent.
HazardEffect estimate_effect(const Hazard& hazard, const std::vector<StageEstimate>& stages,
                             double worker_count) {
  double weight_sum = 0;
  double squared_weight_sum = 0;
  double delay_sum = 0;
  for (const auto& [task_count, slot_count, task_seconds] : stages) {
    if (task_count == 0) continue;
    const double delay = (hazard.slowdown - 1) * task_seconds + hazard.delay.value;
    const double last_wave_size = std::min(task_count, slot_count);
    const double target_count =
        hazard.is_per_node ? std::ceil(last_wave_size * worker_count / slot_count) : last_wave_size;
    // A long delay in an earlier wave also postpones the end of the stage.
    const double wave_count = std::min(task_count / last_wave_size, 1 + delay / task_seconds);
    weight_sum += target_count * delay;
    squared_weight_sum += target_count * delay * delay;
    delay_sum += target_count * wave_count * delay;
  }
  if (squared_weight_sum == 0) return {0, 0};
  const double target_count = weight_sum * weight_sum / squared_weight_sum;
  return {hazard.probability * (hazard.is_per_node ? std::min(target_count, worker_count) : target_count),
          hazard.probability * delay_sum};
}

/// Returns the expected number of tasks that fail in every attempt, plus that of blocks that lose all
/// replicas.
double estimate_job_failure_rate(const Scenario& scenario, double task_count, double worker_count) {
  const SimulationConfig& config = scenario.config;
  double failed_tasks = task_count;
  for (int attempt = 0; attempt < config.faults.max_task_failures; ++attempt)
    failed_tasks *= config.faults.task_failure_probability;
  double lost_blocks = 0;
  for (const JobSpec& job : scenario.workload->jobs)
    lost_blocks += std::ceil(job.input_bytes / config.block_size);
  const auto lost_nodes = static_cast<double>(config.faults.node_failure_count);
  for (std::size_t replica = 0; replica < config.replication && lost_blocks > 0; ++replica) {
    const auto index = static_cast<double>(replica);
    lost_blocks *= (lost_nodes - index) / (worker_count - index);
  }
  return failed_tasks + lost_blocks;
}

/// Returns whether a relative delay of the jobs changes `metric` by about the same fraction.
bool scales_with_job_time(const MetricColumn<Metrics>& metric) {
  constexpr std::array members{&Metrics::makespan, &Metrics::job_latency, &Metrics::flow_time,
                               &Metrics::slowdown, &Metrics::energy,      &Metrics::vcpu_seconds};
  return std::ranges::contains(members, metric.member);
}

}  // namespace

RareEvents::RareEvents(const Scenario& scenario, const Settings& settings,
                       const SweepOptions& sweep_options) {
  const double alpha =
      1 - (sweep_options.race ? sweep_options.race->confidence : sweep_options.stopping.value().confidence);
  log_miss_probability_ = round_to_float(std::log(alpha * miss_fraction_of_alpha));
  min_observable_rate_ = alpha / static_cast<double>(sweep_options.repeat_count);
  const auto worker_count =
      static_cast<double>(scenario.cluster.get_vm_count() - scenario.cluster.master_count);
  const std::vector<Hazard> hazards = list_hazards(scenario, settings, worker_count);
  if (hazards.empty()) return;

  std::array<std::vector<StageEstimate>, 2> stages_by_kind;
  double job_seconds = 0;
  double task_count = 0;
  for (const JobSpec& job : scenario.workload->jobs) {
    for (const TaskKind kind : {TaskKind::map, TaskKind::reduce}) {
      const StageEstimate stage = estimate_stage(scenario, job, kind);
      stages_by_kind[kind == TaskKind::map ? 0 : 1].push_back(stage);
      job_seconds += stage.get_seconds();
      task_count += stage.task_count;
    }
  }
  const bool is_bounded = scales_with_job_time(sweep_options.get_adaptive_metric());
  for (const Hazard& hazard : hazards) {
    for (const std::vector<StageEstimate>& stages : stages_by_kind) {
      const HazardEffect effect = estimate_effect(hazard, stages, worker_count);
      add_event(effect.rate, effect.delay_seconds / job_seconds, is_bounded);
    }
  }
  job_failure_rate_ = estimate_job_failure_rate(scenario, task_count, worker_count);
  add_event(job_failure_rate_, job_failure_rate_ / static_cast<double>(scenario.workload->jobs.size()),
            is_bounded);
}

double RareEvents::get_min_repeats(double rate) const {
  return std::ceil(-log_miss_probability_ / rate);
}

void RareEvents::add_event(double rate, double relative_bias, bool is_bounded) {
  if (rate <= 0) return;
  const bool is_unbounded = !is_bounded && rate > min_observable_rate_;
  events_.push_back(
      {get_min_repeats(rate), is_unbounded ? std::numeric_limits<double>::infinity() : relative_bias});
  // If the event is frequent, a run without it is the rare one. That lowers the metric by at most 100%.
  const double absence_probability = round_to_float(std::exp(-rate));
  if (absence_probability > 0 && absence_probability < 1) {
    events_.push_back({get_min_repeats(round_to_float(-std::log1p(-absence_probability))),
                       absence_probability * std::min(1.0, relative_bias / rate)});
  }
}

double RareEvents::get_bias_bound(std::size_t repeat_count, double mean) const {
  double relative_bias = 0;
  for (const Event& event : events_) {
    if (static_cast<double>(repeat_count) < event.min_repeats) relative_bias += event.relative_bias;
  }
  return std::isinf(relative_bias) ? relative_bias : relative_bias * std::abs(mean);
}

bool RareEvents::may_hide_job_failures(std::size_t repeat_count, const RareEvents& other) const {
  const double excess_rate = job_failure_rate_ - other.job_failure_rate_;
  return excess_rate > min_observable_rate_ &&
         static_cast<double>(repeat_count) < get_min_repeats(excess_rate);
}

}  // namespace pherosweep
