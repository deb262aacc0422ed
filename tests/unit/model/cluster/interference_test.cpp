#include "model/cluster/interference.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace pherosweep {
namespace {

TEST(RandomInterference, KeepsEachHostInOneOfTheThesisRangesBetweenBursts) {
  const InterferenceConfig config{true, {365 * 86400}, 0, 0.5, nullptr};
  const auto interference = make_interference_model(config, {100e6}, RandomKey(1));
  std::map<std::pair<std::int64_t, std::int64_t>, int> host_count_by_range;
  for (std::size_t host = 0; host < 300; ++host) {
    std::vector<double> utilizations;
    for (std::int64_t period = -500; period < 500; ++period)
      utilizations.push_back(
          100 * interference->sample_disk({HostId{host}, {}, ResourceId{host}, 0, {}}, period).utilization);
    const auto [low, high] = std::ranges::minmax_element(utilizations);
    ++host_count_by_range[{std::llround(*low), std::llround(*high)}];
    EXPECT_NEAR(interference->sample_cpu(HostId{host}, 0), 0.5 * (*low + *high) / 200, 0.001);
  }
  const auto is_about_one_third = testing::AllOf(testing::Gt(75), testing::Lt(125));
  EXPECT_THAT(host_count_by_range,
              testing::ElementsAre(testing::Pair(testing::Pair(20, 39), is_about_one_third),
                                   testing::Pair(testing::Pair(55, 74), is_about_one_third),
                                   testing::Pair(testing::Pair(70, 89), is_about_one_third)));
}

TEST(RandomInterference, BurstsInTheConfiguredFractionOfMinutesForTwentySecondsOnAverage) {
  const InterferenceConfig burstless_config{true, {600}, 0, 1, nullptr};
  const InterferenceConfig bursty_config{true, {600}, 0.3, 1, nullptr};
  const auto baseline = make_interference_model(burstless_config, {100e6}, RandomKey(1));
  const auto interference = make_interference_model(bursty_config, {100e6}, RandomKey(1));
  constexpr int period_count = 120'000;
  double burst_count = 0;
  double change_count = 0;
  for (std::int64_t period = 0; period < period_count; ++period) {
    const double baseline_utilization = baseline->sample_cpu({}, period);
    change_count += baseline_utilization != baseline->sample_cpu({}, period - 1) ? 1 : 0;
    if (interference->sample_cpu({}, period) == baseline_utilization) continue;
    ASSERT_EQ(interference->sample_cpu({}, period), (1 + baseline_utilization) / 2);
    ++burst_count;
  }
  EXPECT_NEAR(burst_count / period_count, 0.3 * 20 / 60, 0.005);
  EXPECT_NEAR(change_count, 1000 * 2.0 / 3, 50);
}

}  // namespace
}  // namespace pherosweep
