#pragma once

#include "model/replication/cache_manager.hpp"
#include "model/state/node_liveness.hpp"
#include "model/tasks/hdfs_writer.hpp"

namespace pherosweep {

/// A recorded block below this size causes no disk or network traffic.
inline constexpr Bytes min_read_block_size{1'000'000};

/// Runs map attempts. A map streams its split slice by slice, and then writes its output: to its own disk, or
/// to HDFS if the job has no reducers.
class MapRunner {
 public:
  MapRunner(const View& view, JobTable& jobs, const NodeLiveness& liveness, TransferManager& transfers,
            TaskRuntime& runtime, HdfsWriter& writer, CacheManager& cache)
      : view_(view),
        jobs_(jobs),
        liveness_(liveness),
        transfers_(transfers),
        runtime_(runtime),
        writer_(writer),
        cache_(cache) {}

  void start_map(AttemptId id);
  /// Called when a read of `bytes` ends. If the source VM stopped, `bytes` is less than the slice, and the
  /// remainder is read from another replica.
  void on_read_complete(AttemptId id, Bytes bytes);

 private:
  /// Reads the remainder of the current slice. The attempt fails if no live replica of it exists.
  void read_slice(AttemptId id, Reservation reservation);
  /// Returns the replica that the scheduler assigned to the current slice if it is still available, and
  /// otherwise the nearest one.
  std::optional<VmId> choose_read_source(const AttemptState& attempt, BlockId block) const;
  void write_map_output(AttemptId id);

  const View& view_;
  JobTable& jobs_;
  const NodeLiveness& liveness_;
  TransferManager& transfers_;
  TaskRuntime& runtime_;
  HdfsWriter& writer_;
  CacheManager& cache_;
};

}  // namespace pherosweep
