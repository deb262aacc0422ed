#pragma once

#include <memory>
#include <optional>

#include "model/bounds/lower_bounds.hpp"
#include "model/faults/node_failure_injector.hpp"
#include "model/hardware/interference_driver.hpp"
#include "model/replication/rebalancer.hpp"
#include "model/simulation/execution_context.hpp"
#include "model/simulation/job_arrivals.hpp"
#include "model/tasks/progress_reporter.hpp"
#include "model/yarn/job_submitter.hpp"

namespace pherosweep {

/// The policies of one run.
struct Policies {
  std::unique_ptr<Scheduler> scheduler;
  std::unique_ptr<JobOrder> job_order;
  std::unique_ptr<Speculator> speculator;
  std::unique_ptr<Placement> placement;
  std::unique_ptr<Grouping> grouping;
};

/// Constructs and connects the components of one run. Only the simulation's main loop uses this struct. Each
/// component receives references to those that it uses, which are declared above it.
struct Components {
  Components(const Scenario& scenario, const Cluster& cluster, RandomKey key,
             const ExecutionOptions& execution, Observer& observer);
  Components(const Components&) = delete;
  Components& operator=(const Components&) = delete;

  View view;
  Metrics metrics;  ///< the counters of the current round
  JobTable jobs;
  NodeLiveness liveness;
  TransferManager transfers;
  EventLoop events;
  MetricsCollector collector;
  InterferenceDriver interference;
  ProgressReporter progress_reporter;
  ExecutionContext execution_context;
  Policies policies;

  LiveNodePlacement live_placement;
  HdfsState hdfs;
  BlockCopier copier;
  CacheManager cache;
  Rebalancer rebalancer;
  ReplicationMonitor replication_monitor;

  TaskRuntime runtime;
  HdfsWriter writer;
  MapRunner maps;
  ReduceRunner reducers;

  HeartbeatSchedule heartbeats;
  ContainerTracker containers;
  AppMasterLauncher launcher;
  AttemptManager attempts;
  AppMasters app_masters;
  ResourceManager resource_manager;
  JobSubmitter submitter;

  JobArrivals arrivals;
  NodeFailureInjector failure_injector;
  LowerBounds lower_bounds;

 private:
  /// Completes `view`, which a policy may read in its constructor, and then constructs the policies.
  Policies make_policies(const Scenario& scenario);
};

}  // namespace pherosweep
