#include <gmock/gmock.h>

#include "support/policies/speculation_scenario.hpp"

namespace pherosweep {
namespace {

TEST(HadoopSpeculator, SpeculatesOnlyTheTaskWithTheLargestExpectedGain) {
  // The running maps have 15 s, 40 s and 1.1 s remaining.
  const SpeculationScenario with_stragglers(get_policy<Speculator>("hadoop"), {},
                                            {{10, 0.4}, {10, 0.2}, {10, 0.9}});
  EXPECT_THAT(with_stragglers.speculated_maps, testing::ElementsAre(2));
  EXPECT_EQ(with_stragglers.scan_result.next_scan_delay, Seconds{15});
  // The first two maps end no later than a new attempt would, and the last has not reported progress yet.
  const SpeculationScenario without_stragglers(get_policy<Speculator>("hadoop"), {},
                                               {{10, 0.5}, {80, 0.9}, {2, 0}});
  EXPECT_TRUE(without_stragglers.speculated_maps.empty());
  EXPECT_EQ(without_stragglers.scan_result.next_scan_delay, Seconds{1});
}

}  // namespace
}  // namespace pherosweep
