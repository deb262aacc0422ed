#pragma once

#include <cstddef>
#include <optional>

#include "sweep/spec/sweep.hpp"

namespace pherosweep {

/// Returns the combination that differs from `combination` only by being at `point` of `axis`, or nullopt if
/// that combination is excluded.
std::optional<std::size_t> find_combination_at_point(const Sweep& sweep, std::size_t combination,
                                                     std::size_t axis, std::size_t point);

/// Returns the index of the axis that race.across names, if it is set. Throws InputError if there is no such
/// axis, or if a candidate lacks some of its points.
std::optional<std::size_t> find_race_axis(const Sweep& sweep);

}  // namespace pherosweep
