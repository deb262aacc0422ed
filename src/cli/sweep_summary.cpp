#include "cli/sweep_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/messages.hpp"
#include "cli/text_table.hpp"
#include "core/string_utils.hpp"
#include "scenario/scenario_hash.hpp"
#include "sweep/planning/completion.hpp"
#include "sweep/planning/ineffective_axes.hpp"
#include "sweep/planning/precision_test.hpp"
#include "sweep/planning/race.hpp"

namespace pherosweep {
namespace {

constexpr std::size_t max_summary_rows = 12;

struct SummaryColumn {
  const char* heading;
  const char* metric;
  double divisor;
};

using SummaryColumns = std::array<SummaryColumn, 4>;

/// Returns the metrics to print. The first is the sort key among rows of equal completion.
SummaryColumns choose_summary_columns(const ResultsReader& results) {
  return {SummaryColumn{"job_latency/s", "job_latency", 1}, SummaryColumn{"makespan/s", "makespan", 1},
          SummaryColumn{"nnle", "nnle", 1},
          results.has_metric("cross_rack_bytes")
              ? SummaryColumn{"cross_rack_bytes/GB", "cross_rack_bytes", 1e9}
              : SummaryColumn{"abc_cross_rack/GB", "abc_cross_rack", 1e9}};
}

struct SummaryRow {
  double incomplete_fraction;  ///< 1 - mean completion
  std::array<double, std::tuple_size_v<SummaryColumns>> means;
  std::size_t combination;
  std::size_t repeat_count;
  auto operator<=>(const SummaryRow&) const = default;
};

/// The completion and failure flag of each row.
struct RowOutcomes {
  std::vector<double> completions;  ///< NaN unless the row succeeded
  std::vector<bool> has_failed;
};

RowOutcomes read_row_outcomes(const RunIndex& runs, const ResultsReader& results) {
  const std::vector<double> completed_jobs = results.read_metric("jobs");
  const std::vector<double> failed_jobs = results.read_metric("jobs_failed");
  const std::vector<double> dropped_jobs = results.read_metric("jobs_dropped");
  const std::vector<double> shed_bytes = results.read_metric("shed_bytes");
  RowOutcomes outcomes{std::vector(results.get_row_count(), no_value),
                       std::vector(results.get_row_count(), false)};
  for (std::size_t row = 0; row < results.get_row_count(); ++row) {
    if (std::isnan(completed_jobs[row])) continue;
    outcomes.completions[row] =
        compute_completion({completed_jobs[row], failed_jobs[row] + dropped_jobs[row], shed_bytes[row]}, runs,
                           row / runs.get_sweep().repeat_count);
  }
  // The status column holds strings, which are slow to read, so it is skipped if every row has metrics.
  if (std::ranges::none_of(completed_jobs, [](double count) { return std::isnan(count); })) return outcomes;
  const std::vector<RunStatus> statuses = results.read_statuses();
  for (std::size_t row = 0; row < results.get_row_count(); ++row)
    outcomes.has_failed[row] = statuses[row] == RunStatus::failed;
  return outcomes;
}

double get_incomplete_fraction(const RowOutcomes& outcomes, std::size_t combination, const Sweep& sweep) {
  RunningStatistics completion;
  for (std::size_t row = combination * sweep.repeat_count; row < (combination + 1) * sweep.repeat_count;
       ++row)
    completion.add(outcomes.has_failed[row] ? 0 : outcomes.completions[row]);
  return 1 - round_completion(completion.mean);
}

/// Formats `completion` as a percentage, rounded down so that only full completion prints as 100%.
std::string format_completion(double completion) {
  return fmt::format("{:.1f}%", std::floor(round_completion(completion * 1000)) / 10);
}

RunningStatistics compute_statistics(const std::vector<double>& column, std::size_t combination,
                                     const Sweep& sweep) {
  RunningStatistics statistics;
  for (const double value : std::span(column).subspan(combination * sweep.repeat_count, sweep.repeat_count))
    statistics.add(value);
  return statistics;
}

std::vector<SummaryRow> compute_summary_rows(const RunIndex& runs, const ResultsReader& results,
                                             const SummaryColumns& summary_columns,
                                             const RowOutcomes& outcomes) {
  std::vector<SummaryRow> summary_rows;
  summary_rows.reserve(runs.get_distinct_combinations().size());
  for (const std::size_t combination : runs.get_distinct_combinations())
    summary_rows.push_back(
        {get_incomplete_fraction(outcomes, combination, runs.get_sweep()), {}, combination, 0});
  for (std::size_t index = 0; index < summary_columns.size(); ++index) {
    const std::vector<double> column = results.read_metric(summary_columns[index].metric);
    for (SummaryRow& summary_row : summary_rows) {
      const RunningStatistics statistics =
          compute_statistics(column, summary_row.combination, runs.get_sweep());
      // A combination that completed no job has no latency, and sorts last.
      summary_row.means[index] = infinite_time.value;
      if (statistics.count > 0) summary_row.means[index] = statistics.mean;
      summary_row.repeat_count = statistics.count;
    }
  }
  std::erase_if(summary_rows, [](const SummaryRow& summary_row) { return summary_row.repeat_count == 0; });
  return summary_rows;
}

void print_unconverged_intervals(const RunIndex& runs, const ResultsReader& results,
                                 const StoppingRule& rule) {
  const std::vector<double> column = results.read_metric(rule.metric->name);
  PrecisionTest test(rule);
  const std::vector<std::uint32_t>& combinations = runs.get_distinct_combinations();
  const auto unconverged_count =
      std::count_if(combinations.begin(), combinations.end(), [&](std::size_t combination) {
        return test.get_width_ratio(compute_statistics(column, combination, runs.get_sweep()),
                                    runs.get_rare_events(combination)) > 1;
      });
  if (unconverged_count == 0)
    return fmt::print("The confidence interval of {} meets the precision in every combination.\n",
                      rule.metric->name);
  fmt::print("The confidence interval of {} is still too wide in {} of {}; repeats.max is {}.\n",
             rule.metric->name, unconverged_count, format_count(combinations.size(), "combination"),
             runs.get_sweep().repeat_count);
  const auto undersampled_count = std::ranges::count_if(combinations, [&](std::size_t combination) {
    RunningStatistics statistics = compute_statistics(column, combination, runs.get_sweep());
    statistics.squared_deviation_sum = 0;
    return statistics.count > 1 && test.get_width_ratio(statistics, runs.get_rare_events(combination)) > 1;
  });
  if (undersampled_count > 0)
    fmt::print("In {} of those combinations, rare events need more repeats to be sampled reliably.\n",
               undersampled_count);
}

/// Reports failed jobs, dropped jobs and shed input, because a run that skips work can appear fast.
void print_incomplete_work(const ResultsReader& results) {
  for (const auto& [metric, description] : {std::pair{"jobs_failed", "Jobs failed"},
                                            {"jobs_dropped", "Jobs were dropped"},
                                            {"shed_bytes", "Input was shed"}}) {
    const std::vector<double> column = results.read_metric(metric);
    const auto row_count =
        std::count_if(column.begin(), column.end(), [](double value) { return value > 0; });
    if (row_count > 0)
      fmt::print("{} in {}, whose times exclude that work; see {}.\n", description,
                 format_count(static_cast<std::size_t>(row_count), "row"), metric);
  }
}

/// Formats `value` with at most 9 significant digits, because sampled values have full double precision.
std::string format_parameter_value(const Parameter& parameter, const Value& value) {
  const double* number = std::get_if<double>(&value);
  if (number == nullptr || parameter.is_integer()) return parameter.format(value);
  return parameter.format(round_to_significant_digits(*number, 9));
}

/// Begins a row of `table` with the first run of `combination` and its value on each axis but
/// `excluded_axis`. A parameter that has no effect on the run is shown as "-".
void begin_combination_row(TextTable& table, const Sweep& sweep, std::size_t combination,
                           std::optional<std::size_t> excluded_axis = {}) {
  table.begin_row();
  const Settings settings = sweep.get_settings(combination);
  const Parameters effective_parameters = get_effective_parameters(settings);
  table.add_cell("run", std::to_string(combination * sweep.repeat_count));
  for (std::size_t index = 0; index < sweep.axes.size(); ++index) {
    const Axis& axis = sweep.axes[index];
    if (index == excluded_axis) continue;
    if (!axis.name.empty())
      table.add_cell(axis.name, axis.cases[sweep.get_axis_index(combination, index)].label);
    for (const SharedSetting& setting : axis.representatives) {
      const Parameter* parameter = setting->parameter;
      if (!axis.name.empty() && !std::ranges::contains(axis.parameters_swept_in_cases, parameter)) continue;
      const bool is_effective = std::ranges::contains(effective_parameters, parameter);
      table.add_cell(parameter->name,
                     is_effective ? format_parameter_value(*parameter, settings.get_value(*parameter)) : "-");
    }
  }
}

void print_means(const RunIndex& runs, const ResultsReader& results, const RowOutcomes& outcomes) {
  const Sweep& sweep = runs.get_sweep();
  const SummaryColumns summary_columns = choose_summary_columns(results);
  std::vector<SummaryRow> summary_rows = compute_summary_rows(runs, results, summary_columns, outcomes);
  if (summary_rows.empty()) return;
  const bool has_incomplete_work = std::ranges::any_of(
      summary_rows, [](const SummaryRow& summary_row) { return summary_row.incomplete_fraction > 0; });
  fmt::print("Means of {}{}", sweep.stopping ? "up to " : "", format_count(sweep.repeat_count, "repeat"));
  if (summary_rows.size() > max_summary_rows) {
    fmt::print(", for the {} of {} combinations with the {}lowest job latency", max_summary_rows,
               summary_rows.size(), has_incomplete_work ? "highest completion and then the " : "");
    std::partial_sort(summary_rows.begin(), summary_rows.begin() + max_summary_rows, summary_rows.end());
    summary_rows.resize(max_summary_rows);
  } else {
    std::ranges::stable_sort(summary_rows, {}, &SummaryRow::incomplete_fraction);
  }
  fmt::print(":\n");
  TextTable table;
  for (const SummaryRow& summary_row : summary_rows) {
    begin_combination_row(table, sweep, summary_row.combination);
    if (sweep.stopping) table.add_cell("repeats", std::to_string(summary_row.repeat_count));
    if (has_incomplete_work)
      table.add_cell("completion", format_completion(1 - summary_row.incomplete_fraction));
    for (std::size_t index = 0; index < summary_columns.size(); ++index) {
      const double mean = summary_row.means[index] / summary_columns[index].divisor;
      table.add_cell(summary_columns[index].heading, std::isinf(mean) ? "-" : fmt::format("{:.1f}", mean));
    }
  }
  table.print();
  if (sweep.stopping) print_unconverged_intervals(runs, results, *sweep.stopping);
}

void print_race(const RunIndex& runs, const ResultsReader& results, const RaceRule& rule,
                const RowOutcomes& outcomes) {
  const Sweep& sweep = runs.get_sweep();
  const std::vector<double> values = results.read_metric(rule.metric->name);
  Race race(runs);
  while (!race.is_finished()) race.eliminate_candidates({values, outcomes.completions});
  std::vector<Race::Candidate> candidates = race.get_ranking();
  const auto alive_count = std::count_if(candidates.begin(), candidates.end(),
                                         [](const auto& candidate) { return candidate.is_alive; });
  fmt::print("The race for the {} {} took {} of {}. {} of {} left after {}{}:\n",
             rule.is_maximizing ? "highest" : "lowest", rule.metric->name, race.get_run_count(),
             format_count(runs.get_distinct_combinations().size() * sweep.repeat_count, "run"), alive_count,
             format_count(candidates.size(), "candidate"), format_count(race.get_tested_repeats(), "repeat"),
             alive_count > 0 ? ", the leader first" : "");
  const bool has_incomplete_work =
      std::ranges::any_of(candidates, [](const auto& candidate) { return candidate.completion < 1; });
  candidates.resize(std::min(candidates.size(), max_summary_rows));
  TextTable table;
  for (const Race::Candidate& candidate : candidates) {
    begin_combination_row(table, sweep, candidate.first_combination, sweep.race_axis);
    table.add_cell("repeats", std::to_string(candidate.repeat_count));
    if (has_incomplete_work) table.add_cell("completion", format_completion(candidate.completion));
    table.add_cell(rule.metric->name,
                   std::isnan(candidate.mean) ? "-" : fmt::format("{:.6g}", candidate.mean));
    table.add_cell("", candidate.is_alive ? "in" : "dropped");
  }
  table.print();
  if (alive_count > 0)
    fmt::print("The leader's mean has selection bias; report it from a sweep with another seed.\n");
}

}  // namespace

void print_summary(const RunIndex& runs, const ResultsReader& results) {
  const std::optional<RaceRule>& race = runs.get_sweep().race;
  const RowOutcomes outcomes = read_row_outcomes(runs, results);
  race ? print_race(runs, results, *race, outcomes) : print_means(runs, results, outcomes);
  print_incomplete_work(results);
  print_warnings(find_axes_with_identical_results(
      runs,
      [&](const std::string& name) {
        return results.has_metric(name) ? results.read_metric(name)
                                        : std::vector(results.get_row_count(), no_value);
      },
      outcomes.has_failed));
}

}  // namespace pherosweep
