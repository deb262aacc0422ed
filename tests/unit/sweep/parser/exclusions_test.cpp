#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/sweep/sweep_helpers.hpp"

namespace pherosweep {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string grid_yaml =
    "sweep: {split.blocks: [1, 4, 8]}\ncases: {system: {plain: {}, Ants: {scheduler: idlaco}}}\n";

/// Returns the combinations of `grid_yaml` that `rules` do not exclude, each as its split.blocks and the
/// first letter of its scheduler.
std::string format_included_combinations(const std::string& rules, const Assignments& overrides = {}) {
  const Sweep sweep = make_sweep(fmt::format("exclude: {}\n{}", rules, grid_yaml), overrides);
  std::string text;
  for (std::size_t index = 0; index < sweep.get_combination_count(); ++index) {
    text += get_parameter_values(sweep, "split.blocks")[index] +
            get_parameter_values(sweep, "scheduler")[index].front();
  }
  return text;
}

TEST(Exclusions, RemoveCombinationsThatMatchAllConditionsOfAnyRule) {
  EXPECT_EQ(format_included_combinations(""), "1f1i4f4i8f8i");
  EXPECT_EQ(format_included_combinations("[{system: plain, split.blocks: 8}]"), "1f1i4f4i8i");
  EXPECT_EQ(format_included_combinations("[{System: ants}, {split: {blocks: [1, 8]}}]"), "4f");
  EXPECT_EQ(format_included_combinations("{scheduler: fair, split.blocks: {from: 2}}"), "1f1i4i8i");
  EXPECT_EQ(format_included_combinations("{hdfs.block_size: 134217728 B, split.blocks: {to: 4}}"), "8f8i");
  EXPECT_EQ(format_included_combinations("{hdfs.replication: 2, system: plain}", {"hdfs.replication=2"}),
            "1i4i8i");
  EXPECT_EQ(format_included_combinations("{system: plain, split.blocks: 4}", {"system=ants"}), "1i4i8i");
}

TEST(Exclusions, ApplyBeforeValidationAndReportInvalidRules) {
  const std::string oversized_sweep = "sweep: {cluster.vm_mix: [even, {large: 3, extra_large: 1}]}\n";
  EXPECT_THAT(get_sweep_error(oversized_sweep), HasSubstr("do not fit"));
  EXPECT_EQ(get_sweep_error(oversized_sweep + "exclude: [{cluster.vm_mix: {extra_large: 1, large: 3}}]"),
            "accepted");
  EXPECT_THAT(get_sweep_error(grid_yaml + "exclude: [{system: plane}]"),
              AllOf(HasSubstr("sweep.yaml:3"), HasSubstr("allowed: plain, Ants")));
  EXPECT_THAT(get_sweep_error(grid_yaml + "exclude: [{split.block: 1}]"), HasSubstr("did you mean"));
  EXPECT_THAT(get_sweep_error(grid_yaml + "exclude: [{}]"), HasSubstr("is empty"));
  EXPECT_THAT(get_sweep_error(grid_yaml + "exclude: [{hdfs.replication: 3}]"),
              HasSubstr("leaves no combination"));
  EXPECT_THAT(make_sweep(grid_yaml + "exclude: [{split.blocks: 2}]").warnings,
              ElementsAre(HasSubstr("matches no")));
}

}  // namespace
}  // namespace pherosweep
