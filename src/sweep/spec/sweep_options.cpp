#include "sweep/spec/sweep_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/enum_names.hpp"
#include "core/parameter_table.hpp"

namespace pherosweep {
namespace {

/// Excludes the timing metrics: they differ between executions, so they must not determine a sweep's runs.
std::vector<std::string> get_reproducible_metrics() {
  std::vector<std::string> names;
  for (const auto& column : get_metric_columns()) {
    if (!column.is_timing) names.emplace_back(column.name);
  }
  return names;
}

enum class RaceGoal { automatic, minimize, maximize };
constexpr auto race_goal_names = make_enum_names<RaceGoal>(
    {{RaceGoal::automatic, "auto"}, {RaceGoal::minimize, "min"}, {RaceGoal::maximize, "max"}});

const Parameter seed_parameter({.name = "seed",
                                .kind = Kind::whole,
                                .fallback = "1",
                                .minimum = "0",
                                .maximum = "9007199254740991",
                                .help = "Seed of all random numbers, including those of sample."});
const Parameter repeats_min_parameter({.name = "repeats.min",
                                       .kind = Kind::whole,
                                       .fallback = "5",
                                       .minimum = "2",
                                       .maximum = std::to_string(max_rows),
                                       .help = "Repeats before the confidence interval is first tested."});
const Parameter repeats_max_parameter(
    {.name = "repeats.max",
     .kind = Kind::whole,
     .fallback = "100",
     .minimum = "2",
     .maximum = std::to_string(max_rows),
     .help = "Maximum repeats of a combination, even if its interval is still too wide."});
const Parameter repeats_metric_parameter({.name = "repeats.metric",
                                          .kind = Kind::choice,
                                          .fallback = "job_latency",
                                          .choices = get_reproducible_metrics(),
                                          .help = "Metric whose mean the stopping rule tests."});
const Parameter precision_parameter(
    {.name = "repeats.precision",
     .fallback = "0.01",
     .minimum = "0",
     .maximum = "0.5",
     .help = "Target half-width of the confidence interval, as a fraction of the mean."});
const Parameter half_width_parameter(
    {.name = "repeats.half_width",
     .minimum = "0",
     .maximum = "1e18",
     .null_keyword = "none",
     .supersedes = {&precision_parameter},
     .help = "Target half-width in the metric's units. Supersedes repeats.precision."});
const Parameter repeats_confidence_parameter({.name = "repeats.confidence",
                                              .fallback = "0.95",
                                              .minimum = "0.5",
                                              .maximum = "0.9999",
                                              .help = "Confidence level of the t-interval."});
const Parameters stopping_parameters{&repeats_min_parameter,    &repeats_max_parameter,
                                     &repeats_metric_parameter, &precision_parameter,
                                     &half_width_parameter,     &repeats_confidence_parameter};
const Parameter repeats_parameter(
    {.name = "repeats",
     .kind = Kind::whole,
     .fallback = "1",
     .minimum = "1",
     .maximum = std::to_string(max_rows),
     .supersedes = stopping_parameters,
     .help = "Fixed number of runs per combination. Supersedes all of repeats.*."});

const Parameter race_metric_parameter(
    {.name = "race.metric",
     .kind = Kind::choice,
     .fallback = "job_latency",
     .choices = get_reproducible_metrics(),
     .help = "Metric on which combinations race. Setting any of race.* starts a race."});
const Parameter race_goal_parameter(
    {.name = "race.goal",
     .kind = Kind::choice,
     .fallback = "auto",
     .choices = race_goal_names.get_names(),
     .help = "Whether the lowest or the highest mean wins. With auto, the metric's direction decides."});
const Parameter race_across_parameter(
    {.name = "race.across",
     .kind = Kind::word,
     .null_keyword = "none",
     .help = "An axis, such as one of clusters, over whose points each candidate is averaged."});
const ParameterTable<RaceRule> race_rule_table{
    {&RaceRule::initial_repeats,
     {.name = "race.first",
      .kind = Kind::whole,
      .fallback = "3",
      .minimum = "2",
      .maximum = std::to_string(max_rows),
      .help = "Repeats before any candidate is eliminated."}},
    {&RaceRule::margin,
     {.name = "race.margin",
      .fallback = "0.005",
      .minimum = "0",
      .maximum = "0.5",
      .help = "A candidate is eliminated once a test shows that it does not beat the leader by this fraction "
              "of the leader's mean."}},
    {&RaceRule::confidence,
     {.name = "race.confidence",
      .fallback = "0.95",
      .minimum = "0.5",
      .maximum = "0.9999",
      .help = "Confidence level of the elimination test, a paired one-sided t-test."}},
    {&RaceRule::budget_fraction,
     {.name = "race.budget",
      .fallback = "1",
      .minimum = "0",
      .maximum = "1",
      .help = "After its first repeats, the race stays within this fraction of the sweep's runs."}}};
const Parameters race_parameters = [] {
  Parameters result{&race_metric_parameter, &race_goal_parameter, &race_across_parameter};
  result.append_range(race_rule_table.get_parameters());
  return result;
}();

const ParameterTable<Budget> budget_table{
    {&Budget::max_events,
     {.name = "budget.events",
      .kind = Kind::whole,
      .fallback = "1e10",
      .minimum = "1",
      .maximum = "1e15",
      .null_keyword = "none",
      .help = "A run that simulates more events than this fails."}},
    {&Budget::max_tours,
     {.name = "budget.tours",
      .kind = Kind::whole,
      .fallback = "none",
      .minimum = "1",
      .maximum = "1e15",
      .null_keyword = "none",
      .help = "A run whose searches request more tours than this fails."}}};
const Parameter max_failures_parameter(
    {.name = "max_failures",
     .kind = Kind::whole,
     .fallback = "none",
     .minimum = "1",
     .maximum = "1e15",
     .null_keyword = "none",
     .help = "The sweep stops once this many runs have failed since the command started."});

const MetricColumn<Metrics>* find_metric_column(const std::string& name) {
  const auto columns = get_metric_columns();
  return &*std::ranges::find_if(columns, [&](const auto& column) { return column.name == name; });
}

bool is_any_specified(const Parameters& parameters, const Settings& settings) {
  return std::ranges::any_of(parameters,
                             [&](const Parameter* parameter) { return settings.is_set(*parameter); });
}

std::optional<RaceRule> read_race_rule(const Settings& settings) {
  Parameters related_parameters = race_parameters;
  if (is_any_specified(stopping_parameters, settings)) {
    related_parameters.append_range(stopping_parameters);
    throw settings.make_conflict_error(related_parameters,
                                       "a race cannot have a stopping rule too; allowed: one number for "
                                       "repeats, which is the maximum per candidate");
  }
  if (!settings.is_set(repeats_parameter))
    throw settings.make_conflict_error(related_parameters,
                                       "a race needs repeats, the maximum per candidate, such as 30");
  // A single repeat, as for a quick check of the sweep file, allows no test and no saving, so there is no
  // race.
  if (settings.get_number(repeats_parameter) == 1) return std::nullopt;
  RaceRule rule = race_rule_table.read(settings);
  rule.initial_repeats =
      std::min(rule.initial_repeats, static_cast<std::size_t>(settings.get_number(repeats_parameter)));
  rule.metric = find_metric_column(settings.get_string(race_metric_parameter));
  const RaceGoal goal = race_goal_names.find_value(settings.get_string(race_goal_parameter)).value();
  rule.is_maximizing = goal == RaceGoal::automatic ? rule.metric->direction == Direction::maximize
                                                   : goal == RaceGoal::maximize;
  return rule;
}

StoppingRule read_stopping_rule(const Settings& settings) {
  if (settings.get_number(repeats_min_parameter) > settings.get_number(repeats_max_parameter)) {
    throw settings.make_conflict_error(
        {&repeats_max_parameter, &repeats_min_parameter},
        fmt::format("repeats.min is {}, which is above repeats.max, {}",
                    settings.get_number(repeats_min_parameter), settings.get_number(repeats_max_parameter)));
  }
  const bool is_absolute = settings.has_value(half_width_parameter);
  return {.min_repeats = static_cast<std::size_t>(settings.get_number(repeats_min_parameter)),
          .metric = find_metric_column(settings.get_string(repeats_metric_parameter)),
          .precision = is_absolute ? 0 : settings.get_number(precision_parameter),
          .half_width = is_absolute ? settings.get_number(half_width_parameter) : 0,
          .confidence = settings.get_number(repeats_confidence_parameter)};
}

}  // namespace

const Parameters& get_sweep_option_parameters() {
  static const Parameters parameters = [] {
    Parameters result{&seed_parameter, &repeats_parameter};
    result.append_range(stopping_parameters);
    result.append_range(race_parameters);
    result.append_range(budget_table.get_parameters());
    result.push_back(&max_failures_parameter);
    return result;
  }();
  return parameters;
}

const Parameter& get_race_axis_parameter() {
  return race_across_parameter;
}

bool is_option_used(const Parameter& option, const SweepOptions& options) {
  if (find_parameter(race_parameters, option.name) != nullptr) return options.race.has_value();
  return find_parameter(stopping_parameters, option.name) == nullptr ||
         (options.stopping && !options.option_settings.is_superseded(option));
}

SweepOptions read_sweep_options(const Settings& settings) {
  const bool has_stopping_rule = is_any_specified(stopping_parameters, settings);
  SweepOptions options;
  options.option_settings = settings;
  options.seed = static_cast<std::uint64_t>(settings.get_number(seed_parameter));
  options.repeat_count = static_cast<std::size_t>(
      settings.get_number(has_stopping_rule ? repeats_max_parameter : repeats_parameter));
  if (has_stopping_rule) options.stopping = read_stopping_rule(settings);
  if (is_any_specified(race_parameters, settings)) options.race = read_race_rule(settings);
  options.budget = budget_table.read(settings);
  if (settings.has_value(max_failures_parameter))
    options.max_failures = static_cast<std::size_t>(settings.get_number(max_failures_parameter));
  return options;
}

}  // namespace pherosweep
