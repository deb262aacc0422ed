#include "sweep/spec/sampling_design.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

namespace pherosweep {
namespace {

using testing::AllOf;
using testing::Each;

std::vector<std::vector<double>> generate_points(SamplingDesign design, std::size_t count,
                                                 std::uint64_t seed) {
  return generate_design(design, count, {RandomKey(seed) / 0, RandomKey(seed) / 1, RandomKey(seed) / 2});
}

/// Returns the number of cells of a two-dimensional grid over the unit square that contain a point.
std::size_t count_occupied_cells(const std::vector<double>& x_values, double column_count,
                                 const std::vector<double>& y_values, double row_count) {
  std::set<std::pair<double, double>> cells;
  for (std::size_t point_index = 0; point_index < x_values.size(); ++point_index)
    cells.emplace(std::floor(x_values[point_index] * column_count),
                  std::floor(y_values[point_index] * row_count));
  return cells.size();
}

TEST(SamplingDesign, SobolPutsOnePointInEachElementaryInterval) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const auto sample = generate_points(SamplingDesign::sobol, 64, seed);
    for (int column_count = 1; column_count <= 64; column_count *= 2)
      EXPECT_EQ(count_occupied_cells(sample[0], column_count, sample[1], 64.0 / column_count), 64);
    EXPECT_EQ(count_occupied_cells(sample[2], 64, sample[0], 1), 64);
  }
}

TEST(SamplingDesign, LatinHypercubeStratifiesEachDimensionIndependently) {
  for (const std::size_t count : {1, 7, 100, 1000}) {
    const auto sample = generate_points(SamplingDesign::latin_hypercube, count, count);
    for (const auto& coordinates : sample) {
      EXPECT_EQ(count_occupied_cells(coordinates, static_cast<double>(count), coordinates, 1), count);
      EXPECT_THAT(coordinates, Each(AllOf(testing::Gt(0), testing::Lt(1))));
    }
  }
  const auto sample = generate_points(SamplingDesign::latin_hypercube, 1000, 1);
  EXPECT_EQ(count_occupied_cells(sample[0], 8, sample[1], 8), 64);
}

TEST(SamplingDesign, KeepsItsPointsWhenTheCountGrowsAndChangesThemWithTheSeed) {
  for (const SamplingDesign design : {SamplingDesign::random, SamplingDesign::sobol}) {
    std::vector<double> larger_sample = generate_points(design, 2000, 1)[1];
    EXPECT_EQ(count_occupied_cells(larger_sample, 10, generate_points(design, 2000, 1)[2], 10), 100);
    larger_sample.resize(20);
    EXPECT_EQ(generate_points(design, 20, 1)[1], larger_sample);
    EXPECT_NE(generate_points(design, 20, 2)[1], larger_sample);
  }
}

}  // namespace
}  // namespace pherosweep
