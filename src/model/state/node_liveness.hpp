#pragma once

#include "model/hdfs/input_file.hpp"

namespace pherosweep {

/// The workers that have actually stopped. Policies learn of one only after faults.node_timeout, through
/// View::lost_vms.
class NodeLiveness {
 public:
  explicit NodeLiveness(std::size_t worker_count) : stopped_vms_(worker_count) {}

  void mark_stopped(VmId vm) {
    stopped_vms_[vm] = 1;
    ++stopped_count_;
  }
  bool is_stopped(VmId vm) const { return stopped_vms_[vm] != 0; }
  const VmMask& get_stopped_vms() const { return stopped_vms_; }
  std::size_t get_live_count() const { return stopped_vms_.size() - stopped_count_; }

 private:
  VmMask stopped_vms_;
  std::size_t stopped_count_ = 0;
};

}  // namespace pherosweep
