#pragma once

#include <optional>

#include "policies/scheduling/forager/load_forecast.hpp"
#include "policies/scheduling/forager/pending_block_index.hpp"

namespace pherosweep {

/// Chooses the disks from which one VM reads a job's next split, and builds that split.
class SplitBuilder {
 public:
  struct Source {
    VmId vm;
    double utilization;
  };

  /// `scan_counter` rotates the subset of source VMs that is scanned when there are too many to scan all.
  SplitBuilder(const Job& job, PendingBlockIndex& block_index, const LoadForecast& load, const View& view,
               VmId reader, std::size_t scan_counter);

  double get_utilization(VmId source) const {
    return load_.compute_path_utilization(source, reader_, speed_);
  }
  /// Returns the other VM in the reader's rack that has pending slices and the least utilized path. Among
  /// paths that are not overloaded, prefers a VM with at least `slice_count` slices, and then the lowest
  /// get_local_drain_rate().
  std::optional<Source> find_rack_local_source(std::size_t slice_count) const;
  /// Like find_rack_local_source(), over the whole cluster.
  std::optional<Source> find_any_source(std::size_t slice_count) const;

  /// Returns the reader if it has a pending slice, or else find_rack_local_source(), or else
  /// find_any_source().
  std::optional<VmId> find_nearest_source(std::size_t slice_count) const;

  /// Takes the slices of one split from the index: from `preferred_source`, if given, while it has slices,
  /// and then from the nearest sources.
  Grant build_split(std::optional<VmId> preferred_source);

 private:
  /// Returns the relative rate at which the VM of `vm_blocks` could process all of its pending slices alone.
  double get_local_drain_rate(const PendingBlockIndex::VmBlocks& vm_blocks) const;
  std::optional<Source> select_best_source(std::span<const PendingBlockIndex::VmBlocks> candidates,
                                           std::size_t slice_count) const;

  /// Returns the nearest VM that has `block`. The least utilized path wins a tie.
  VmId choose_replica(BlockId block) const;

  const Job& job_;
  PendingBlockIndex& block_index_;
  const LoadForecast& load_;
  const View& view_;
  VmId reader_;
  Rate speed_;
  std::size_t scan_counter_;
};

}  // namespace pherosweep
