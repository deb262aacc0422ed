#include <gmock/gmock.h>

#include "support/sweep/sweep_helpers.hpp"

namespace pherosweep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Overrides, SetParametersReplaceAxesAndSelectCases) {
  const std::string text =
      "sweep: {hdfs.replication: [3, 6], split.blocks: [1, 2]}\ncases: {system: {a: {scheduler: fifo}, b: "
      "{}}}";
  const Sweep sweep = make_sweep(text, {"hdfs.replication=2", "system=a", "seed=7", "repeats=4"});
  EXPECT_EQ(sweep.seed, 7);
  EXPECT_EQ(sweep.get_row_count(), 8);
  EXPECT_THAT(get_parameter_values(sweep, "hdfs.replication"), ElementsAre("2", "2"));
  EXPECT_THAT(get_parameter_values(sweep, "scheduler"), ElementsAre("fifo", "fifo"));
  EXPECT_EQ(make_sweep(text, {"split.size=1 GiB"}).get_combination_count(), 4);
  EXPECT_THAT(get_sweep_error(text, {"system=c"}), HasSubstr("allowed: a, b"));
  EXPECT_THAT(get_sweep_error(text, {"split.blocks"}), HasSubstr("name=value"));
}

}  // namespace
}  // namespace pherosweep
