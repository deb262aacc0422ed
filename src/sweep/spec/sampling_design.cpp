#include "sweep/spec/sampling_design.hpp"

#include <boost/random/sobol.hpp>

namespace pherosweep {
namespace {

using Coordinates = std::vector<double>;

Coordinates sample_uniform(std::size_t point_count, RandomStream& random) {
  Coordinates coordinates(point_count);
  for (double& coordinate : coordinates) coordinate = random.uniform_real();
  return coordinates;
}

/// Returns one point in each of `point_count` equal strata, in random order.
Coordinates sample_stratified(std::size_t point_count, RandomStream& random) {
  Coordinates coordinates(point_count);
  for (std::size_t stratum = 0; stratum < point_count; ++stratum) {
    // The offset has only 20 bits, so that the sum cannot round up into the next stratum.
    const double offset = ((random.next_uint32() >> 12) + 0.5) * 0x1p-20;
    coordinates[stratum] = (static_cast<double>(stratum) + offset) / static_cast<double>(point_count);
  }
  random.shuffle(coordinates);
  return coordinates;
}

/// Returns Sobol's sequence including its first point, the origin, which Boost skips but the balance
/// properties require. A random digital shift preserves those properties, and moves the points off the
/// corners.
std::vector<Coordinates> sample_sobol(std::size_t point_count, const std::vector<RandomKey>& keys) {
  boost::random::sobol_engine<std::uint32_t, 32> sequence(keys.size());
  std::vector<Coordinates> dimensions(keys.size(), Coordinates(point_count));
  std::vector<std::uint32_t> shifts;
  shifts.reserve(keys.size());
  for (const RandomKey key : keys) shifts.push_back(RandomStream(key).next_uint32());
  for (std::size_t point = 0; point < point_count; ++point) {
    for (std::size_t dimension = 0; dimension < keys.size(); ++dimension) {
      dimensions[dimension][point] = to_unit_interval((point == 0 ? 0 : sequence()) ^ shifts[dimension]);
    }
  }
  return dimensions;
}

}  // namespace

std::vector<Coordinates> generate_design(SamplingDesign design, std::size_t point_count,
                                         const std::vector<RandomKey>& keys) {
  if (design == SamplingDesign::sobol) return sample_sobol(point_count, keys);
  std::vector<Coordinates> dimensions;
  for (const RandomKey key : keys) {
    RandomStream random(key);
    dimensions.push_back(design == SamplingDesign::random ? sample_uniform(point_count, random)
                                                          : sample_stratified(point_count, random));
  }
  return dimensions;
}

}  // namespace pherosweep
