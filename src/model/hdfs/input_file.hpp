#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>
#include <span>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/hdfs/placement.hpp"
#include "model/simulation_config.hpp"

namespace pherosweep {

/// The part of one block that belongs to a split.
struct BlockSlice {
  BlockId block;
  Bytes bytes;
};

/// The position of a block slice in a job's input.
struct SliceIndex {
  TaskId map;
  std::uint32_t index;  ///< within the split of `map`
  auto operator<=>(const SliceIndex&) const = default;
};

/// A scheduler's choice of data and replica for one block slice of a granted map.
struct ReadAssignment {
  /// The slice to swap with the granted map's slice, or that slice's own position for no swap. The two slices
  /// must have the same size, and neither map may have had an attempt.
  SliceIndex slice;
  VmId source;  ///< the replica to read, as long as it exists
};

/// A split, as returned by a Grouping policy.
struct InputSplit {
  std::vector<BlockSlice> slices;
  std::vector<VmId> preferred_hosts;
};

/// A job's input file: the replicas of its blocks, and its division into one split per map.
class InputFile {
 public:
  InputFile() = default;
  /// Creates splits as Hadoop's FileInputFormat does, and numbers the maps by decreasing split size.
  InputFile(Bytes size, const SimulationConfig& config, std::size_t replica_count, Placement& placement,
            RandomKey key);
  /// Creates a file of blocks with `block_sizes`. Each split has split.blocks blocks, unless split.size is
  /// set.
  InputFile(std::span<const Bytes> block_sizes, const SimulationConfig& config, std::size_t replica_count,
            Placement& placement, RandomKey key);

  /// Replaces the leading replicas of `block` with `replica_vms`, keeping the replicas distinct.
  void set_replicas(BlockId block, std::span<const VmId> replica_vms);
  /// Replaces all splits with `input_splits`, and numbers the maps by decreasing split size.
  void replace_splits(std::vector<InputSplit> input_splits);

  /// Swaps two slices of equal size. Preferred hosts that a Grouping set do not change.
  void swap_slices(SliceIndex lhs, SliceIndex rhs) {
    std::swap(slices_[splits_[lhs.map].first_slice_index + lhs.index],
              slices_[splits_[rhs.map].first_slice_index + rhs.index]);
  }

  std::size_t get_block_count() const { return replicas_.size() / replica_count_; }
  Bytes get_block_size(BlockId block) const {
    return get_block_end(block) - (block.value == 0 ? Bytes{} : get_block_end(BlockId{block.value - 1}));
  }
  std::size_t get_split_count() const { return splits_.size(); }
  std::span<const BlockSlice> get_slices(TaskId map) const {
    return {slices_.data() + splits_[map].first_slice_index, splits_[map].slice_count};
  }
  Bytes get_split_size(TaskId map) const { return splits_[map].bytes; }
  std::span<const VmId> get_replicas(BlockId block) const {
    return {replicas_.data() + block.value * replica_count_, replica_count_};
  }

  /// Returns the VMs that cache `block` and have no replica of it. A cached copy serves only its own VM.
  std::span<const VmId> get_cached_vms(BlockId block) const {
    return cache_info_.empty()
               ? std::span<const VmId>{}
               : std::span(cache_info_[block].cached_vms.data(), cache_info_[block].cached_vms.size());
  }
  bool is_stored_on(BlockId block, VmId vm) const;
  /// Returns the VM that last read `block`, from the schedule log, which is kept only if cache.size is above
  /// 0.
  std::optional<VmId> get_last_reader(BlockId block) const {
    return cache_info_.empty() ? std::nullopt : cache_info_[block].last_reader;
  }

  /// Returns the preferred hosts of the split of `map`. For a split in file order, as in Hadoop, these are
  /// only the replicas of its first block. They are fixed at submission, and do not follow a replica that
  /// moves.
  std::span<const VmId> hints(TaskId map) const {
    if (!preferred_hosts_.empty()) return preferred_hosts_[map];
    return splits_[map].slice_count == 0 ? std::span<const VmId>{}
                                         : get_replicas(get_slices(map).front().block);
  }

  /// Returns the part of `total` that is proportional to the split size of `map`. The parts of all maps sum
  /// exactly to `total`.
  Bytes get_proportional_bytes(TaskId map, Bytes total) const;

  /// Returns `reader` if it stores `block`, or else the nearest replica that is not in `lost_vms`, or else
  /// nullopt. Each block breaks ties in its own fixed random order.
  std::optional<VmId> find_nearest_replica(BlockId block, VmId reader, const Cluster& cluster,
                                           const VmMask& lost_vms) const;

  void record_read(BlockId block, VmId reader);
  void add_cached_vm(BlockId block, VmId vm);
  void remove_cached_vm(BlockId block, VmId vm);
  /// Moves the replica of `block` from `from` to `to`. Returns false and does nothing unless `from` has a
  /// replica and `to` has none.
  bool move_replica(BlockId block, VmId from, VmId to);
  /// Called at each submission. Refreshes the preferred hosts, and returns whether the splits have yet to be
  /// grouped for the current replicas.
  bool consume_regroup_flag();

 private:
  struct CacheInfo {
    boost::container::small_vector<VmId, 2> cached_vms;
    std::optional<VmId> last_reader;
  };
  struct SplitExtent {
    std::uint32_t first_slice_index;
    std::uint32_t slice_count;
    Bytes offset;
    Bytes bytes;
  };

  Bytes get_block_end(BlockId block) const {
    return block_ends_.empty() ? std::min(size_, block_size_ * (block.value + 1)) : block_ends_[block];
  }
  void place_blocks(std::size_t block_count, Placement& placement, RandomKey key);
  void create_splits(Bytes split_size);
  void add_split(Bytes offset, Bytes bytes);

  Bytes size_;
  Bytes block_size_;
  IdVector<BlockId, Bytes> block_ends_;  ///< empty unless the block sizes were given individually
  RandomKey key_;
  std::size_t replica_count_ = 1;
  std::vector<VmId> replicas_;
  std::vector<BlockSlice> slices_;
  IdVector<TaskId, SplitExtent> splits_;
  IdVector<TaskId, std::vector<VmId>> preferred_hosts_;  ///< empty until regrouping or a replica move
  IdVector<BlockId, CacheInfo> cache_info_;              ///< empty without a block cache
  bool needs_grouping_ = true;
  /// Whether `preferred_hosts_` holds the file-order hosts from before a replica moved.
  bool has_frozen_preferred_hosts_ = false;
};

}  // namespace pherosweep
