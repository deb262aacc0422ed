#pragma once

#include <vector>

#include "model/yarn/app_masters.hpp"

namespace pherosweep {

/// YARN's ResourceManager: offers VMs to the scheduler, and validates and applies its decisions.
class ResourceManager {
 public:
  ResourceManager(const View& view, JobTable& jobs, Metrics& metrics, TaskRuntime& runtime,
                  ReduceRunner& reducers, HeartbeatSchedule& heartbeats, ContainerTracker& containers,
                  AppMasterLauncher& launcher, AppMasters& app_masters, Scheduler& scheduler)
      : view_(view),
        jobs_(jobs),
        metrics_(metrics),
        runtime_(runtime),
        reducers_(reducers),
        heartbeats_(heartbeats),
        containers_(containers),
        launcher_(launcher),
        app_masters_(app_masters),
        scheduler_(scheduler) {}

  /// Offers the VM whose regular heartbeat is due. Returns whether the scheduler made a grant.
  bool handle_heartbeat() { return offer_vm(heartbeats_.pop()); }
  /// Runs the scheduler's review, which must be due, and applies its orders.
  void run_scheduler_review();
  void handle_transition(const AttemptTransition& transition);

  /// Stops the heartbeats and the attempts of `vm`. The View does not change until expire_node().
  void on_node_failure(VmId vm);
  /// Called faults.node_timeout after `vm` stopped. Requeues its attempts and the maps whose output it
  /// stored.
  void expire_node(VmId vm);

 private:
  bool offer_vm(VmId vm);
  void resume_attempt(AttemptId id);
  std::vector<AttemptId> find_attempts_on(VmId vm) const;

  const View& view_;
  JobTable& jobs_;
  Metrics& metrics_;
  TaskRuntime& runtime_;
  ReduceRunner& reducers_;
  HeartbeatSchedule& heartbeats_;
  ContainerTracker& containers_;
  AppMasterLauncher& launcher_;
  AppMasters& app_masters_;
  Scheduler& scheduler_;
};

}  // namespace pherosweep
