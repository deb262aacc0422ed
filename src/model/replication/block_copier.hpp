#pragma once

#include "core/object_pool.hpp"
#include "model/hardware/transfer_manager.hpp"
#include "model/state/hdfs_state.hpp"

namespace pherosweep {

/// The attempt id of a block copy, which belongs to no task.
inline constexpr AttemptId no_attempt{UINT32_MAX};

/// Copies blocks in the background, for cache fills, migrations and repairs. The caller updates the replicas
/// once a copy is complete.
class BlockCopier {
 public:
  BlockCopier(const Cluster& cluster, HdfsState& hdfs, TransferManager& transfers, Metrics& metrics)
      : cluster_(cluster), hdfs_(hdfs), transfers_(transfers), metrics_(metrics) {}

  void start_copy(TransferType type, const BlockCopy& copy);
  /// Called when `transfer` completes or is canceled. Adds `transferred_bytes` to the metrics, and returns
  /// the copy.
  BlockCopy end_copy(const TransferManager::Completion& transfer, Bytes transferred_bytes);

  const BlockCopy& get_copy(const Transfer& transfer) const { return copies_[CopyId{transfer.tag}]; }
  std::size_t get_active_copy_count() const { return active_copy_count_; }
  std::size_t get_active_migration_count() const { return active_migration_count_; }

 private:
  using CopyId = Id<struct CopyTag>;

  const Cluster& cluster_;
  HdfsState& hdfs_;
  TransferManager& transfers_;
  Metrics& metrics_;
  ObjectPool<CopyId, BlockCopy> copies_;
  std::size_t active_copy_count_ = 0;
  std::size_t active_migration_count_ = 0;
};

}  // namespace pherosweep
