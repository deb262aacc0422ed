#include "sweep/planning/run_tracker.hpp"

#include <algorithm>
#include <cmath>

#include "sweep/planning/completion.hpp"

namespace pherosweep {

RunTracker::RunTracker(const RunIndex& runs)
    : runs_(runs),
      repeat_count_(runs.get_sweep().repeat_count),
      statuses_(runs.get_sweep().get_row_count()),
      finished_counts_(runs.get_sweep().get_combination_count()) {
  const Sweep& sweep = runs.get_sweep();
  pending_count_ = runs.get_distinct_combinations().size() * sweep.get_min_repeats();
  if (!sweep.is_adaptive()) return;
  stopping_states_.assign(
      finished_counts_.size(),
      {.statistics = {}, .required_repeats = static_cast<std::uint32_t>(sweep.get_min_repeats())});
  metric_values_.resize(statuses_.size());
  if (sweep.stopping) precision_test_.emplace(*sweep.stopping);
  if (!sweep.race) return;
  completions_.resize(statuses_.size());
  begin_race();
}

void RunTracker::require_run(std::size_t run) {
  if (run % repeat_count_ < get_required_repeats(run / repeat_count_)) return;
  raise_required_repeats(run / repeat_count_, run % repeat_count_ + 1);
  if (!race_) apply_stopping_rule(run / repeat_count_);
}

void RunTracker::record_result(std::size_t run, const Metrics* metrics) {
  const std::size_t combination = run / repeat_count_;
  const bool is_retry = statuses_[run] != RunStatus::pending;
  statuses_[run] = metrics == nullptr ? RunStatus::failed : RunStatus::ok;
  if (!is_retry) ++finished_counts_[combination];
  if (!is_retry && run % repeat_count_ < get_required_repeats(combination)) --pending_count_;
  if (stopping_states_.empty()) return;

  metric_values_[run] =
      metrics == nullptr ? no_value : metrics->*runs_.get_sweep().get_adaptive_metric().member;
  if (race_) {
    completions_[run] = metrics == nullptr
                            ? no_value
                            : compute_completion({metrics->jobs, metrics->jobs_failed + metrics->jobs_dropped,
                                                  metrics->shed_bytes},
                                                 runs_, combination);
    if (is_retry && metrics != nullptr && run % repeat_count_ < race_->get_tested_repeats()) begin_race();
    return advance_race();
  }
  StoppingState& state = stopping_states_[combination];
  if (metrics != nullptr && run % repeat_count_ < state.sampled_repeats)
    state = {.statistics = {}, .required_repeats = state.required_repeats};
  apply_stopping_rule(combination);
}

void RunTracker::raise_required_repeats(std::size_t combination, std::size_t repeat_count) {
  StoppingState& state = stopping_states_[combination];
  state.is_converged = false;
  for (; state.required_repeats < repeat_count; ++state.required_repeats) {
    if (statuses_[combination * repeat_count_ + state.required_repeats] == RunStatus::pending)
      ++pending_count_;
  }
}

void RunTracker::apply_stopping_rule(std::size_t combination) {
  StoppingState& state = stopping_states_[combination];
  const std::size_t first_run = combination * repeat_count_;
  while (!state.is_converged && statuses_[first_run + state.sampled_repeats] != RunStatus::pending) {
    state.statistics.add(metric_values_[first_run + state.sampled_repeats]);
    if (++state.sampled_repeats < state.required_repeats) continue;
    const double width_ratio =
        precision_test_->get_width_ratio(state.statistics, runs_.get_rare_events(combination));
    // More repeats cannot help a combination that has given no value so far.
    state.is_converged =
        width_ratio <= 1 || state.statistics.count == 0 || state.sampled_repeats == repeat_count_;
    if (state.is_converged) return;
    // An interval narrows with the square root of the repeats.
    state.expected_repeats = static_cast<std::uint32_t>(std::min(
        std::ceil(state.sampled_repeats * width_ratio * width_ratio), static_cast<double>(repeat_count_)));
    raise_required_repeats(combination, state.sampled_repeats + 1);
  }
}

void RunTracker::begin_race() {
  race_.emplace(runs_);
  finished_combination_count_ = 0;
}

void RunTracker::advance_race() {
  while (!race_->is_finished()) {
    for (; finished_combination_count_ < race_->get_running_combinations().size();
         ++finished_combination_count_) {
      const std::size_t combination = race_->get_running_combinations()[finished_combination_count_];
      const RunStatus* first_status = &statuses_[combination * repeat_count_];
      if (!std::all_of(first_status + race_->get_tested_repeats(combination),
                       first_status + race_->get_required_repeats(), is_finished))
        return;
    }
    race_->eliminate_candidates({metric_values_, completions_});
    finished_combination_count_ = 0;
    ++race_step_count_;
    for (const std::size_t combination : race_->get_running_combinations())
      raise_required_repeats(combination, race_->get_required_repeats());
  }
}

bool RunTracker::is_converged(std::size_t combination) const {
  if (race_)
    return !std::binary_search(race_->get_running_combinations().begin(),
                               race_->get_running_combinations().end(), combination);
  return stopping_states_.empty() || stopping_states_[combination].is_converged;
}

RunStatus RunTracker::get_row_status(std::size_t row) const {
  const std::size_t run = runs_.get_run(row);
  if (run % repeat_count_ < get_required_repeats(run / repeat_count_)) return statuses_[run];
  return is_converged(run / repeat_count_) ? RunStatus::dropped : RunStatus::pending;
}

std::size_t RunTracker::count_runs(RunStatus status) const {
  std::size_t total = 0;
  for (const std::size_t combination : runs_.get_distinct_combinations()) {
    const RunStatus* first_status = &statuses_[combination * repeat_count_];
    total += static_cast<std::size_t>(
        std::count(first_status, first_status + get_required_repeats(combination), status));
  }
  return total;
}

std::size_t RunTracker::get_required_repeats(std::size_t combination) const {
  return stopping_states_.empty() ? repeat_count_ : stopping_states_[combination].required_repeats;
}

std::size_t RunTracker::get_expected_repeats(std::size_t combination) const {
  return is_converged(combination) ? get_required_repeats(combination)
                                   : std::max(stopping_states_[combination].expected_repeats,
                                              stopping_states_[combination].required_repeats);
}

}  // namespace pherosweep
