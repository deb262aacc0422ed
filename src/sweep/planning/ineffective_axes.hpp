#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sweep/planning/run_index.hpp"

namespace pherosweep {

/// Returns a warning for each axis, and each swept parameter, that cannot change any simulation of the sweep.
std::vector<std::string> find_unread_axes(const RunIndex& runs);

/// Returns a metric's value in each row, with NaN in the rows that did not succeed.
using MetricReader = std::function<std::vector<double>(const std::string& name)>;

/// Returns a warning for each axis whose points are different simulations, but have identical results
/// wherever the other axes and the repeat agree. `has_failed` is indexed by row.
std::vector<std::string> find_axes_with_identical_results(const RunIndex& runs,
                                                          const MetricReader& read_metric,
                                                          const std::vector<bool>& has_failed);

}  // namespace pherosweep
