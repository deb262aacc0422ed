#include <gmock/gmock.h>

#include "support/sweep/sweep_helpers.hpp"

namespace pherosweep {
namespace {

using testing::HasSubstr;

TEST(SweepOptions, AcceptsNestedOrDottedKeysAndFixedRepeatsOverrideAStoppingRule) {
  const std::string text = "repeats: {min: 3, max: 9, metric: nnle, precision: 2%}\nbudget.events: 1e6";
  const Sweep sweep = make_sweep(text);
  EXPECT_EQ(sweep.repeat_count, 9);
  EXPECT_EQ(sweep.stopping->min_repeats, 3);
  EXPECT_EQ(sweep.stopping->precision, 0.02);
  EXPECT_EQ(sweep.stopping->metric->member, &Metrics::nnle);
  EXPECT_EQ(sweep.budget.max_events, 1e6);
  EXPECT_FALSE(make_sweep(text, {"repeats=4"}).stopping);
  EXPECT_EQ(make_sweep(text, {"repeats.max=20"}).stopping->min_repeats, 3);
  EXPECT_EQ(make_sweep("repeats: 2", {"repeats={min: 4, max: 6}"}).repeat_count, 6);
  EXPECT_EQ(make_sweep(text, {"repeats.half_width=7"}).stopping->precision, 0);
  EXPECT_THAT(get_sweep_error("repeats: {min: 9, max: 3}"), HasSubstr("above repeats.max"));
  EXPECT_THAT(get_sweep_error("repeats: {metric: cpu_time}"), HasSubstr("allowed: jobs,"));
  EXPECT_THAT(get_sweep_error("repeats: {mim: 3}"), HasSubstr("did you mean 'repeats.min'"));
  EXPECT_THAT(get_sweep_error("repeats: 3\nrepeats.max: 9"), HasSubstr("conflicts"));
  EXPECT_THAT(get_sweep_error("base: {budget.events: 3}"), HasSubstr("top level"));
}

}  // namespace
}  // namespace pherosweep
