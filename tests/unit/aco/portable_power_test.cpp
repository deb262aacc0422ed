#include "aco/portable_power.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace pherosweep {
namespace {

TEST(PortablePower, MatchesStdPow) {
  for (int step = 1; step <= 1000; ++step) {
    for (const float exponent : {0.0F, 0.5F, 1.0F, 2.7F, 10.0F, 40.0F}) {
      const float base = static_cast<float>(step) / 1000;
      const double expected = std::max(0x1p-40, std::pow(double{base}, double{exponent}));
      ASSERT_NEAR(portable_power(base, exponent) / expected, 1, 2e-5) << base << "^" << exponent;
    }
  }
}

}  // namespace
}  // namespace pherosweep
