#pragma once

#include "model/replication/block_copier.hpp"
#include "model/state/job_table.hpp"

namespace pherosweep {

/// Periodically asks the placement policy which replicas to move, and moves them.
class Rebalancer {
 public:
  Rebalancer(const JobTable& jobs, HdfsState& hdfs, BlockCopier& copier)
      : jobs_(jobs),
        hdfs_(hdfs),
        copier_(copier),
        next_time_(hdfs.get_placement().get_rebalancing_period()) {}

  Seconds get_next_time() const { return next_time_; }
  /// Called at get_next_time(). Plans no moves while no job is active or earlier moves are in progress.
  void rebalance(Seconds now);
  void on_migration_complete(const TransferManager::Completion& transfer);

 private:
  const JobTable& jobs_;
  HdfsState& hdfs_;
  BlockCopier& copier_;
  Seconds next_time_;
};

}  // namespace pherosweep
