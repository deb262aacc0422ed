#pragma once

#include <vector>

#include "model/scheduler.hpp"
#include "policies/common/map_influence.hpp"

namespace pherosweep {

/// Rates each VM's performance for maps (thesis, equations 4.1 to 4.4) from its hardware and its finished
/// maps.
///
/// Performance is cpu x io x (1 - influence), and each factor lies between 0 and 1:
/// - cpu (4.1) is the VM's number of concurrent maps times its clock rate, relative to the highest of any VM.
/// - io replaces 1 - DiskIO (4.2), which can be negative as printed. It is the fraction of that CPU capacity
///   that the VM's share of its disk, NIC and uplink can supply with input. A history of local reads lowers
///   the demand on the NIC and uplink, and so raises io.
/// - influence (4.3) is computed by MapInfluence.
///
/// CPU and disk capacities exclude the co-tenants' load in the latest sample.
class VmRanking {
 public:
  explicit VmRanking(const View& view)
      : view_(view), cluster_(view.cluster), histories_(cluster_.worker_count) {}

  void record_map(const MapReport& report);
  bool has_history() const { return bytes_per_cycle_ > 0; }

  /// Returns the performance of each worker, which is 0 if `container` does not fit in it.
  IdVector<VmId, double> compute_performance(Resources container) const;

 private:
  struct VmHistory {
    MapInfluence influence;
    double bytes = 0;
    double local_bytes = 0;
    double off_rack_bytes = 0;
  };

  const View& view_;
  const Cluster& cluster_;
  IdVector<VmId, VmHistory> histories_;
  double bytes_per_cycle_ = 0;  ///< of the fastest map so far, which is assumed to be CPU-bound
};

}  // namespace pherosweep
