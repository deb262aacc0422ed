#pragma once

#include <memory>
#include <vector>

#include "model/cluster/interference.hpp"
#include "model/hardware/transfer_manager.hpp"
#include "model/view.hpp"

namespace pherosweep {

/// Applies the background load of co-tenants to disks and CPUs, and shows policies its past samples.
class InterferenceDriver : public ResourceMonitor {
 public:
  /// `model` is null if there is no interference.
  InterferenceDriver(const View& view, TransferManager& transfers, std::unique_ptr<InterferenceModel> model);

  /// Returns the start of the next sample period, or infinite_time if there is no interference.
  Seconds get_next_change_time() const { return model_ ? next_change_time_ : infinite_time; }
  /// Applies the samples of the current period, if they are not yet applied.
  void advance_to_now() {
    if (model_ && view_.now >= next_change_time_) apply_current_period();
  }

  const InterferenceModel* get_model() const { return model_.get(); }

  bool has_interference() const override { return model_ != nullptr; }
  std::int64_t get_latest_period() const override;
  DiskSample get_disk_interference(VmId vm, std::int64_t period) const override;
  double get_cpu_interference(HostId host) const override;
  Rate get_flow_load(ResourceId resource) const override { return transfers_.get_load(resource); }

 private:
  void apply_current_period();

  const View& view_;
  TransferManager& transfers_;
  std::unique_ptr<InterferenceModel> model_;
  std::vector<VmId> disk_workers_;  ///< one worker on each disk
  std::vector<HostId> hosts_;       ///< the hosts that have workers
  Seconds next_change_time_;
};

}  // namespace pherosweep
