#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/sweep/sweep_helpers.hpp"

namespace pherosweep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> expand_range(const char* name, const char* text) {
  return get_parameter_values(make_sweep(fmt::format("sweep: {{{}: {}}}", name, text)), name);
}

TEST(RangeParser, ExpandsLinearAndLogarithmicSteps) {
  EXPECT_THAT(expand_range("aco.alpha", "{from: 0, to: 1, count: 5}"),
              ElementsAre("0", "0.25", "0.5", "0.75", "1"));
  EXPECT_THAT(expand_range("aco.ants", "{from: 4, to: 100, factor: 2}"),
              ElementsAre("4", "8", "16", "32", "64"));
  EXPECT_THAT(expand_range("aco.alpha", "{from: 0.001, to: 10, factor: 10}"),
              ElementsAre("0.001", "0.01", "0.1", "1", "10"));
  EXPECT_THAT(expand_range("aco.alpha", "{from: 0.01, to: 10, count: 4, scale: log}"),
              ElementsAre("0.01", "0.1", "1", "10"));
  EXPECT_THAT(expand_range("workload.input", "{from: 1 GiB, to: 4 TiB, count: 4, scale: log}"),
              ElementsAre("1 GiB", "16 GiB", "256 GiB", "4 TiB"));
  // 1, 1.32, 1.73, 2.28 and 3, rounded.
  EXPECT_THAT(expand_range("split.blocks", "{from: 1, to: 3, count: 5, scale: log}"),
              ElementsAre("1", "2", "3"));
}

TEST(RangeParser, RejectsInvalidStepsAndBounds) {
  for (const char* steps :
       {"", ", step: 1, count: 3", ", step: 1, scale: log", ", factor: 2, scale: linear", ", step: 0"}) {
    EXPECT_THAT(get_sweep_error(fmt::format("sweep: {{aco.alpha: {{from: 1, to: 3{}}}}}", steps)),
                HasSubstr("needs one of"))
        << steps;
  }
  EXPECT_THAT(get_sweep_error("sweep: {aco.alpha: {from: 0, to: 3, factor: 2}}"), HasSubstr("start above 0"));
  EXPECT_THAT(get_sweep_error("sweep: {aco.ants: {from: 4, to: 3}}"), HasSubstr("below its start"));
  EXPECT_THAT(get_sweep_error("sweep: {aco.ants: {from: 4, to: 8, setp: 1}}"),
              HasSubstr("did you mean 'step'"));
}

}  // namespace
}  // namespace pherosweep
