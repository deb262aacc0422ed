#include "policies/scheduling/forager/pending_block_index.hpp"

#include <algorithm>
#include <ranges>

namespace pherosweep {

PendingBlockIndex::PendingBlockIndex(const Job& job, const View& view)
    : input_(job.input), view_(view), split_count_(input_.get_split_count()) {
  for (const TaskId map : make_id_range<TaskId>(split_count_)) {
    split_offsets_.push_back(static_cast<std::uint32_t>(slice_ids_.size()));
    std::uint32_t index = 0;
    for (const BlockSlice& slice : input_.get_slices(map))
      slice_ids_.push_back(entries_.add({slice, {map, index++}}));
  }
  indexed_slices_ = slice_ids_;
  remaining_ = {slice_ids_.size(), job.spec->input_bytes};
}

std::span<const PendingBlockIndex::VmBlocks> PendingBlockIndex::get_vm_blocks(RackId rack) const {
  const auto first = std::ranges::partition_point(
      vm_blocks_, [&](const VmBlocks& vm_blocks) { return vm_blocks.rack < rack; });
  return {first, std::partition_point(first, vm_blocks_.end(),
                                      [&](const VmBlocks& vm_blocks) { return vm_blocks.rack == rack; })};
}

std::size_t PendingBlockIndex::find_vm_index(VmId vm) const {
  const std::pair key(view_.cluster.vms[vm].rack, vm);
  const auto it = std::ranges::partition_point(
      vm_blocks_, [&](const VmBlocks& vm_blocks) { return std::pair(vm_blocks.rack, vm_blocks.vm) < key; });
  return static_cast<std::size_t>(it - vm_blocks_.begin());
}

std::size_t PendingBlockIndex::count_slices_on(VmId vm) const {
  const std::size_t vm_index = find_vm_index(vm);
  return vm_index < vm_blocks_.size() && vm_blocks_[vm_index].vm == vm ? vm_blocks_[vm_index].slice_count : 0;
}

void PendingBlockIndex::rebuild_index() {
  std::erase_if(indexed_slices_, [&](SliceId slice_id) { return entries_[slice_id].is_taken; });
  const Cluster& cluster = view_.cluster;
  constexpr std::uint32_t no_index = UINT32_MAX;
  IdVector<VmId, std::uint32_t> index_by_vm(cluster.worker_count, no_index);
  const auto for_each_live_replica = [&](SliceId slice_id, auto visit) {
    for_each_replica_or_cache(input_, get_slice(slice_id).block, [&](VmId vm) {
      if (view_.lost_vms[vm] == 0) visit(vm);
    });
  };
  vm_blocks_.clear();
  for (const SliceId slice_id : indexed_slices_) {
    for_each_live_replica(slice_id, [&](VmId vm) {
      if (index_by_vm[vm] == no_index) {
        index_by_vm[vm] = static_cast<std::uint32_t>(vm_blocks_.size());
        vm_blocks_.push_back({cluster.vms[vm].rack, vm});
      }
      ++vm_blocks_[index_by_vm[vm]].slice_count;
    });
  }
  std::ranges::sort(vm_blocks_, [](const VmBlocks& lhs, const VmBlocks& rhs) {
    return std::pair(lhs.rack, lhs.vm) < std::pair(rhs.rack, rhs.vm);
  });
  for (std::uint32_t vm_index = 0; vm_index < vm_blocks_.size(); ++vm_index) {
    VmBlocks& vm_blocks = vm_blocks_[vm_index];
    index_by_vm[vm_blocks.vm] = vm_index;
    vm_blocks.slice_ids.reserve(vm_blocks.slice_count);
  }
  vm_indices_.clear();
  // Reverse order puts the largest splits, which have the lowest ids and must run first, at the back.
  for (const SliceId slice_id : std::views::reverse(indexed_slices_)) {
    Entry& entry = entries_[slice_id];
    entry.vm_index_offset = static_cast<std::uint32_t>(vm_indices_.size());
    for_each_live_replica(slice_id, [&](VmId vm) {
      vm_blocks_[vm_indices_.emplace_back(index_by_vm[vm])].slice_ids.push_back(slice_id);
    });
    entry.vm_count = static_cast<std::uint32_t>(vm_indices_.size()) - entry.vm_index_offset;
  }
}

void PendingBlockIndex::assign_to_replicas(const IdVector<VmId, std::size_t>& quotas,
                                           PolicyServices& services, const AcoOptions& options) {
  std::vector<BlockSlice> slices;
  slices.reserve(indexed_slices_.size());
  for (const SliceId slice_id : indexed_slices_) slices.push_back(get_slice(slice_id));
  const std::vector<ReplicaAssignment> assignments =
      assign_replicas(input_, slices, quotas, services, options);
  for (VmBlocks& vm_blocks : vm_blocks_) vm_blocks.slice_ids.clear();
  // A VM takes the slices assigned to it, then the unassigned ones, and then those assigned to other VMs.
  // Within each group it starts with the slices whose replica VMs have the least total quota.
  enum AssignmentKind { other_vm, unassigned, this_vm };
  for (const AssignmentKind kind : {other_vm, unassigned, this_vm}) {
    for (const ReplicaAssignment& assignment : std::views::reverse(assignments)) {
      if (assignment.replica_vm.has_value() == (kind == unassigned)) continue;
      const SliceId slice_id = indexed_slices_[assignment.slice_index];
      for (const std::uint32_t vm_index : get_vm_indices(slice_id)) {
        VmBlocks& vm_blocks = vm_blocks_[vm_index];
        if ((assignment.replica_vm == vm_blocks.vm) == (kind == this_vm))
          vm_blocks.slice_ids.push_back(slice_id);
      }
    }
  }
}

std::vector<PendingBlockIndex::SliceId>& PendingBlockIndex::get_slice_ids(VmId vm) {
  std::vector<SliceId>& slice_ids = vm_blocks_[find_vm_index(vm)].slice_ids;
  while (entries_[slice_ids.back()].is_taken) slice_ids.pop_back();
  return slice_ids;
}

PendingBlockIndex::SliceId PendingBlockIndex::take_next(std::optional<VmId> vm) {
  while (entries_[indexed_slices_.back()].is_taken) indexed_slices_.pop_back();
  const SliceId slice_id = vm ? get_slice_ids(*vm).back() : indexed_slices_.back();
  take_slice(slice_id);
  return slice_id;
}

std::optional<PendingBlockIndex::SliceId> PendingBlockIndex::take_same_size(SliceId slice_id, VmId vm) {
  constexpr std::size_t max_scan_count = 32;
  if (count_slices_on(vm) == 0) return std::nullopt;
  std::vector<SliceId>& slice_ids = get_slice_ids(vm);
  const auto last =
      slice_ids.rbegin() + static_cast<std::ptrdiff_t>(std::min(slice_ids.size(), max_scan_count));
  const auto it = std::find_if(slice_ids.rbegin(), last, [&](SliceId candidate) {
    return !entries_[candidate].is_taken && get_slice(candidate).bytes == get_slice(slice_id).bytes;
  });
  if (it == last) return std::nullopt;
  const SliceId selected_id = *it;
  slice_ids.erase(std::next(it).base());
  take_slice(selected_id);
  return selected_id;
}

void PendingBlockIndex::take_slice(SliceId slice_id) {
  entries_[slice_id].is_taken = true;
  --remaining_.slice_count;
  remaining_.bytes -= get_slice(slice_id).bytes;
  for (const std::uint32_t vm_index : get_vm_indices(slice_id)) --vm_blocks_[vm_index].slice_count;
}

void PendingBlockIndex::swap_slices(SliceId lhs, SliceId rhs) {
  std::swap(entries_[lhs].location, entries_[rhs].location);
  for (const SliceId slice_id : {lhs, rhs})
    slice_ids_[split_offsets_[get_location(slice_id).map] + get_location(slice_id).index] = slice_id;
}

}  // namespace pherosweep
