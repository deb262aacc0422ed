#pragma once

#include <span>

#include "aco/aco_search.hpp"
#include "model/attempt.hpp"
#include "model/cluster/cluster.hpp"
#include "model/transfer.hpp"

namespace pherosweep {

struct BlockRead {
  BlockId block;
  Bytes bytes;
  VmId source;
  std::span<const VmId> replicas;  ///< at the time of the read, with the reader appended on a cache hit
};

struct PhaseSpan {
  Phase phase;
  Seconds start;
  Seconds end;
  Resources allocation;
};

/// Receives the events of a run, and cannot change the run.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void on_cluster_built(const Cluster& /*cluster*/, const ClusterSpec& /*spec*/) {}
  virtual void on_round_started(int /*round*/) {}
  virtual void on_capacity_changed(ResourceId /*resource*/, Seconds /*time*/, Rate /*capacity*/) {}
  virtual void on_vm_lost(VmId /*vm*/, Seconds /*time*/) {}
  virtual void on_phase_ended(const Attempt& /*attempt*/, const PhaseSpan& /*span*/) {}
  virtual void on_attempt_ended(const Attempt& /*attempt*/, Seconds /*end*/, AttemptOutcome /*outcome*/) {}
  /// Called for each block slice that `map` read, when the map first succeeds.
  virtual void on_block_read(const Attempt& /*map*/, const BlockRead& /*read*/) {}
  /// `transfer.bytes` is the number of bytes actually moved. `transfer.path` is empty if the transfer used
  /// reserved bandwidth.
  virtual void on_transfer_ended(const Transfer& /*transfer*/, Seconds /*start*/, Seconds /*end*/) {}
  virtual void on_aco_finished(std::span<const IterationRecord> /*history*/) {}
};

}  // namespace pherosweep
