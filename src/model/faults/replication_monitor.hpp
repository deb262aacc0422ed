#pragma once

#include <deque>
#include <map>

#include "model/faults/live_node_placement.hpp"
#include "model/replication/block_copier.hpp"

namespace pherosweep {

/// The NameNode's re-replication of input blocks that a job will still read. Each live source sends at most
/// two blocks at a time, which is the default of dfs.namenode.replication.max-streams.
class ReplicationMonitor {
 public:
  ReplicationMonitor(const View& view, const NodeLiveness& liveness, HdfsState& hdfs, BlockCopier& copier,
                     LiveNodePlacement& placement, RandomKey key)
      : view_(view), liveness_(liveness), hdfs_(hdfs), copier_(copier), placement_(placement), random_(key) {}

  /// Called when the NameNode declares `vm` dead. Queues a repair of each block that had a replica there.
  void replicate_lost_blocks(VmId vm);
  /// Called when the transfer of a repair completes or is canceled.
  void on_copy_ended(const TransferManager::Completion& transfer, Bytes transferred_bytes);

 private:
  struct SourceState {
    std::deque<DatasetBlock> pending_blocks;
    int stream_count = 0;
  };

  /// Queues `block` at its live replica with the fewest blocks to send. No-op if no replica is live.
  void enqueue_block(DatasetBlock block);
  void start_copies(VmId vm);

  const View& view_;
  const NodeLiveness& liveness_;
  HdfsState& hdfs_;
  BlockCopier& copier_;
  LiveNodePlacement& placement_;
  RandomStream random_;
  std::map<VmId, SourceState> state_by_source_;
};

}  // namespace pherosweep
