#include "core/bisection.hpp"

#include <gmock/gmock.h>

#include "core/units.hpp"

namespace pherosweep {
namespace {

TEST(Bisection, FindsTheSmallestSufficientInteger) {
  const auto [low, high] = bisect<int>(
      {0, 100}, [](int number) { return number * number >= 50; },
      [](int lower, int upper) { return upper - lower <= 1; });
  EXPECT_EQ(low, 7);
  EXPECT_EQ(high, 8);
}

TEST(Bisection, HalvesABracketOfQuantities) {
  const auto [low, high] = bisect<Seconds>(
      {Seconds{0}, Seconds{8}}, [](Seconds time) { return time.value >= 2.6; },
      [](Seconds lower, Seconds upper) { return (upper - lower).value <= 0.25; });
  EXPECT_EQ(low.value, 2.5);
  EXPECT_EQ(high.value, 2.75);
}

}  // namespace
}  // namespace pherosweep
