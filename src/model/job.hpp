#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "model/hdfs/input_file.hpp"
#include "model/pending_maps.hpp"
#include "model/workload/nominal_time.hpp"

namespace pherosweep {

/// A request for a speculative attempt of a running task.
struct SpeculativeRequest {
  TaskId task;
  std::optional<VmId> original_vm{};  ///< the original attempt's VM, if that VM is excluded
  std::shared_ptr<const std::vector<VmId>> excluded_vms{};  ///< other excluded VMs, sorted by id

  bool is_allowed_on(VmId vm) const {
    return vm != original_vm &&
           !(excluded_vms && std::binary_search(excluded_vms->begin(), excluded_vms->end(), vm));
  }
};

/// The state, visible to policies, of a job that has been submitted and has not finished.
struct Job {
  JobId id;
  /// The job's profile as earlier runs would estimate it: without skew, stragglers or contention, and with
  /// workload.profile_error applied.
  const JobSpec* spec = nullptr;
  ByKind<Stage> stages;
  Seconds submit_time;
  /// When the application master first requested containers, which sets the phase of its heartbeats.
  /// infinite_time until then.
  Seconds start_time = infinite_time;
  Seconds deadline = infinite_time;  ///< absolute time
  QueueId queue;
  double priority = 0;  ///< from jobs.order; lower values are scheduled first
  Resources map_container;
  Resources reduce_container;
  bool is_predicted_buffered = false;  ///< according to `spec`, the tasks' writes fit in the page cache
  bool uses_phase_scheduling = false;  ///< tasks hold vCPUs only while they compute
  InputFile input;
  PendingMaps waiting_maps;
  int reducer_count = 0;
  std::vector<TaskId> pending_reducers;  ///< the next to be granted is at the back
  int requested_reducer_count = 0;       ///< requested by the application master, and not yet granted
  ByKind<std::vector<SpeculativeRequest>> speculative_requests;
  ByKind<std::int64_t> running_counts;    ///< running attempts
  ByKind<std::int64_t> completed_counts;  ///< completed tasks whose output has not been lost
  std::size_t shed_map_count = 0;
  Resources usage;  ///< total allocation of the job's running attempts

  Resources get_container(TaskKind kind) const {
    return kind == TaskKind::map ? map_container : reduce_container;
  }
  /// Returns the resources that a task of `kind` holds when it is granted.
  Resources get_initial_allocation(TaskKind kind) const {
    return uses_phase_scheduling && kind == TaskKind::reduce ? Resources{0, reduce_container.memory}
                                                             : get_container(kind);
  }
  Seconds get_nominal_time() const {
    return spec->setup_time + stages.map.get_isolated_duration() + stages.reduce.get_isolated_duration() +
           spec->cleanup_time;
  }

  /// Returns the number of tasks of `kind` that have no container, whether requested or not.
  std::size_t get_pending_count(TaskKind kind) const {
    return kind == TaskKind::map ? waiting_maps.count() : pending_reducers.size();
  }
  std::int64_t get_requested_count(TaskKind kind) const {
    return std::ssize(speculative_requests[kind]) + (kind == TaskKind::map
                                                         ? static_cast<std::int64_t>(waiting_maps.count())
                                                         : requested_reducer_count);
  }
  bool has_pending_requests() const {
    return get_requested_count(TaskKind::map) + get_requested_count(TaskKind::reduce) > 0;
  }
  /// Returns `usage` plus the resources of all requested containers.
  Resources get_demand() const {
    return usage + map_container * get_requested_count(TaskKind::map) +
           reduce_container * get_requested_count(TaskKind::reduce);
  }

  bool has_map_for(Resources free_resources) const {
    return waiting_maps.count() > 0 && free_resources.can_fit(map_container);
  }
  bool has_reducer_for(Resources free_resources) const {
    return requested_reducer_count > 0 && free_resources.can_fit(get_initial_allocation(TaskKind::reduce));
  }
  /// Returns the first speculative request of `kind` that is allowed on `vm` and fits in `free_resources`, or
  /// null.
  const SpeculativeRequest* find_speculative_request(TaskKind kind, VmId vm, Resources free_resources) const {
    if (speculative_requests[kind].empty() || !free_resources.can_fit(get_container(kind))) return nullptr;
    const auto it =
        std::find_if(speculative_requests[kind].begin(), speculative_requests[kind].end(),
                     [&](const SpeculativeRequest& request) { return request.is_allowed_on(vm); });
    return it == speculative_requests[kind].end() ? nullptr : &*it;
  }
};

}  // namespace pherosweep
