#include <gtest/gtest.h>

#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

TEST(ScenarioBuilder, UsesTheYarnDefaultsOfTheSchedulerUnlessOverridden) {
  const auto get_values = [](const Assignments& assignments) {
    const SimulationConfig config = make_scenario(assignments).config;
    return std::pair(config.containers_per_heartbeat, config.max_master_fraction);
  };
  EXPECT_EQ(get_values({}), std::pair(1, 0.5));
  EXPECT_EQ(get_values({"scheduler=capacity"}), std::pair(100, 0.1));
  EXPECT_EQ(get_values({"scheduler=capacity", "yarn.containers_per_heartbeat=1", "yarn.master_share=0.5"}),
            std::pair(1, 0.5));
}

}  // namespace
}  // namespace pherosweep
