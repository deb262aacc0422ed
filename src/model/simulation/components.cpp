#include "model/simulation/components.hpp"

#include "model/yarn/policy_validation.hpp"

namespace pherosweep {

// The string literals in the random keys seed the results, so they must not change.
Components::Components(const Scenario& scenario, const Cluster& cluster, RandomKey key,
                       const ExecutionOptions& execution, Observer& observer)
    : view(cluster, scenario.config),
      liveness(cluster.worker_count),
      transfers(cluster, scenario.config.is_exact, observer),
      events(transfers),
      collector(view, jobs, metrics, observer),
      interference(
          view, transfers,
          make_interference_model(scenario.interference, scenario.cluster.disk_bandwidth, key / "tenants")),
      progress_reporter(view, jobs, transfers),
      execution_context(view, metrics, observer, key / "colonies", execution),
      policies(make_policies(scenario)),
      live_placement(*policies.placement, cluster, liveness),
      // Without node failures, the wrapper would only cost time.
      hdfs(view, scenario.config.faults.node_failure_count > 0 ? live_placement : *policies.placement),
      copier(cluster, hdfs, transfers, metrics),
      cache(jobs, hdfs, copier, view),
      rebalancer(jobs, hdfs, copier),
      replication_monitor(view, liveness, hdfs, copier, live_placement, key / "losses" / "repairs"),
      runtime(view, jobs, transfers, events, metrics, observer),
      writer(view, jobs, hdfs, runtime),
      maps(view, jobs, liveness, transfers, runtime, writer, cache),
      reducers(view, jobs, liveness, transfers, events, metrics, runtime, writer),
      heartbeats(cluster, scenario.config.heartbeat_interval, key / "heartbeats"),
      containers(view, jobs, heartbeats),
      launcher(view, jobs, liveness, events, containers, *scenario.workload, key / "masters"),
      attempts(view, jobs, liveness, events, metrics, collector, observer, runtime, reducers, containers,
               *policies.scheduler, *policies.speculator),
      app_masters(view, jobs, hdfs, events, metrics, reducers, containers, launcher, attempts,
                  *policies.scheduler, *policies.speculator),
      resource_manager(view, jobs, metrics, runtime, reducers, heartbeats, containers, launcher, app_masters,
                       *policies.scheduler),
      submitter(view, jobs, hdfs, liveness, scenario, *policies.job_order, *policies.grouping,
                policies.scheduler->grants_phases(), key / "jobs"),
      arrivals(view, *scenario.workload, jobs, events, key / "arrivals"),
      failure_injector(view, jobs, liveness, transfers, events, metrics, observer, maps, reducers, copier,
                       replication_monitor, resource_manager),
      lower_bounds(cluster, scenario.config, interference.get_model()) {
  if (interference.has_interference() || !scenario.config.counts_vcpus ||
      scenario.workload->has_startup_times)
    transfers.enable_dynamic_cpu_shares();
}

Policies Components::make_policies(const Scenario& scenario) {
  view.monitor = &interference;
  view.get_running_attempts = [this](JobId job, TaskKind kind) {
    return progress_reporter.get_running_attempts(job, kind);
  };
  return {
      .scheduler = scenario.make_scheduler(view, execution_context),
      .job_order = scenario.make_job_order(view, execution_context),
      .speculator = scenario.make_speculator(view, execution_context),
      .placement = make_validated_placement(scenario.make_placement(view, execution_context), view.cluster),
      .grouping = scenario.make_grouping(view, execution_context)};
}

}  // namespace pherosweep
