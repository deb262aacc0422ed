#include <gtest/gtest.h>

#include <set>

#include "support/sweep/sweep_helpers.hpp"

namespace pherosweep {
namespace {

TEST(ScenarioHash, IsSharedOnlyByRowsThatDifferInUnreadParameters) {
  const auto ids = get_simulation_ids("repeats: 2\nsweep: {scheduler: [fair, idlaco], aco.ants: [16, 64]}");
  EXPECT_EQ(ids[0], ids[2]);
  EXPECT_EQ(ids[1], ids[3]);
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 6);
  EXPECT_EQ(get_simulation_ids("repeats: 1")[0], ids[0]);
  EXPECT_NE(get_simulation_ids("seed: 2")[0], ids[0]);
}

TEST(ScenarioHash, DependsOnParsedValuesAndNotOnTheBudget) {
  EXPECT_EQ(get_simulation_ids("base: {cluster.vm_mix: {small: 3, large: 1}}"),
            get_simulation_ids("base: {cluster.vm_mix: {large: 1, small: 3}}"));
  EXPECT_NE(get_simulation_ids("base: {cluster.vm_mix: {small: 3, large: 1}}"),
            get_simulation_ids("base: {cluster.vm_mix: {large: 3, small: 2}, cluster.vms: 20}"));
  EXPECT_NE(get_simulation_ids("base: {workload.job: [kmean, wordmean]}"),
            get_simulation_ids("base: {workload.job: [wordmean, kmean]}"));
  EXPECT_NE(get_simulation_ids("base: {hdfs.replication: 2, split.blocks: 4}"),
            get_simulation_ids("base: {hdfs.replication: 4, split.blocks: 2}"));
  EXPECT_EQ(get_simulation_ids("budget: {events: 5}"), get_simulation_ids("repeats: 1"));
}

}  // namespace
}  // namespace pherosweep
