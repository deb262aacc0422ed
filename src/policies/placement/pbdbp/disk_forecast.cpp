#include "policies/placement/pbdbp/disk_forecast.hpp"

#include <algorithm>

namespace pherosweep {
namespace {

/// The number of observations in table 3.2 of the thesis. They are available before the first job.
constexpr std::int64_t history_period_count = 1152;
constexpr std::int64_t recent_period_count = 24;
constexpr double max_utilization = 0.95;

}  // namespace

void LinearRegression::add_sample(double x, double y) {
  const double x_deviation = x - mean_x_;
  ++count_;
  mean_x_ += x_deviation / count_;
  mean_y_ += (y - mean_y_) / count_;
  sum_of_squares_ += x_deviation * (x - mean_x_);
  sum_of_products_ += x_deviation * (y - mean_y_);
}

double LinearRegression::predict(double x) const {
  return sum_of_squares_ > 0 ? mean_y_ + sum_of_products_ / sum_of_squares_ * (x - mean_x_) : mean_y_;
}

DiskForecast::DiskForecast(const View& view)
    : view_(view),
      vm_by_disk_(view.cluster.select_one_worker_per(&Vm::disk)),
      regressions_(vm_by_disk_.size()),
      utilizations_(view.cluster.capacities.size()) {}

bool DiskForecast::update() {
  const ResourceMonitor& monitor = *view_.monitor;
  const std::int64_t latest_period = monitor.get_latest_period();
  if (last_period_ == latest_period || (last_period_ && !monitor.has_interference())) return false;
  const std::int64_t first_period = std::max(last_period_.value_or(latest_period - history_period_count),
                                             latest_period - history_period_count) +
                                    1;
  last_period_ = latest_period;
  for (std::size_t disk = 0; disk < vm_by_disk_.size() && monitor.has_interference(); ++disk) {
    const VmId vm = vm_by_disk_[disk];
    double accesses = 0;
    for (std::int64_t period = std::min(first_period, latest_period - recent_period_count + 1);
         period <= latest_period; ++period) {
      const DiskSample sample = monitor.get_disk_interference(vm, period);
      if (period >= first_period) regressions_[disk].add_sample(sample.access_count, sample.utilization);
      if (period > latest_period - recent_period_count) accesses += sample.access_count;
    }
    utilizations_[view_.cluster.vms[vm].disk] =
        std::clamp(regressions_[disk].predict(accesses / recent_period_count), 0.0, max_utilization);
  }
  return true;
}

}  // namespace pherosweep
