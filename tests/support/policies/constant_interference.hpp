#pragma once

#include <cstdint>
#include <vector>

#include "model/resource_monitor.hpp"

namespace pherosweep {

/// A background load that uses a constant fraction of each VM's disk: `initial_disk_utilization` before
/// `change_period`, and `disk_utilization` from then on. Each access uses 1% of the disk.
struct ConstantInterference : ResourceMonitor {
  bool has_interference() const override { return true; }
  std::int64_t get_latest_period() const override { return current_period; }
  DiskSample get_disk_interference(VmId vm, std::int64_t period) const override {
    const double utilization =
        (period < change_period ? initial_disk_utilization : disk_utilization).at(vm.value);
    return {100 * utilization, utilization};
  }

  std::vector<double> disk_utilization;
  std::vector<double> initial_disk_utilization = disk_utilization;
  std::int64_t change_period = 0;
  std::int64_t current_period = -1;
};

}  // namespace pherosweep
