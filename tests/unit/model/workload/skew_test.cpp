#include "model/workload/skew.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace pherosweep {
namespace {

TEST(Skew, IsLogNormalWithAMeanOfOne) {
  constexpr std::uint64_t sample_count = 100'000;
  double sum = 0;
  double sum_of_squares = 0;
  for (std::uint64_t index = 0; index < sample_count; ++index) {
    const double factor = sample_cost_factor(0.5, RandomKey(1) / index);
    sum += factor;
    sum_of_squares += std::pow(std::log(factor) + 0.125, 2);
  }
  EXPECT_NEAR(sum / sample_count, 1, 0.006);
  EXPECT_NEAR(std::sqrt(sum_of_squares / sample_count), 0.5, 0.004);
}

}  // namespace
}  // namespace pherosweep
