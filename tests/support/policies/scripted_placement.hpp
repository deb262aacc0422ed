#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "model/hdfs/placement.hpp"

namespace pherosweep {

/// Places the replicas of block i on the VMs in `replicas_by_block[i]`.
class ScriptedPlacement : public Placement {
 public:
  explicit ScriptedPlacement(std::vector<std::vector<int>> replicas_by_block)
      : replicas_by_block_(std::move(replicas_by_block)) {}
  void choose_targets(std::optional<VmId> /*writer*/, RandomStream& /*random*/,
                      std::span<VmId> replicas) override {
    const std::vector<int>& replica_vms = replicas_by_block_.at(next_block_index_++);
    std::ranges::transform(replica_vms, replicas.begin(),
                           [](int vm) { return VmId{static_cast<std::size_t>(vm)}; });
  }

 private:
  std::vector<std::vector<int>> replicas_by_block_;
  std::size_t next_block_index_ = 0;
};

}  // namespace pherosweep
