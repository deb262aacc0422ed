#pragma once

#include <string>
#include <vector>

#include "core/enum_names.hpp"
#include "core/random.hpp"

namespace pherosweep {

enum class SamplingDesign { random, latin_hypercube, sobol };
inline constexpr auto sampling_design_names =
    make_enum_names<SamplingDesign>({{SamplingDesign::random, "random"},
                                     {SamplingDesign::latin_hypercube, "latin_hypercube"},
                                     {SamplingDesign::sobol, "sobol"}});

/// Generates `point_count` points in the unit hypercube, and returns the coordinates of each dimension, which
/// lie strictly between 0 and 1. `keys` has one key per dimension. Except in a Latin hypercube, a larger
/// `point_count` keeps the points of a smaller one.
std::vector<std::vector<double>> generate_design(SamplingDesign design, std::size_t point_count,
                                                 const std::vector<RandomKey>& keys);

}  // namespace pherosweep
