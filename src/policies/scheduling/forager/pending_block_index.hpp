#pragma once

#include <optional>
#include <span>
#include <vector>

#include "policies/common/replica_assignment.hpp"

namespace pherosweep {

/// The block slices of a job's maps that have never started, indexed by the VMs that store or cache them.
/// Tracks the location of each slice in the input as slices are swapped between splits.
class PendingBlockIndex {
 public:
  using SliceId = Id<struct PendingSliceTag>;

  struct VmBlocks {
    RackId rack;
    VmId vm;
    std::size_t slice_count = 0;
    std::vector<SliceId> slice_ids{};  ///< the next slice is at the back; may include taken slices
  };

  /// Covers all maps of `job`, none of which may have started.
  PendingBlockIndex(const Job& job, const View& view);

  std::size_t get_split_count() const { return split_count_; }
  std::size_t get_slice_count() const { return remaining_.slice_count; }
  Bytes get_bytes() const { return remaining_.bytes; }
  /// Returns the entries sorted by rack, and then by VM.
  std::span<const VmBlocks> get_vm_blocks() const { return vm_blocks_; }
  std::span<const VmBlocks> get_vm_blocks(RackId rack) const;
  std::size_t count_slices_on(VmId vm) const;
  /// Calls `visit` for each remaining slice, with the indices in get_vm_blocks() of the VMs that have it.
  template <class Visitor>
  void for_each_slice(Visitor visit) const {
    for (const SliceId slice_id : indexed_slices_) {
      if (!entries_[slice_id].is_taken) visit(get_vm_indices(slice_id));
    }
  }

  /// Indexes the remaining slices by the current locations of their replicas and cached copies.
  void rebuild_index();
  /// Assigns each slice by ACO to one of its VMs, within `quotas`. A VM then takes its assigned slices first.
  void assign_to_replicas(const IdVector<VmId, std::size_t>& quotas, PolicyServices& services,
                          const AcoOptions& options);

  /// Takes the next slice of `vm`, or any slice if `vm` is nullopt. Such a slice must exist.
  SliceId take_next(std::optional<VmId> vm);
  /// Takes the next slice of `vm` that has the size of `slice_id`, and so can be swapped with it, if any.
  std::optional<SliceId> take_same_size(SliceId slice_id, VmId vm);
  void take_slice(SliceId slice_id);
  /// Swaps the locations of two slices in the input.
  void swap_slices(SliceId lhs, SliceId rhs);
  /// Call after all slices of a split have been taken.
  void finish_split() { --split_count_; }

  SliceId get_slice_id(SliceIndex location) const {
    return slice_ids_[split_offsets_[location.map] + location.index];
  }
  SliceIndex get_location(SliceId slice_id) const { return entries_[slice_id].location; }
  const BlockSlice& get_slice(SliceId slice_id) const { return entries_[slice_id].slice; }

 private:
  struct Entry {
    BlockSlice slice;
    SliceIndex location;
    bool is_taken = false;
    std::uint32_t vm_index_offset = 0;  ///< start of this slice's range in `vm_indices_`
    std::uint32_t vm_count = 0;
  };

  std::span<const std::uint32_t> get_vm_indices(SliceId slice_id) const {
    return {vm_indices_.data() + entries_[slice_id].vm_index_offset, entries_[slice_id].vm_count};
  }
  /// Returns the index of `vm` in `vm_blocks_`, or its insertion point if it is absent.
  std::size_t find_vm_index(VmId vm) const;
  std::vector<SliceId>& get_slice_ids(VmId vm);

  const InputFile& input_;
  const View& view_;
  IdVector<SliceId, Entry> entries_;
  std::vector<SliceId> slice_ids_;  ///< indexed by location in the input
  IdVector<TaskId, std::uint32_t> split_offsets_;
  std::vector<SliceId> indexed_slices_;  ///< the slices that remained at the last rebuild_index()
  std::vector<VmBlocks> vm_blocks_;
  std::vector<std::uint32_t> vm_indices_;
  std::size_t split_count_;
  struct {
    std::size_t slice_count = 0;
    Bytes bytes;
  } remaining_;
};

}  // namespace pherosweep
