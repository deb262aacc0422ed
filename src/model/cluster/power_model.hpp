#pragma once

#include <cstdint>
#include <vector>

#include "core/parameter.hpp"

namespace pherosweep {

/// A host's power in watts at evenly spaced loads, from idle to full.
struct PowerCurve {
  std::vector<double> points;

  double get_idle_power() const { return points.front(); }
  double get_peak_power() const { return points.back(); }
  /// Returns the power at `load`, the fraction of cores that are busy, by linear interpolation.
  double get_power(double load) const;
};

/// Returns the `power` field of cluster.host_types.
const Parameter& get_power_parameter();
/// Returns the curve that `host_type` specifies, or else that of the reference server whose core count is
/// nearest to `core_count` by ratio.
PowerCurve read_power_curve(const Record& host_type, std::int64_t core_count);

}  // namespace pherosweep
