#pragma once

#include <vector>

#include "model/scheduler.hpp"

namespace pherosweep {

/// Incremental simple linear regression by least squares.
class LinearRegression {
 public:
  void add_sample(double x, double y);
  /// Returns the fitted y at `x`, or the mean of y if all samples have the same x.
  double predict(double x) const;

 private:
  double count_ = 0;
  double mean_x_ = 0;
  double mean_y_ = 0;
  double sum_of_squares_ = 0;   ///< sum of (x - mean_x)^2
  double sum_of_products_ = 0;  ///< sum of (x - mean_x) (y - mean_y)
};

/// Equation 3.1 of the thesis: for each disk, a linear regression of the co-tenants' bandwidth utilization on
/// their access count in five seconds. The thesis does not say at which access count to evaluate it; we use
/// the mean of the last two minutes.
class DiskForecast {
 public:
  explicit DiskForecast(const View& view);

  /// Adds the samples since the last call. Returns true if there were any, or if this is the first call.
  bool update();
  /// Returns the predicted utilization of the disk of `vm`, from 0 to 0.95.
  double get_utilization(VmId vm) const { return utilizations_[view_.cluster.vms[vm].disk]; }

 private:
  const View& view_;
  std::vector<VmId> vm_by_disk_;
  std::vector<LinearRegression> regressions_;
  IdVector<ResourceId, double> utilizations_;
  std::optional<std::int64_t> last_period_;  ///< the latest period that update() has read
};

}  // namespace pherosweep
