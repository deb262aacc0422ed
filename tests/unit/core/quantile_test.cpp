#include "core/quantile.hpp"

#include <gmock/gmock.h>

#include <array>

namespace pherosweep {
namespace {

double select_from_four_values(double fraction, QuantileRule rule) {
  std::array values{40.0, 10.0, 30.0, 20.0};
  return select_quantile(values, fraction, rule);
}

TEST(Quantile, AppliesEachRule) {
  EXPECT_EQ(select_from_four_values(0.5, QuantileRule::nearest_rank), 20);
  EXPECT_EQ(select_from_four_values(0.5, QuantileRule::next_rank), 30);
  EXPECT_EQ(select_from_four_values(0.8, QuantileRule::nearest_rank), 40);
  EXPECT_EQ(select_from_four_values(0.8, QuantileRule::nearest_index), 30);
}

TEST(Quantile, ClampsToTheMinimumAndMaximum) {
  for (const QuantileRule rule :
       {QuantileRule::nearest_rank, QuantileRule::next_rank, QuantileRule::nearest_index}) {
    EXPECT_EQ(select_from_four_values(0, rule), 10);
    EXPECT_EQ(select_from_four_values(1, rule), 40);
  }
}

}  // namespace
}  // namespace pherosweep
