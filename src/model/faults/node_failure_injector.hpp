#pragma once

#include "model/faults/replication_monitor.hpp"
#include "model/tasks/map_runner.hpp"
#include "model/yarn/resource_manager.hpp"

namespace pherosweep {

/// Stops workers. A worker's tasks and transfers end immediately, but YARN and HDFS react only after their
/// timeouts.
class NodeFailureInjector {
 public:
  NodeFailureInjector(const View& view, const JobTable& jobs, NodeLiveness& liveness,
                      TransferManager& transfers, EventLoop& events, Metrics& metrics, Observer& observer,
                      MapRunner& maps, ReduceRunner& reducers, BlockCopier& copier,
                      ReplicationMonitor& replication_monitor, ResourceManager& resource_manager)
      : view_(view),
        jobs_(jobs),
        liveness_(liveness),
        transfers_(transfers),
        events_(events),
        metrics_(metrics),
        observer_(observer),
        maps_(maps),
        reducers_(reducers),
        copier_(copier),
        replication_monitor_(replication_monitor),
        resource_manager_(resource_manager) {}

  /// Schedules the failures of faults.lost_nodes random workers. Their times are relative to `start_time`.
  void schedule_failures(Seconds start_time, RandomKey key);
  void fail_node(VmId vm);

 private:
  /// Returns whether `transfer` is interrupted when `vm` stops.
  bool depends_on_vm(const Transfer& transfer, VmId vm) const;

  const View& view_;
  const JobTable& jobs_;
  NodeLiveness& liveness_;
  TransferManager& transfers_;
  EventLoop& events_;
  Metrics& metrics_;
  Observer& observer_;
  MapRunner& maps_;
  ReduceRunner& reducers_;
  BlockCopier& copier_;
  ReplicationMonitor& replication_monitor_;
  ResourceManager& resource_manager_;
};

}  // namespace pherosweep
