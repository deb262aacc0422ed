#include <gmock/gmock.h>

#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

TEST(ExecutionContext, EnforcesEventAndTourBudgetsExactly) {
  const Scenario scenario = make_scenario({"workload.input=4 GiB", "scheduler=idlaco"});
  const double events = simulate(scenario, RandomKey(1)).metrics.events;
  const auto make_simulation_call = [&](Budget budget) {
    return [&, budget] { simulate(scenario, RandomKey(1), {.budget = budget}); };
  };
  EXPECT_NO_THROW(make_simulation_call({.max_events = events})());
  EXPECT_THAT(make_simulation_call({.max_events = events - 1}),
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("raise budget.events")));
  EXPECT_THAT(make_simulation_call({.max_tours = 4 * 16 * 20 - 1}),
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("1279 tours")));
}

}  // namespace
}  // namespace pherosweep
