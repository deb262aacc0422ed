#include "dispatch/pilot.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <numbers>
#include <numeric>

#include "core/clock.hpp"
#include "sweep/planning/execute_run.hpp"
#include "sweep/planning/running_statistics.hpp"

namespace pherosweep {
namespace {

/// Sampling continues past default_sample_count until min_pilot_duration, because timings of very short runs
/// are noisy.
constexpr std::size_t default_sample_count = 40;
constexpr Seconds min_pilot_duration{0.2};

Bytes get_peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {std::int64_t{usage.ru_maxrss} * 1024};
}

class PilotRunner {
 public:
  PilotRunner(const ValidatedSweep& runs, const std::vector<std::uint32_t>& remaining_repeats) : runs_(runs) {
    for (const std::uint32_t combination : runs.get_distinct_combinations()) {
      if (remaining_repeats[combination] > 0) combinations_.push_back(combination);
    }
    std::ranges::stable_sort(combinations_, [&](auto lhs, auto rhs) {
      return runs.get_estimated_cpu_time(lhs) > runs.get_estimated_cpu_time(rhs);
    });
    double total_cost = 0;
    for (const std::uint32_t combination : combinations_) {
      cumulative_costs_.push_back(total_cost += runs.get_estimated_cpu_time(combination).value *
                                                remaining_repeats[combination]);
      run_count_ += remaining_repeats[combination];
    }
  }

  PilotEstimate run(const std::stop_token& stop_token) {
    estimate_.baseline_memory = get_peak_memory();
    const Seconds start_time = get_wall_time();
    const double first_time_scale = measure_time_scale(combinations_.front(), stop_token);
    estimate_.is_lower_bound = stop_token.stop_requested();
    RunningStatistics samples;
    while (!stop_token.stop_requested() && run_count_ > 1 && samples.count < run_count_ &&
           (samples.count < default_sample_count || get_wall_time() - start_time < min_pilot_duration)) {
      // Multiples of the golden ratio cover the total cost evenly for any sample count.
      const double fraction = std::fmod(0.5 + samples.count * std::numbers::phi, 1);
      const auto it = std::ranges::lower_bound(cumulative_costs_, fraction * cumulative_costs_.back());
      const double time_scale = measure_time_scale(
          combinations_[static_cast<std::size_t>(it - cumulative_costs_.begin())], stop_token);
      // An interrupted run gives only a lower bound, so it counts only if it raises the estimate.
      if (!stop_token.stop_requested() || time_scale > (samples.count > 0 ? samples.mean : first_time_scale))
        samples.add(time_scale);
    }
    estimate_.time_scale = samples.count > 0 ? samples.mean : first_time_scale;
    estimate_.time_scale_error = samples.count > 1 ? samples.get_standard_error() : 0;
    estimate_.peak_memory = get_peak_memory();
    estimate_.jobs_per_run = job_counts_.mean;
    estimate_.rounds_per_run = round_counts_.mean;
    return estimate_;
  }

 private:
  double measure_time_scale(std::size_t combination, const std::stop_token& stop_token) {
    const Sweep& sweep = runs_.get_sweep();
    const std::size_t row = combination * sweep.repeat_count + estimate_.timed_count % sweep.repeat_count;
    const PreparedScenario prepared =
        prepare_scenario(sweep.get_settings(combination), runs_.get_input_cache());
    const Seconds start_time = get_thread_cpu_time();
    const RunRecord record = execute_run(prepared, sweep, row, {.stop_token = stop_token});
    const Seconds cpu_time = get_thread_cpu_time() - start_time;
    estimate_.max_run_time = std::max(estimate_.max_run_time, cpu_time);
    job_counts_.add(static_cast<double>(prepared.scenario.workload->jobs.size()));
    round_counts_.add(prepared.scenario.config.round_count);
    if (!stop_token.stop_requested()) {
      ++estimate_.timed_count;
      if (!record.is_ok() && estimate_.failed_count++ == 0) estimate_.first_failure = record.error;
    }
    return cpu_time / runs_.get_estimated_cpu_time(combination);
  }

  const ValidatedSweep& runs_;
  std::vector<std::uint32_t> combinations_;  ///< in descending order of estimated CPU time
  std::vector<double> cumulative_costs_;
  std::size_t run_count_ = 0;
  RunningStatistics job_counts_;
  RunningStatistics round_counts_;
  PilotEstimate estimate_;
};

}  // namespace

PilotEstimate run_pilot(const ValidatedSweep& runs, const std::vector<std::uint32_t>& remaining_repeats,
                        Seconds time_limit) {
  PilotRunner runner(runs, remaining_repeats);
  std::stop_source stop_source;
  std::future<PilotEstimate> estimate =
      std::async(std::launch::async, [&] { return runner.run(stop_source.get_token()); });
  if (estimate.wait_for(std::chrono::duration<double>(time_limit.value)) == std::future_status::timeout)
    stop_source.request_stop();
  return estimate.get();
}

}  // namespace pherosweep
