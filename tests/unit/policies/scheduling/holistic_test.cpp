#include <gtest/gtest.h>

#include "support/arena.hpp"

namespace pherosweep {
namespace {

TEST(HolisticScheduler, FindsTheOnlyPlanThatGivesEachVmOneLocalMap) {
  // The fair scheduler would give VM 1 map 0.
  Arena arena(get_policy<Scheduler>("holistic"));
  arena.submit({{1, 0}, {1, 2}, {2, 3}, {3, 2}});
  EXPECT_EQ(arena.offer(1), "job 0 map 1");
  EXPECT_EQ(arena.offer(0), "job 0 map 0");
}

TEST(HolisticScheduler, EvaluatesAsManyPlansAsTheColoniesWouldConstruct) {
  // Two maps are planned together, and then the second alone, for which one generation is enough.
  const Scenario scenario =
      make_scenario({"scheduler=holistic", "workload.input=200 MB", "aco.ants=5", "aco.iterations=7"});
  EXPECT_NO_THROW(simulate(scenario, RandomKey(), {.budget = {.max_tours = 4 * 5 * (7 + 1)}}));
  EXPECT_THROW(simulate(scenario, RandomKey(), {.budget = {.max_tours = 4 * 5 * (7 + 1) - 1}}),
               std::runtime_error);
}

}  // namespace
}  // namespace pherosweep
