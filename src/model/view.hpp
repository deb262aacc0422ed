#pragma once

#include <functional>
#include <vector>

#include "model/attempt.hpp"
#include "model/job.hpp"
#include "model/resource_monitor.hpp"

namespace pherosweep {

inline const ResourceMonitor idle_monitor;

/// A reducer that has fetched all its input and waits for vCPUs; see Scheduler::grants_phases().
struct PausedTask {
  AttemptId id;
  JobId job;
  std::int64_t vcpus;
  Seconds pause_time;
};

/// The state of the run that policies may read. The simulator updates it in place, so a policy can keep a
/// reference. A failed worker looks alive until faults.node_timeout expires.
struct View {
  View(const Cluster& cluster_model, const SimulationConfig& simulation_config)
      : cluster(cluster_model),
        config(simulation_config),
        lost_vms(cluster_model.worker_count),
        paused_tasks(cluster_model.worker_count),
        allocated_vcpus(cluster_model.hosts.size()) {
    for (const VmId vm : cluster.get_workers())
      capacity += free_resources.emplace_back(cluster.vms[vm].resources);
    headroom = capacity;
    for (const Host& host : cluster.hosts) spare_resources.push_back(host.spare_resources);
  }

  const Cluster& cluster;
  const SimulationConfig& config;
  Seconds now;
  IdVector<VmId, Resources> free_resources;  ///< of each worker; zero once it is lost
  /// Indexed by every job submitted so far; null once the job has finished.
  IdVector<JobId, const Job*> active_jobs;
  Resources capacity;  ///< total resources of the workers that are not lost
  Resources headroom;  ///< sum of `free_resources`
  VmMask lost_vms;     ///< set once a worker has sent no heartbeat for faults.node_timeout
  std::size_t lost_vm_count = 0;
  IdVector<VmId, std::vector<PausedTask>> paused_tasks;  ///< in order of `pause_time`
  IdVector<HostId, Resources> spare_resources;           ///< available for hot-plugging into the host's VMs
  IdVector<HostId, std::int64_t> allocated_vcpus;        ///< held by the task containers that run on the host

  const ResourceMonitor* monitor = &idle_monitor;
  /// Returns a job's running attempts of one kind, in an unspecified but deterministic order.
  std::function<std::vector<RunningAttempt>(JobId, TaskKind)> get_running_attempts;

  /// The cache of get_headroom(): for each container size, how many fit in `free_resources`.
  mutable std::vector<std::pair<Resources, std::int64_t>> free_container_counts;

  /// Requires that job `id` has been submitted and has not finished.
  const Job& job(JobId id) const { return *active_jobs[id]; }

  /// Returns the part of `headroom` that whole containers of size `container` can fill.
  Resources get_headroom(Resources container) const {
    for (const auto& [cached_container, count] : free_container_counts) {
      if (cached_container == container) return container * count;
    }
    std::int64_t count = 0;
    for (const Resources available : free_resources) count += available.count_fitting(container);
    free_container_counts.emplace_back(container, count);
    return container * count;
  }

  /// Returns whether `resources`, which must be free on VM `from`, can be hot-plugged into VM `to`. If `to`
  /// is on another host, that host needs enough idle cores, and enough capacity that is not assigned to any
  /// VM.
  bool can_move_resources(Resources resources, VmId from, VmId to) const {
    if (from == to || lost_vms[to] != 0) return false;
    const HostId host = cluster.vms[to].host;
    return host == cluster.vms[from].host ||
           (spare_resources[host].can_fit(resources) &&
            allocated_vcpus[host] + resources.vcpus <= cluster.hosts[host].core_count);
  }
};

}  // namespace pherosweep
