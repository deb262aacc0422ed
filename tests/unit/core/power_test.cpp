#include "core/power.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "core/random.hpp"

namespace pherosweep {
namespace {

TEST(ReproduciblePower, MatchesStdPow) {
  RandomStream random(RandomKey(1));
  for (int trial = 0; trial < 1000; ++trial) {
    const double base = 1 + random.next_uint32() * 0x1p-12;
    const double exponent = random.next_uint32() / 1e9;
    ASSERT_NEAR(reproducible_power(base, exponent) / std::pow(base, exponent), 1, 1e-13);
  }
}

}  // namespace
}  // namespace pherosweep
