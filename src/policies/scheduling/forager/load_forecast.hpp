#pragma once

#include <boost/container/flat_map.hpp>
#include <map>
#include <optional>

#include "model/scheduler.hpp"

namespace pherosweep {

/// The part of a split that comes from one VM's disk.
struct ReadSegment {
  VmId source;
  Bytes bytes;
};

/// Returns the resources that a reducer's input crosses to reach VM `id`: its disk, its host's inbound NIC
/// and its rack's inbound uplink.
inline std::array<ResourceId, 3> get_ingress_resources(const Cluster& cluster, VmId id) {
  const Vm& vm = cluster.vms[id];
  return {vm.disk, cluster.hosts[vm.host].nic.in, cluster.racks[vm.rack].uplink.in};
}

/// Estimates the running tasks' demand on each disk, link and CPU, and from that the duration of an
/// additional task. The inputs are the jobs' profiles, the tasks' progress reports and the interference
/// history.
class LoadForecast {
 public:
  /// `count` additional containers fit from `time` on.
  struct SlotAvailability {
    Seconds time;
    double count;
  };

  explicit LoadForecast(const View& view);

  /// Reads the progress reports and interference samples, at most once per `progress_report_interval`.
  void refresh();
  /// Sets the time until which the reducers of `job` are expected to be fetching.
  void set_maps_end_time(JobId job, Seconds end);
  /// If `read_assignments` is empty, a map is assumed to read from the nearest replicas.
  void add_attempt(const Attempt& attempt, std::span<const ReadAssignment> read_assignments);
  void remove_attempt(const Attempt& attempt);
  void remove_job(JobId job) { map_counts_.erase(job); }

  /// Returns the fraction of the job's map output that must cross `link`, a host's or a rack's inbound link,
  /// to reach a reducer behind it. Maps that have not started count as remote.
  double get_remote_fraction(const Job& job, ResourceId link) const;

  /// Returns the processing rate that an additional task of `job` would have on `vm`.
  Rate get_speed(const Job& job, TaskKind kind, VmId vm) const {
    return job.spec->get_task_profile(kind).speed * get_speed_factor(job, kind, vm, 1);
  }
  /// Returns the speed of the tasks of `job` on `vm` relative to their profile, after `new_task_count` more
  /// start.
  double get_speed_factor(const Job& job, TaskKind kind, VmId vm, std::int64_t new_task_count) const;
  /// Returns the maximum ratio of demand to capacity on the path from `source` to `reader`, including an
  /// additional read at `speed`.
  double compute_path_utilization(VmId source, VmId reader, Rate speed) const;
  /// Returns whether the maps' demand on some resource of the path is so high that another map would only
  /// slow them. Reducers are excluded: they do not throttle themselves in turn, and would starve the maps.
  bool is_saturated(const Job& job, VmId source, VmId reader) const;
  /// Returns the time from a grant now to the end of a map that reads `segment`, if no other task starts.
  Seconds estimate_map_time(const Job& job, VmId vm, ReadSegment segment) const;
  /// Like estimate_map_time(), for a map that reads `bytes` without contention.
  Seconds estimate_uncontended_map_time(const Job& job, VmId vm, Bytes bytes,
                                        std::int64_t new_task_count = 1) const;
  /// Returns the additional disk bytes, per byte of input, that `job` causes until its maps end.
  double get_disk_overhead_ratio(const Job& job) const;

  /// Returns the capacity of `resource` minus the co-tenants' load.
  Rate get_capacity(ResourceId resource) const { return loads_[resource].capacity; }
  /// Returns the bytes that running tasks must still transfer over `resource`.
  double get_backlog(ResourceId resource) const { return loads_[resource].backlog; }
  /// Returns the number of running reducers that have `resource` among their get_ingress_resources().
  int get_reducer_count(ResourceId resource) const { return loads_[resource].reducer_count; }
  /// Appends the times at which `container` fits in `vm`, in increasing order. A reducer that is still
  /// shuffling is assumed never to release its container.
  void append_slot_availability(VmId vm, Resources container,
                                std::vector<SlotAvailability>& availabilities) const;
  /// Returns the estimated end time of the last running map of `job`.
  Seconds get_running_maps_end(JobId job) const;

 private:
  struct ResourceLoad {
    Rate capacity;
    Rate demand{};
    Rate map_demand{};     ///< the maps' part of `demand`
    double map_bytes = 0;  ///< total size of the running maps' reads and writes on this resource
    double backlog = 0;
    int reducer_count = 0;
    Seconds last_map_start{};  ///< when the latest map on this resource starts to read
  };
  struct TaskEstimate : Attempt {
    std::vector<ReadSegment> segments;  ///< empty for a reducer
    Rate speed;
    Rate demand{};               ///< mean rate over the lifetime of the container
    double remaining_bytes = 0;  ///< bytes still to read, or to fetch if `is_shuffling`
    bool is_shuffling = false;
    Seconds end = infinite_time;
  };

  void append_free_slots(std::int64_t count, std::vector<SlotAvailability>& availabilities) const;
  void read_interference_samples();
  void read_progress_reports(JobId job, TaskKind kind);
  TaskEstimate& find_task(const Attempt& attempt);
  std::vector<ReadSegment> make_read_segments(const Attempt& map,
                                              std::span<const ReadAssignment> read_assignments) const;
  void set_progress(TaskEstimate& task, double progress) const;
  void apply_task_load(const TaskEstimate& task, int sign);
  /// `added_demand` is `speed` for a new task, and 0 for a task that `loads_` already includes.
  Seconds estimate_read_time(VmId reader, std::span<const ReadSegment> segments, Seconds isolated_duration,
                             Rate speed, Rate added_demand) const;
  Seconds estimate_overhead(const Job& job, VmId vm, Bytes bytes) const;
  Seconds estimate_contended_overhead(const Job& job, VmId vm, Bytes bytes) const;
  Seconds get_startup_time(const TaskEstimate& task) const;
  Seconds estimate_end_time(const TaskEstimate& task, Seconds launch_time) const;

  const View& view_;
  const Cluster& cluster_;
  IdVector<ResourceId, ResourceLoad> loads_;
  IdVector<VmId, std::vector<TaskEstimate>> tasks_;
  struct RunningJob {
    int task_count = 0;
    Seconds maps_end;
  };
  std::map<JobId, RunningJob> running_jobs_;  ///< the jobs that have running tasks
  /// For each job, the number of started maps behind each ingress resource.
  std::map<JobId, boost::container::flat_map<ResourceId, double>> map_counts_;
  IdVector<VmId, std::int64_t> vm_threads_;
  IdVector<HostId, std::int64_t> host_threads_;
  IdVector<HostId, double> available_cpu_fractions_;
  std::vector<VmId> vm_by_disk_;
  std::optional<std::int64_t> last_period_;
  Seconds next_refresh_time_;
};

}  // namespace pherosweep
