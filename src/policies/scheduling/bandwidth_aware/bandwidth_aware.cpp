#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "policies/common/attempt_identity.hpp"
#include "policies/common/slowdown_estimator.hpp"
#include "policies/ordered_scheduler.hpp"
#include "policies/registry.hpp"
#include "policies/scheduling/bandwidth_aware/reservation_table.hpp"

namespace pherosweep {
namespace {

const Parameter slot_parameter({.name = "bandwidth_aware.slot",
                                .dimension = Dimension::time,
                                .fallback = "1 s",
                                .minimum = "1 ms",
                                .maximum = "1 h",
                                .help = "Length of the time slots in which bandwidth is reserved."});

/// An offer evaluates at most this many rack-local maps, and at most this many others.
constexpr int max_evaluated_maps = 4;

/// Sharmila and Ratna, "An Efficient Bandwidth Aware Scheduling Algorithm in Hadoop", III.A.
///
/// Departure: the paper iterates over the maps, whereas YARN offers VMs, so the offered VM is the paper's
/// idle remote node. The VM runs a node-local map if there is one. It runs another map if the path has enough
/// bandwidth and transfer plus computation would complete sooner than on any replica VM, or if no replica VM
/// can run the map. Each remote read reserves its map's processing rate on the disk and every link of its
/// path. Jobs share the cluster as under `fair`.
class BandwidthAwareScheduler : public OrderedScheduler {
 public:
  explicit BandwidthAwareScheduler(const SchedulerInputs& inputs)
      : OrderedScheduler(inputs.view),
        slot_duration_(inputs.settings.get_seconds(slot_parameter)),
        reservation_table_(inputs.view.cluster),
        slowdown_(inputs.view.cluster.worker_count),
        running_maps_(inputs.view.cluster.worker_count) {}

  void on_job_changed(JobId id) override {
    const Job& job = view().job(id);
    const auto [entry, is_new] = backlogs_.try_emplace(id.value);
    for (const TaskId map : make_id_range<TaskId>(is_new ? job.input.get_split_count() : 0))
      add_to_backlog(entry->second, job, map, 1);
    OrderedScheduler::on_job_changed(id);
  }

  void on_job_finished(JobId id) override { backlogs_.erase(id.value); }

  void on_attempt_started(const Attempt& attempt) override {
    if (attempt.kind != TaskKind::map) return;
    const Job& job = view().job(attempt.job);
    running_maps_[attempt.vm].push_back(
        {attempt, view().now + estimate_local_duration(job, attempt.task, attempt.vm)});
    if (attempt.attempt_number == 0) add_to_backlog(backlogs_[job.id.value], job, attempt.task, -1);
  }

  void on_attempt_ended(const Attempt& attempt) override {
    std::erase_if(running_maps_[attempt.vm],
                  [&](const RunningMap& map) { return is_same_attempt(map, attempt); });
  }

  void on_map_finished(const MapReport& report) override {
    slowdown_.record_slowdown(
        report.vm,
        report.latency / get_uncontended_duration(view().job(report.job), report.bytes, report.vm, view()));
  }

 private:
  struct RunningMap : Attempt {
    Seconds expected_end;
  };
  /// The number of pending maps per VM id. A map is divided equally among its preferred hosts.
  using Backlog = std::unordered_map<std::uint32_t, double>;
  struct RemoteRead {
    std::size_t slice_index;
    Path path;
    ReservationTable::SlotRange slots;
  };

  std::optional<Grant> grant_map(JobId id, VmId vm) override {
    const Job& job = view().job(id);
    int evaluated_count = 0;
    const auto is_faster_on_offered_vm = [&](TaskId map) {
      if (++evaluated_count > max_evaluated_maps) return false;
      const Seconds local_completion_time = estimate_local_completion(job, map);
      return local_completion_time == infinite_time ||
             (get_uncontended_duration(job, job.input.get_split_size(map), vm, view()) <
                  local_completion_time &&
              estimate_remote_completion(job, map, vm) < local_completion_time);
    };
    std::optional<TaskId> map = job.waiting_maps.find_local(vm);
    if (!map) map = job.waiting_maps.find_local(view().cluster.vms[vm].rack, is_faster_on_offered_vm);
    evaluated_count = 0;
    if (!map) map = job.waiting_maps.find_any(is_faster_on_offered_vm);
    if (!map) return std::nullopt;
    return Grant{
        .job = id, .kind = TaskKind::map, .map = *map, .reservations = reserve_bandwidth(job, *map, vm)};
  }

  Seconds estimate_local_duration(const Job& job, TaskId map, VmId vm) const {
    return get_uncontended_duration(job, job.input.get_split_size(map), vm, view()) *
           slowdown_.get_slowdown(vm);
  }

  /// Returns the time until a map of `job` fits in `vm`. A running map that is overdue by t is expected to
  /// take another t.
  Seconds estimate_time_until_idle(const Job& job, VmId vm) const {
    if (view().free_resources[vm].can_fit(job.map_container))
      return should_wait_for(vm) ? Seconds{} : infinite_time;
    Seconds min_time = infinite_time;
    if (view().lost_vms[vm] != 0 || !view().cluster.vms[vm].resources.can_fit(job.map_container))
      return min_time;
    for (const RunningMap& map : running_maps_[vm])
      min_time = std::min(min_time, Seconds{std::abs((map.expected_end - view().now).value)});
    return min_time;
  }

