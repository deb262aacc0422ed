#pragma once

#include <vector>

#include "model/scheduler.hpp"
#include "policies/common/vm_bins.hpp"

namespace pherosweep {

/// Returns the number of blocks of `map` that `vm` would read from other VMs (primary cost), and from other
/// racks (secondary cost).
ChoiceCost count_remote_blocks(const InputFile& input, TaskId map, VmId vm, const Cluster& cluster);
/// Returns the cost of a map that the plan assigns to no VM: all of its blocks count as off-rack.
ChoiceCost get_unassigned_cost(const InputFile& input, TaskId map);

/// The assignment of a job's pending maps to VMs (thesis, 4.4.3). An item is a split, and its candidates are
/// the VMs that store part of it. The primary cost is the number of non-local blocks (the thesis's NNLE), and
/// the secondary cost the number of off-rack blocks.
struct MapAssignmentProblem {
  /// `quotas` is the maximum map count of each VM. The maps that lose most if their best VM is full come
  /// first.
  MapAssignmentProblem(const Job& job, const IdVector<VmId, float>& quotas, const Cluster& cluster);

  AssignmentProblem problem;
  std::vector<TaskId> maps;  ///< the map of each item
  VmBins bins;
};

}  // namespace pherosweep
