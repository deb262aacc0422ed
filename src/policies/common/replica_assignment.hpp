#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/scheduler.hpp"

namespace pherosweep {

/// Calls `visit` with each VM that stores a replica of `block`, and then with each VM that caches it.
template <class Visitor>
void for_each_replica_or_cache(const InputFile& input, BlockId block, Visitor visit) {
  for (const VmId vm : input.get_replicas(block)) visit(vm);
  for (const VmId vm : input.get_cached_vms(block)) visit(vm);
}

struct ReplicaAssignment {
  std::size_t slice_index;         ///< index in the `slices` argument of assign_replicas()
  std::optional<VmId> replica_vm;  ///< nullopt if all candidate VMs were at their quotas
};

/// Uses ACO to assign each of `slices` to a VM that stores or caches it, minimizing the number of unassigned
/// slices. `quotas` is the maximum slice count of each VM. Slices are assigned, and returned, in order of
/// increasing total quota of their candidate VMs.
std::vector<ReplicaAssignment> assign_replicas(const InputFile& input, std::span<const BlockSlice> slices,
                                               const IdVector<VmId, std::size_t>& quotas,
                                               PolicyServices& services, const AcoOptions& options);

}  // namespace pherosweep
