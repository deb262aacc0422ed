#pragma once

#include <cstdint>
#include <optional>

#include "core/settings.hpp"
#include "model/metrics.hpp"
#include "model/simulation/execution_options.hpp"

namespace pherosweep {

inline constexpr std::size_t max_rows = 10'000'000;

/// Stops the repeats of a combination once there are at least `min_repeats`, and the half-width of the
/// confidence interval of the metric's mean is at most `precision` x |mean| + `half_width`.
struct StoppingRule {
  std::size_t min_repeats = 2;
  const MetricColumn<Metrics>* metric = nullptr;
  double precision = 0;
  double half_width = 0;
  double confidence = 0;
};

/// Eliminates a candidate from a race once a one-sided confidence interval of its paired differences from the
/// leader shows that it is not better by more than `margin` x |the leader's mean|.
struct RaceRule {
  std::size_t initial_repeats = 2;  ///< repeats before the first test
  const MetricColumn<Metrics>* metric = nullptr;
  bool is_maximizing = false;
  double margin = 0;
  double confidence = 0;
  double budget_fraction = 1;  ///< the maximum fraction of the sweep's runs that the race may use
};

/// The options that apply to a whole sweep, which are set at the top level of its file.
struct SweepOptions {
  std::uint64_t seed = 0;
  std::size_t repeat_count = 1;  ///< rows per combination; the maximum repeats of an adaptive sweep
  std::optional<StoppingRule> stopping;
  std::optional<RaceRule> race;
  Budget budget;
  std::optional<std::size_t> max_failures;  ///< failed runs after which one execution stops
  Settings option_settings;                 ///< the settings from which the other members were read

  /// Returns whether the results determine the number of repeats of each combination.
  bool is_adaptive() const { return stopping || race; }
  /// Returns the metric of the race or of the stopping rule. Requires is_adaptive().
  const MetricColumn<Metrics>& get_adaptive_metric() const {
    return *(race ? race->metric : stopping.value().metric);
  }
  /// Returns the number of repeats that every combination runs.
  std::size_t get_min_repeats() const {
    if (race) return race->initial_repeats;
    return stopping ? stopping->min_repeats : repeat_count;
  }
};

const Parameters& get_sweep_option_parameters();
/// Returns race.across, which names the axis over whose points each candidate of a race is averaged.
const Parameter& get_race_axis_parameter();
/// Returns whether `option` has any effect under `options`.
bool is_option_used(const Parameter& option, const SweepOptions& options);
SweepOptions read_sweep_options(const Settings& settings);

}  // namespace pherosweep