  /// Returns the time until the best replica VM would complete `map`, after the other maps in its backlog.
  Seconds estimate_local_completion(const Job& job, TaskId map) {
    Backlog& backlog = backlogs_[job.id.value];
    Seconds min_time = infinite_time;
    for (const VmId replica_vm : job.input.hints(map)) {
      const Seconds time_until_idle = estimate_time_until_idle(job, replica_vm);
      if (time_until_idle == infinite_time) continue;
      const auto slot_count =
          static_cast<double>(view().cluster.vms[replica_vm].resources.count_fitting(job.map_container));
      const double wave_count = 1 + std::max(0.0, backlog[replica_vm.value] - 1) / slot_count;
      min_time =
          std::min(min_time, time_until_idle + estimate_local_duration(job, map, replica_vm) * wave_count);
    }
    return min_time;
  }

  /// Returns the paper's computation time plus data movement time, or infinite_time if a path lacks the
  /// bandwidth.
  Seconds estimate_remote_completion(const Job& job, TaskId map, VmId vm) const {
    Seconds time = estimate_local_duration(job, map, vm);
    for (const RemoteRead& read : plan_remote_reads(job, map, vm)) {
      const Rate residual_bandwidth = reservation_table_.get_residual_bandwidth(read.path, read.slots);
      if (residual_bandwidth < compute_required_rate(job, vm, read.path)) return infinite_time;
      time += job.input.get_slices(map)[read.slice_index].bytes / residual_bandwidth;
    }
    return time;
  }

  /// A read whose path lacks the bandwidth gets no reservation, and shares the unreserved bandwidth with the
  /// other flows.
  std::vector<Reservation> reserve_bandwidth(const Job& job, TaskId map, VmId vm) {
    std::vector<Reservation> reservations;
    for (const RemoteRead& read : plan_remote_reads(job, map, vm)) {
      const Rate rate = compute_required_rate(job, vm, read.path);
      if (reservation_table_.get_residual_bandwidth(read.path, read.slots) < rate) continue;
      reservation_table_.reserve(read.path, read.slots, rate, to_slot_index(view().now));
      reservations.resize(job.input.get_slices(map).size());
      reservations[read.slice_index] = {
          rate, slot_duration_ * static_cast<double>(read.slots.end - read.slots.first)};
    }
    return reservations;
  }

  /// Returns the processing rate of a map of `job` on `vm`, limited to the reservable capacity of `path`.
  Rate compute_required_rate(const Job& job, VmId vm, const Path& path) const {
    double rate = std::ceil(job.spec->map.speed.value * view().cluster.get_speed_factor(vm));
    for (const ResourceId id : path)
      rate = std::min(rate, std::floor(view().cluster.capacities[id].value * reservable_fraction));
    return {rate};
  }

  boost::container::small_vector<RemoteRead, 4> plan_remote_reads(const Job& job, TaskId map, VmId vm) const {
    boost::container::small_vector<RemoteRead, 4> reads;
    const SimulationConfig& config = view().config;
    Seconds start = get_next_tick(view().now, job.start_time, config.heartbeat_interval) +
                    config.launch_delay + job.spec->map.startup_time;
    const std::span<const BlockSlice> slices = job.input.get_slices(map);
    for (std::size_t index = 0; index < slices.size(); ++index) {
      const VmId source =
          job.input.find_nearest_replica(slices[index].block, vm, view().cluster, view().lost_vms)
              .value_or(vm);
      const Path path = view().cluster.get_read_path(source, vm);
      const Seconds duration = slices[index].bytes / compute_required_rate(job, vm, path);
      const std::int64_t first_slot = to_slot_index(start);
      if (source != vm)
        reads.push_back(
            {index, path, {first_slot, first_slot + std::llround(std::ceil(duration / slot_duration_))}});
      start += duration;
    }
    return reads;
  }

  std::int64_t to_slot_index(Seconds time) const { return static_cast<std::int64_t>(time / slot_duration_); }

  static void add_to_backlog(Backlog& backlog, const Job& job, TaskId map, double sign) {
    const std::span<const VmId> replica_vms = job.input.hints(map);
    for (const VmId replica_vm : replica_vms)
      backlog[replica_vm.value] += sign / static_cast<double>(replica_vms.size());
  }

  Seconds slot_duration_;
  ReservationTable reservation_table_;
  SlowdownEstimator slowdown_;
  IdVector<VmId, std::vector<RunningMap>> running_maps_;
  std::unordered_map<std::uint32_t, Backlog> backlogs_;
};

SchedulerPolicy describe_policy() {
  return {{.name = "bandwidth_aware",
           .help = "Runs a map remotely only if it would complete sooner, and reserves bandwidth on its read "
                   "path in time slots.",
           .parameters = {&slot_parameter}},
          make_scheduler<BandwidthAwareScheduler>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
