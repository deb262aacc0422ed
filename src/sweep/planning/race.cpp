#include "sweep/planning/race.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "sweep/planning/completion.hpp"
#include "sweep/planning/running_statistics.hpp"
#include "sweep/spec/race_axis.hpp"

namespace pherosweep {
namespace {

/// A step adds the tested repeats divided by this, and at least one repeat, so that long races need few
/// tests.
constexpr std::size_t repeat_growth_divisor = 20;

}  // namespace

Race::Race(const RunIndex& runs)
    : runs_(runs),
      sweep_(runs.get_sweep()),
      rule_(sweep_.race.value()),
      point_count_(sweep_.race_axis ? sweep_.axes[*sweep_.race_axis].size() : 1),
      max_runs_(rule_.budget_fraction *
                static_cast<double>(runs.get_distinct_combinations().size() * sweep_.repeat_count)),
      tested_repeats_(sweep_.get_combination_count()) {
  const std::optional<std::size_t> axis = sweep_.race_axis;
  for (std::uint32_t combination = 0; combination < sweep_.get_combination_count(); ++combination) {
    if (axis && sweep_.get_axis_index(combination, *axis) > 0) continue;
    candidates_.push_back({combination});
    for (std::size_t point = 0; point < point_count_; ++point) {
      const std::size_t point_combination =
          axis ? find_combination_at_point(sweep_, combination, *axis, point).value() : combination;
      combinations_.push_back(static_cast<std::uint32_t>(
          runs.get_run(point_combination * sweep_.repeat_count) / sweep_.repeat_count));
    }
  }
  // Candidates that share all their simulations are merged.
  alive_indices_.resize(candidates_.size());
  std::ranges::iota(alive_indices_, 0);
  const auto compare_combinations = [&](std::uint32_t lhs, std::uint32_t rhs) {
    const auto lhs_combinations = get_combinations(lhs);
    const auto rhs_combinations = get_combinations(rhs);
    return std::ranges::lexicographical_compare(lhs_combinations, rhs_combinations);
  };
  std::ranges::stable_sort(alive_indices_, compare_combinations);
  alive_indices_.erase(std::ranges::unique(alive_indices_, std::not_fn(compare_combinations)).begin(),
                       alive_indices_.end());
  begin_step(alive_indices_, rule_.initial_repeats);
}

bool Race::begin_step(std::vector<std::uint32_t> alive_indices, std::size_t repeat_count) {
  std::vector<std::uint32_t> running_combinations;
  for (const std::uint32_t candidate : alive_indices)
    running_combinations.append_range(get_combinations(candidate));
  std::ranges::sort(running_combinations);
  running_combinations.erase(std::ranges::unique(running_combinations).begin(), running_combinations.end());
  std::size_t run_count = run_count_;
  for (const std::size_t combination : running_combinations)
    run_count += repeat_count - tested_repeats_[combination];
  const bool are_all_tested = std::ranges::all_of(alive_indices, [&](std::uint32_t candidate) {
    return candidates_[candidate].repeat_count == repeat_count;
  });
  if (tested_repeat_count_ > 0 &&
      (alive_indices.size() <= 1 || are_all_tested || static_cast<double>(run_count) > max_runs_))
    return false;
  for (const std::uint32_t candidate : alive_indices) candidates_[candidate].is_alive = true;
  alive_indices_ = std::move(alive_indices);
  running_combinations_ = std::move(running_combinations);
  run_count_ = run_count;
  required_repeats_ = repeat_count;
  return true;
}

double Race::get_mean_value(std::size_t candidate, std::size_t repeat, std::span<const double> values) const {
  double sum = 0;
  for (const std::size_t combination : get_combinations(candidate))
    sum += values[combination * sweep_.repeat_count + repeat];
  return sum / static_cast<double>(point_count_);
}

double Race::get_mean_completion(std::size_t candidate, std::size_t repeat, const Results& results) const {
  if (!depends_on_completion(*rule_.metric)) return 1;
  double sum = 0;
  for (const std::size_t combination : get_combinations(candidate)) {
    const double completion = results.completions[combination * sweep_.repeat_count + repeat];
    sum += std::isnan(completion) ? 0 : completion;
  }
  return sum / static_cast<double>(point_count_);
}

/// Ties go to the candidate that comes first in the sweep.
bool Race::ranks_before(const Candidate& lhs, const Candidate& rhs) const {
  const auto get_sort_key = [&](const Candidate& candidate) {
    const double mean = rule_.is_maximizing ? -candidate.mean : candidate.mean;
    return std::tuple(!candidate.is_alive, std::isnan(mean), -std::int64_t{candidate.repeat_count},
                      -candidate.completion, std::isnan(mean) ? 0 : mean, candidate.first_combination);
  };
  return get_sort_key(lhs) < get_sort_key(rhs);
}

void Race::update_candidate(std::size_t index, const Results& results) {
  Candidate& candidate = candidates_[index];
  RunningStatistics statistics;
  double completion_sum = 0;
  for (std::size_t repeat = 0; repeat < tested_repeat_count_; ++repeat) {
    statistics.add(get_mean_value(index, repeat, results.values));
    completion_sum += get_mean_completion(index, repeat, results);
    if (std::isnan(get_mean_value(index, repeat, results.completions))) candidate.has_failed_run = true;
  }
  candidate.repeat_count = static_cast<std::uint32_t>(tested_repeat_count_);
  candidate.mean = statistics.count == 0 ? no_value : statistics.mean;
  candidate.completion = round_completion(completion_sum / static_cast<double>(tested_repeat_count_));
}

bool Race::can_beat(std::size_t candidate, std::size_t leader, const Results& results,
                    double quantile) const {
  if (candidates_[candidate].has_failed_run) return false;
  RunningStatistics advantage;
  RunningStatistics completion_advantage;
  for (std::size_t repeat = 0; repeat < tested_repeat_count_; ++repeat) {
    advantage.add(
        (get_mean_value(leader, repeat, results.values) - get_mean_value(candidate, repeat, results.values)) *
        (rule_.is_maximizing ? -1 : 1));
    completion_advantage.add(round_completion(get_mean_completion(candidate, repeat, results) -
                                              get_mean_completion(leader, repeat, results)));
  }
  if (completion_advantage.mean != 0 || completion_advantage.squared_deviation_sum > 0)
    return completion_advantage.mean + quantile * completion_advantage.get_standard_error() >= 0;
  if (advantage.count < 2) return true;

  const double leader_mean = candidates_[leader].mean;
  double bias_bound = 0;
  for (std::size_t point = 0; point < point_count_; ++point) {
    const RareEvents& candidate_events = runs_.get_rare_events(get_combinations(candidate)[point]);
    const RareEvents& leader_events = runs_.get_rare_events(get_combinations(leader)[point]);
    if (depends_on_completion(*rule_.metric) &&
        leader_events.may_hide_job_failures(tested_repeat_count_, candidate_events))
      return true;
    bias_bound = std::max({bias_bound, candidate_events.get_bias_bound(advantage.count, leader_mean),
                           leader_events.get_bias_bound(advantage.count, leader_mean)});
  }
  const double advantage_quantile = advantage.count == tested_repeat_count_
                                        ? quantile
                                        : compute_t_quantile(advantage.count - 1, rule_.confidence);
  return advantage.mean + advantage_quantile * advantage.get_standard_error() + bias_bound >
         rule_.margin * std::abs(leader_mean);
}

void Race::eliminate_candidates(const Results& results) {
  tested_repeat_count_ = required_repeats_;
  for (const std::size_t combination : std::exchange(running_combinations_, {}))
    tested_repeats_[combination] = static_cast<std::uint32_t>(tested_repeat_count_);
  for (const std::uint32_t index : alive_indices_) update_candidate(index, results);
  const std::uint32_t leader = *std::ranges::min_element(
      alive_indices_, [&](auto lhs, auto rhs) { return ranks_before(candidates_[lhs], candidates_[rhs]); });
  const double quantile = compute_t_quantile(tested_repeat_count_ - 1, rule_.confidence);
  for (const std::uint32_t index : alive_indices_) {
    candidates_[index].is_alive = std::isfinite(candidates_[index].mean) &&
                                  (index == leader || can_beat(index, leader, results, quantile));
  }
  std::erase_if(alive_indices_, [&](std::uint32_t index) { return !candidates_[index].is_alive; });

  std::vector<std::uint32_t> next_alive_indices = alive_indices_;
  for (std::uint32_t index = 0; candidates_[leader].completion < 1 && index < candidates_.size(); ++index) {
    const Candidate& candidate = candidates_[index];
    const bool was_dropped_earlier =
        candidate.repeat_count > 0 && candidate.repeat_count < tested_repeat_count_;
    if (was_dropped_earlier && std::isfinite(candidate.mean) &&
        candidate.completion > candidates_[leader].completion)
      next_alive_indices.push_back(index);
  }
  const std::size_t repeat_count =
      std::min(sweep_.repeat_count,
               tested_repeat_count_ + std::max<std::size_t>(1, tested_repeat_count_ / repeat_growth_divisor));
  if (!begin_step(std::move(next_alive_indices), repeat_count)) begin_step(alive_indices_, repeat_count);
}

std::vector<Race::Candidate> Race::get_ranking() const {
  std::vector<Candidate> ranking;
  std::ranges::copy_if(candidates_, std::back_inserter(ranking),
                       [](const Candidate& candidate) { return candidate.repeat_count > 0; });
  std::ranges::sort(ranking,
                    [&](const Candidate& lhs, const Candidate& rhs) { return ranks_before(lhs, rhs); });
  return ranking;
}

}  // namespace pherosweep
