#pragma once

#include "model/hdfs/block_cache.hpp"
#include "model/replication/block_copier.hpp"
#include "model/state/job_table.hpp"

namespace pherosweep {

/// Fills each VM's block cache with the remote blocks that its maps read repeatedly.
class CacheManager {
 public:
  CacheManager(JobTable& jobs, HdfsState& hdfs, BlockCopier& copier, const View& view)
      : jobs_(jobs),
        hdfs_(hdfs),
        copier_(copier),
        cache_(view.cluster.worker_count, view.config.cache_size, view.config.cache_fetch_threshold) {}

  /// Called when `map` has finished reading `slice` from `source`.
  void on_slice_read(const AttemptState& map, const BlockSlice& slice, VmId source);
  void on_fill_complete(const TransferManager::Completion& transfer);

 private:
  JobTable& jobs_;
  HdfsState& hdfs_;
  BlockCopier& copier_;
  BlockCache cache_;
};

}  // namespace pherosweep
