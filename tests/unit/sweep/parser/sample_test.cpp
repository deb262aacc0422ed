#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "support/sweep/sweep_helpers.hpp"

namespace pherosweep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

std::map<std::string, int> make_histogram(const std::vector<std::string>& values) {
  std::map<std::string, int> counts;
  for (const std::string& value : values) ++counts[value];
  return counts;
}

TEST(SampleParser, CreatesOneAxisThatIsUniformOverIntegersChoicesAndDecades) {
  const Sweep sweep = make_sweep(R"(
sweep: {engine.exact: [false, true]}
sample:
  method: latin_hypercube
  count: 60
  ranges:
    hdfs: {replication: [2, 4]}
    scheduler: [fair, fifo]
    aco.alpha: {from: 0.01, to: 10, scale: log}
)");
  EXPECT_THAT(make_histogram(get_parameter_values(sweep, "hdfs.replication")),
              ElementsAre(Pair("2", 40), Pair("3", 40), Pair("4", 40)));
  EXPECT_THAT(make_histogram(get_parameter_values(sweep, "scheduler")),
              ElementsAre(Pair("fair", 60), Pair("fifo", 60)));
  std::map<double, int> count_by_decade;
  for (const std::string& alpha : get_parameter_values(sweep, "aco.alpha"))
    ++count_by_decade[std::floor(std::log10(std::stod(alpha)))];
  EXPECT_THAT(count_by_decade, ElementsAre(Pair(-2, 40), Pair(-1, 40), Pair(0, 40)));
}

TEST(SampleParser, RejectsInvalidInputWithTheCause) {
  EXPECT_THAT(get_sweep_error("sample: {method: sobel, count: 2, ranges: {aco.alpha: [0, 1]}}"),
              HasSubstr("did you mean 'sobol'"));
  EXPECT_THAT(get_sweep_error("sample: {method: sobol, ranges: {aco.alpha: [0, 1]}}"),
              HasSubstr("a 'count'"));
  EXPECT_THAT(get_sweep_error("sample: {method: sobol, count: 2, ranges: {aco.alpha: [0, 1, 2]}}"),
              HasSubstr("[from, to]"));
  EXPECT_THAT(get_sweep_error("sample: {method: sobol, count: 2, ranges: {aco.alpha: [0, 99]}}"),
              HasSubstr("0 to 20"));
  EXPECT_THAT(get_sweep_error(
                  "sweep: {aco.alpha: [1]}\nsample: {method: sobol, count: 2, ranges: {aco.alpha: [0, 1]}}"),
              HasSubstr("conflicts"));
}

}  // namespace
}  // namespace pherosweep
