#include <gmock/gmock.h>

#include "support/sweep/sweep_helpers.hpp"

namespace pherosweep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(CaseGrid, ExpandsTheListsAndRangesOfEachCase) {
  const std::string text =
      "cases: {grid: {one: {hdfs.replication: [1, 2], split.blocks: {from: 3, to: 4}}, two: {split.blocks: "
      "[5, 6]}}}\n";
  EXPECT_THAT(get_parameter_values(make_sweep(text), "hdfs.replication"),
              ElementsAre("1", "1", "2", "2", "3", "3"));
  EXPECT_THAT(get_parameter_values(make_sweep(text), "split.blocks"),
              ElementsAre("3", "4", "3", "4", "5", "6"));
  EXPECT_THAT(get_parameter_values(make_sweep(text, {"grid=two"}), "split.blocks"), ElementsAre("5", "6"));
  EXPECT_THAT(get_parameter_values(make_sweep(text, {"split.blocks=9"}), "hdfs.replication"),
              ElementsAre("1", "2", "3"));
  EXPECT_THAT(
      get_parameter_values(make_sweep(text + "exclude: [{grid: one, split.blocks: [3, 5]}]"), "split.blocks"),
      ElementsAre("4", "4", "5", "6"));
  EXPECT_THAT(get_sweep_error(text, {"grid=three"}), HasSubstr("allowed: one, two"));
  EXPECT_EQ(make_sweep("cases: {load: {a: {workload.job: [kmean, wordmean]}}}").get_combination_count(), 1);
  EXPECT_EQ(
      make_sweep("cases: {load: {a: {workload.job: [[kmean], [kmean, wordmean]]}}}").get_combination_count(),
      2);
  EXPECT_THAT(get_sweep_error("cases: {grid: {a: {split.blocks: []}}}"), HasSubstr("has no values"));
  EXPECT_THAT(get_sweep_error("cases: {grid: {a: {split.blocks: [1, 2], split.size: 1 GiB}}}"),
              HasSubstr("conflicts"));
  EXPECT_THAT(
      get_sweep_error("cases: {grid: {a: {split.blocks: {from: 1, to: 999}, aco.ants: {from: 1, to: 999}}}}"),
      HasSubstr("limit of 100000"));
}

}  // namespace
}  // namespace pherosweep
