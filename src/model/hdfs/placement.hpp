#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "model/hdfs/block_cache.hpp"
#include "model/ids.hpp"

namespace pherosweep {

class InputFile;
class PendingMaps;

/// The input of a job that is running, or that will run again in a later round.
struct Dataset {
  DatasetId id;
  const InputFile& input;
  const PendingMaps* pending_maps;  ///< null unless the job is running
};

struct BlockCopy {
  DatasetBlock block;
  VmId from;
  VmId to;
};

/// Decides which workers store the replicas of each HDFS block.
class Placement {
 public:
  virtual ~Placement() = default;

  /// Fills `replicas` with distinct workers, in write pipeline order; there are always enough workers. All
  /// randomness must come from `random`.
  ///
  /// Called for each input block when its job is first submitted, without a `writer`, and for each block of
  /// task output, with the task's VM as `writer`. The simulator replaces a failed worker in the result, and
  /// calls this function again for candidates to replace such a worker or a lost replica.
  virtual void choose_targets(std::optional<VmId> writer, RandomStream& random, std::span<VmId> replicas) = 0;
  /// Returns an upper limit, at least 1, on the replication factor. The number of workers limits it too.
  virtual std::size_t get_max_replicas() const { return SIZE_MAX; }

  /// Returns the time until the next rebalancing, which must be above 0. Called at the start of the run and
  /// at each rebalancing.
  virtual Seconds get_rebalancing_period() const { return infinite_time; }
  /// Returns the replicas to move: at most one per block, each to a worker without a replica of that block.
  /// `datasets` is sorted by id. Called once per rebalancing period, if a job is active and all earlier moves
  /// have ended.
  virtual std::vector<BlockCopy> plan_rebalancing(std::span<const Dataset> /*datasets*/) { return {}; }
};

}  // namespace pherosweep
