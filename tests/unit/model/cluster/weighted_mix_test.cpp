#include "model/cluster/weighted_mix.hpp"

#include <gmock/gmock.h>

namespace pherosweep {
namespace {

using testing::ElementsAre;

TEST(WeightedMix, RoundsByLargestRemainder) {
  EXPECT_THAT(apportion({3, 1}, 10), ElementsAre(8, 2));
  EXPECT_THAT(apportion({1, 0, 2, 4}, 10), ElementsAre(1, 0, 3, 6));
  EXPECT_THAT(apportion({1, 1, 1}, 100), ElementsAre(34, 33, 33));
}

TEST(WeightedMix, MatchesTheTotalSizeExactlyIfPossible) {
  EXPECT_THAT(apportion_by_size({1, 1, 1, 1, 1}, {12, 8, 4, 2, 1}, 540), ElementsAre(20, 20, 20, 20, 20));
  EXPECT_THAT(apportion_by_size({1, 3}, {12, 2}, 540), ElementsAre(30, 90));
  EXPECT_THAT(apportion_by_size({1, 1}, {12, 8}, 16), ElementsAre(0, 2));
  EXPECT_THAT(apportion_by_size({1, 0}, {8, 1}, 540), ElementsAre(67, 0));
}

}  // namespace
}  // namespace pherosweep
