#pragma once

#include <algorithm>
#include <vector>

#include "model/scheduler.hpp"
#include "policies/common/map_influence.hpp"

namespace pherosweep {

/// PBDBP's ranking of VMs for maps (thesis, equations 3.3 to 3.7), as printed.
class PbdbpRanking {
 public:
  explicit PbdbpRanking(const View& view) : view_(view), influences_(view.cluster.worker_count) {
    for (const Vm& vm : view.cluster.vms)
      max_frequency_ = std::max(max_frequency_, view.cluster.hosts[vm.host].frequency);
  }

  void record_map(const MapReport& report) { influences_[report.vm].record_latency(report.latency); }

  /// The disk utilization covers all VMs on the disk: the co-tenants' load in the latest sample plus the
  /// cluster's current flows.
  double compute_performance(VmId id) const {
    const Vm& vm = view_.cluster.vms[id];
    const ResourceMonitor& monitor = *view_.monitor;
    const double cpu_factor = view_.cluster.hosts[vm.host].frequency / max_frequency_;
    const double disk_utilization =
        monitor.get_disk_interference(id, monitor.get_latest_period()).utilization +
        monitor.get_flow_load(vm.disk) / view_.cluster.capacities[vm.disk];
    return cpu_factor * (1 - std::min(disk_utilization, 1.0)) * (1 - influences_[id].get_value());
  }

  /// Returns a mask of the best 20% of the workers, rounded up. The lower VM id wins a tie.
  IdVector<VmId, std::uint8_t> select_top_quintile() const {
    std::vector<std::pair<double, VmId>> ranks;
    for (const VmId vm : view_.cluster.get_workers()) ranks.emplace_back(-compute_performance(vm), vm);
    const auto end = ranks.begin() + (std::ssize(ranks) + 4) / 5;
    std::nth_element(ranks.begin(), end - 1, ranks.end());
    IdVector<VmId, std::uint8_t> is_top_ranked(ranks.size());
    std::for_each(ranks.begin(), end, [&](const auto& rank) { is_top_ranked[rank.second] = 1; });
    return is_top_ranked;
  }

 private:
  const View& view_;
  IdVector<VmId, MapInfluence> influences_;
  double max_frequency_ = 0;
};

}  // namespace pherosweep
