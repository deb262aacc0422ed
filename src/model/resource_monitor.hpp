#pragma once

#include <cstdint>

#include "core/units.hpp"
#include "engine/flow_path.hpp"
#include "model/ids.hpp"

namespace pherosweep {

/// Interference changes, and is sampled, at this interval. Period 0 begins at time 0.
inline constexpr Seconds sample_period{5};

/// Other tenants' background load on one disk in one sample period.
struct DiskSample {
  double access_count = 0;  ///< reads and writes
  double utilization = 0;   ///< fraction of the disk's bandwidth

  /// Returns the part of the disk's `capacity` that interference leaves for the cluster.
  Rate get_remaining_bandwidth(Rate capacity) const { return capacity * (1 - utilization); }
};

/// The hardware measurements that a monitoring service gives to policies. This base class reports an idle
/// cluster.
class ResourceMonitor {
 public:
  virtual ~ResourceMonitor() = default;

  virtual bool has_interference() const { return false; }
  /// Returns the index of the last completed period. All earlier periods can be queried too, including
  /// negative ones.
  virtual std::int64_t get_latest_period() const { return -1; }
  /// Returns the background load on the disk of `vm` in `period`, which must have ended.
  virtual DiskSample get_disk_interference(VmId /*vm*/, std::int64_t /*period*/) const { return {}; }
  /// Returns the fraction of the CPU of `host` that background load used in the latest period.
  virtual double get_cpu_interference(HostId /*host*/) const { return 0; }
  /// Returns the current total rate of the cluster's own flows over the disk or link `resource`.
  virtual Rate get_flow_load(ResourceId /*resource*/) const { return {}; }
};

}  // namespace pherosweep
