// Runs generated scenarios that cover the whole range of every parameter, and prints the options that
// reproduce each violation. If SOAK_VERBOSE is set, prints every scenario before it runs.
//
// Usage: soak MODE FIRST_SEED COUNT [name=value]...
//
// Modes:
//   invariants  Checks that every job ends, lower bounds hold, and utilizations are between 0 and 1.
//   engines     Compares the default engine with the exact engine, by flow duration.
//   forager     Compares forager's mean makespan with fair's, without faults.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "core/quantile.hpp"
#include "support/run_invariants.hpp"
#include "support/scenario_generator.hpp"
#include "sweep/planning/running_statistics.hpp"

namespace pherosweep {
namespace {

struct SoakRequest {
  std::uint64_t first_seed;
  std::uint64_t scenario_count;
  Assignments overrides;
};

void print_scenario(std::uint64_t seed, const std::string& message, const Assignments& assignments) {
  fmt::print("seed {}: {}\n  --set '{}'\n", seed, message, fmt::join(assignments, "' --set '"));
  std::fflush(stdout);
}

/// Calls `check` for each scenario, and returns how many had a violation or threw.
int count_violations(
    const SoakRequest& request,
    const std::function<std::optional<std::string>(const Assignments&, std::uint64_t)>& check) {
  int violation_count = 0;
  for (std::uint64_t seed = request.first_seed; seed < request.first_seed + request.scenario_count; ++seed) {
    const Assignments assignments = generate_scenario(seed, request.overrides);
    if (std::getenv("SOAK_VERBOSE") != nullptr) print_scenario(seed, "starting", assignments);
    std::optional<std::string> violation;
    try {
      violation = check(assignments, seed);
    } catch (const std::exception& error) {
      violation = error.what();
    }
    if (!violation) continue;
    ++violation_count;
    print_scenario(seed, *violation, assignments);
  }
  fmt::print("{} of {} scenarios had a violation\n", violation_count, request.scenario_count);
  return violation_count;
}

int check_invariants(const SoakRequest& request) {
  return count_violations(request, [](const Assignments& assignments, std::uint64_t seed) {
    const Scenario scenario = make_scenario(assignments);
    return find_violation(scenario, simulate_with_budget(scenario, seed));
  });
}

struct FlowDurations : Observer {
  void on_transfer_ended(const Transfer& /*transfer*/, Seconds start, Seconds end) override {
    seconds.push_back((end - start).value);
  }
  std::vector<double> seconds;
};

/// Prints the mean makespan difference between the engines, grouped by the decade of a scenario's median flow
/// duration under the exact engine. Returns the number of violations.
int compare_engines(SoakRequest request) {
  constexpr int first_decade = -4;
  constexpr int last_decade = 3;
  request.overrides.emplace_back("engine.exact=true");
  std::map<int, RunningStatistics> difference_by_decade;
  const int violation_count = count_violations(request, [&](const Assignments& assignments,
                                                            std::uint64_t seed) {
    FlowDurations flows;
    const double exact_makespan =
        simulate_with_budget(make_scenario(assignments), seed, &flows).metrics.makespan;
    const Scenario scenario = make_scenario(assignments, {"engine.exact=false"});
    const RunResult result = simulate_with_budget(scenario, seed);
    if (!flows.seconds.empty() && exact_makespan > 0) {
      const double decade =
          std::floor(std::log10(select_quantile(flows.seconds, 0.5, QuantileRule::nearest_index)));
      difference_by_decade[static_cast<int>(std::clamp<double>(decade, first_decade - 1, last_decade))].add(
          200 * (result.metrics.makespan - exact_makespan) / (result.metrics.makespan + exact_makespan));
    }
    return find_violation(scenario, result);
  });
  for (const auto& [decade, difference] : difference_by_decade) {
    fmt::print("flows {} 1e{} s: {} scenarios, mean makespan differs by {:+.3f}% (standard error {:.3f})\n",
               decade < first_decade ? "below" : "from", std::max(decade, first_decade), difference.count,
               difference.mean, difference.get_standard_error());
  }
  return violation_count;
}

/// Prints quantiles of the ratio of forager's makespan to fair's, and returns the number of violations. A
/// scenario is repeated, up to 20 times, while its ratio is above 1.1.
int compare_forager(SoakRequest request) {
  constexpr double max_ratio = 1.25;
  request.overrides.append_range(no_faults);
  request.overrides.emplace_back("scheduler=forager");
  std::vector<double> ratios;
  const int violation_count =
      count_violations(request, [&](const Assignments& assignments, std::uint64_t seed) {
        const Scenario forager_scenario = make_scenario(assignments);
        const Scenario fair_scenario = make_scenario(assignments, {"scheduler=fair"});
        double forager_total = 0;
        double fair_total = 0;
        for (std::uint64_t repeat = 0; repeat < 20 && (repeat == 0 || forager_total > 1.1 * fair_total);
             ++repeat) {
          forager_total += simulate_with_budget(forager_scenario, seed + repeat).metrics.makespan;
          fair_total += simulate_with_budget(fair_scenario, seed + repeat).metrics.makespan;
        }
        const double ratio = ratios.emplace_back(fair_total > 0 ? forager_total / fair_total : 1);
        return ratio > max_ratio
                   ? std::optional(fmt::format("ratio {:.3f} to fair's {:.4g} s", ratio, fair_total / 20))
                   : std::nullopt;
      });
  std::ranges::sort(ratios);
  for (const double quantile : {0.1, 0.5, 0.9, 0.99, 0.999, 1.0})
    fmt::print("quantile {}: {:.3f}\n", quantile,
               ratios.at(static_cast<std::size_t>(quantile * static_cast<double>(ratios.size() - 1))));
  return violation_count;
}

}  // namespace
}  // namespace pherosweep

int main(int argument_count, char** argument_values) try {
  using namespace pherosweep;
  const std::vector<std::string> arguments(argument_values + 1, argument_values + argument_count);
  const std::map<std::string, std::function<int(const SoakRequest&)>> modes{
      {"invariants", check_invariants}, {"engines", compare_engines}, {"forager", compare_forager}};
  if (arguments.size() < 3 || !modes.contains(arguments[0]))
    throw std::invalid_argument("usage: soak invariants|engines|forager FIRST_SEED COUNT [name=value]...");
  return modes.at(arguments[0])({std::stoull(arguments[1]),
                                 std::stoull(arguments[2]),
                                 {arguments.begin() + 3, arguments.end()}}) == 0
             ? 0
             : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
