#include "sweep/planning/run_queue.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pherosweep {
namespace {

/// The time that a run costs its thread in addition to the simulation.
constexpr Seconds per_run_overhead{2e-6};

}  // namespace

RunQueue::RunQueue(const ValidatedSweep& runs, const RunTracker& tracker)
    : runs_(runs),
      tracker_(tracker),
      repeat_count_(runs.get_sweep().repeat_count),
      states_(runs.get_sweep().get_combination_count()) {
  for (const std::uint32_t combination : runs.get_distinct_combinations()) {
    if (has_unstarted_repeat(combination, get_target_repeats(combination))) {
      states_[combination].queued_seconds =
          static_cast<float>(runs.get_estimated_cpu_time(combination).value);
      queue_.push({true, states_[combination].queued_seconds, combination});
    }
    if (!tracker.is_converged(combination)) unconverged_combinations_.push_back(combination);
    const std::size_t first_run = combination * repeat_count_;
    for (std::size_t run = first_run; run < first_run + tracker.get_required_repeats(combination); ++run) {
      if (tracker.get_run_status(run) == RunStatus::failed) retry_runs_.push_back(run);
    }
  }
  pending_retry_count_ = retry_runs_.size();
}

bool RunQueue::has_unstarted_repeat(std::size_t combination, std::size_t max_repeats) {
  std::uint32_t& repeat = states_[combination].next_repeat;
  while (repeat < max_repeats &&
         tracker_.get_run_status(combination * repeat_count_ + repeat) != RunStatus::pending)
    ++repeat;
  return repeat < max_repeats;
}

/// Returns the midpoint of the required and the expected repeats. The result is at most 25% above the
/// required repeats, on which the forecast is based, so that few runs are wasted.
std::size_t RunQueue::get_target_repeats(std::size_t combination) const {
  const std::size_t required_repeats = tracker_.get_required_repeats(combination);
  return std::min(std::midpoint(required_repeats, tracker_.get_expected_repeats(combination)),
                  required_repeats + required_repeats / 4);
}

void RunQueue::enqueue(std::uint32_t combination) {
  CombinationState& state = states_[combination];
  state.queued_seconds = 0;
  if (!has_unstarted_repeat(combination, get_target_repeats(combination))) return;
  const Seconds time = time_scale_ == 0 ? runs_.get_estimated_cpu_time(combination)
                                        : estimate_run_time(combination * repeat_count_);
  state.queued_seconds = static_cast<float>(time.value);
  queue_.push({false, state.queued_seconds, combination});
}

std::optional<std::size_t> RunQueue::pop() {
  if (!requeued_runs_.empty()) {
    const std::size_t run = requeued_runs_.front();
    requeued_runs_.pop_front();
    return run;
  }
  while (!queue_.empty()) {
    const QueueEntry top = queue_.top();
    CombinationState& state = states_[top.combination];
    const bool is_valid = top.expected_seconds == state.queued_seconds;
    if (!is_valid || !has_unstarted_repeat(top.combination, get_target_repeats(top.combination))) {
      queue_.pop();
      if (is_valid) state.queued_seconds = 0;
      continue;
    }
    const std::size_t run = top.combination * repeat_count_ + state.next_repeat++;
    if (top.is_first_repeat) {
      queue_.pop();
      enqueue(top.combination);
    }
    return run;
  }
  return started_retry_count_ < retry_runs_.size() ? std::optional(retry_runs_[started_retry_count_++])
                                                   : std::nullopt;
}

std::optional<std::size_t> RunQueue::pop_speculative() {
  while (!unconverged_combinations_.empty()) {
    const std::uint32_t combination = unconverged_combinations_.front();
    unconverged_combinations_.pop_front();
    if (tracker_.is_converged(combination) || !has_unstarted_repeat(combination, repeat_count_)) continue;
    unconverged_combinations_.push_back(combination);
    return combination * repeat_count_ + states_[combination].next_repeat++;
  }
  return std::nullopt;
}

void RunQueue::on_run_finished(std::size_t run, Seconds cpu_time) {
  constexpr double smoothing_factor = 0.1;
  const auto combination = static_cast<std::uint32_t>(run / repeat_count_);
  const Seconds time = cpu_time + per_run_overhead;
  const double time_scale = time / runs_.get_estimated_cpu_time(combination);
  time_scale_ = time_scale_ == 0 ? time_scale : std::lerp(time_scale_, time_scale, smoothing_factor);
  CombinationState& state = states_[combination];
  const bool is_first_measurement = state.measured_seconds == 0;
  state.measured_seconds = static_cast<float>(
      is_first_measurement ? time.value : std::lerp(state.measured_seconds, time.value, smoothing_factor));
  if (is_first_measurement || state.queued_seconds == 0) enqueue(combination);
  if (std::exchange(race_step_count_, tracker_.get_race_step_count()) != tracker_.get_race_step_count()) {
    for (const std::uint32_t running_combination : tracker_.get_race()->get_running_combinations()) {
      if (states_[running_combination].queued_seconds == 0) enqueue(running_combination);
    }
  }
  if (std::ranges::binary_search(retry_runs_, run)) --pending_retry_count_;
}

Seconds RunQueue::estimate_run_time(std::size_t run) const {
  const std::size_t combination = run / repeat_count_;
  if (states_[combination].measured_seconds > 0) return {states_[combination].measured_seconds};
  return time_scale_ == 0 ? infinite_time : runs_.get_estimated_cpu_time(combination) * time_scale_;
}

RunQueue::Forecast RunQueue::estimate_remaining_work() const {
  Forecast forecast{pending_retry_count_, {}};
  for (const std::size_t combination : runs_.get_distinct_combinations()) {
    const std::size_t expected_repeats = tracker_.get_expected_repeats(combination);
    const std::size_t remaining_count =
        expected_repeats - std::min(expected_repeats, tracker_.get_finished_count(combination));
    forecast.run_count += remaining_count;
    if (remaining_count > 0)
      forecast.cpu_time +=
          estimate_run_time(combination * repeat_count_) * static_cast<double>(remaining_count);
  }
  for (std::size_t index = retry_runs_.size() - pending_retry_count_; index < retry_runs_.size(); ++index) {
    forecast.cpu_time += estimate_run_time(retry_runs_[index]);
  }
  forecast.run_count = std::max(forecast.run_count, get_remaining_count());
  return forecast;
}

}  // namespace pherosweep
