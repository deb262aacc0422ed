#pragma once

#include "model/scheduler.hpp"

namespace pherosweep {

/// Returns the time from the grant of a map that reads `bytes` on `vm` to its end, without contention.
inline Seconds get_uncontended_duration(const Job& job, Bytes bytes, VmId vm, const View& view) {
  return get_mean_launch_delay(view.config) + job.spec->map.startup_time +
         bytes / (job.spec->map.speed * view.cluster.get_speed_factor(vm));
}

/// An exponential moving average, per VM, of the ratio of actual to expected map duration.
class SlowdownEstimator {
 public:
  explicit SlowdownEstimator(std::size_t worker_count) : factors_(worker_count, 1) {}

  double get_slowdown(VmId vm) const { return factors_[vm]; }
  void record_slowdown(VmId vm, double factor) { factors_[vm] += (factor - factors_[vm]) * smoothing_factor; }

 private:
  static constexpr double smoothing_factor = 0.25;
  IdVector<VmId, double> factors_;
};

}  // namespace pherosweep
