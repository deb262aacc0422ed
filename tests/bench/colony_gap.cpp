// Prints, for each repeat, the number of non-local blocks in idlaco's first plan and in the optimal plan.
// Usage: colony_gap SEED REPEATS [name=value]...

#include <fmt/format.h>

#include <iostream>

#include "scenario/scenario_builder.hpp"
#include "support/aco/optimality_gap.hpp"
#include "sweep/parser/overrides.hpp"

int main(int argument_count, char** arguments) try {
  using namespace pherosweep;
  if (argument_count < 3) throw std::invalid_argument("usage: colony_gap SEED REPEATS [name=value]...");
  std::vector<std::string> assignments(arguments + 3, arguments + argument_count);
  assignments.emplace_back("scheduler=idlaco");
  Settings settings;
  settings.apply(Overrides(assignments, ".").parameters);
  InputFileCache input_files;
  const Scenario scenario = build_scenario(settings, input_files);
  for (std::uint64_t repeat = 0; repeat < std::stoul(arguments[2]); ++repeat) {
    const AcoOptimalityGap gap(scenario, RandomKey(std::stoul(arguments[1])) / repeat);
    fmt::print("{} {}\n", gap.aco_cost.value(), gap.optimal_cost);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
