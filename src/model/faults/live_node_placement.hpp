#pragma once

#include "model/cluster/cluster.hpp"
#include "model/hdfs/placement.hpp"
#include "model/state/node_liveness.hpp"

namespace pherosweep {

/// Wraps a placement policy, and replaces each target that has stopped by a live worker.
class LiveNodePlacement : public Placement {
 public:
  LiveNodePlacement(Placement& policy, const Cluster& cluster, const NodeLiveness& liveness)
      : policy_(policy), cluster_(cluster), liveness_(liveness) {}

  void choose_targets(std::optional<VmId> writer, RandomStream& random, std::span<VmId> replicas) override;
  std::size_t get_max_replicas() const override;
  Seconds get_rebalancing_period() const override { return policy_.get_rebalancing_period(); }
  std::vector<BlockCopy> plan_rebalancing(std::span<const Dataset> datasets) override;

  /// Returns a live worker for one more replica of a block that `writer` wrote. It prefers the policy's
  /// targets, and hosts without one of `replicas`. Returns nullopt if every live worker has a replica.
  std::optional<VmId> choose_additional_target(std::optional<VmId> writer, std::span<const VmId> replicas,
                                               RandomStream& random);

 private:
  Placement& policy_;
  const Cluster& cluster_;
  const NodeLiveness& liveness_;
};

}  // namespace pherosweep
