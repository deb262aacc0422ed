#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "policies/common/progress_reports.hpp"
#include "policies/ordered_scheduler.hpp"
#include "policies/registry.hpp"
#include "policies/scheduling/forager/critical_jobs.hpp"
#include "policies/scheduling/forager/lateness_tolerance.hpp"
#include "policies/scheduling/forager/map_forecast.hpp"
#include "policies/scheduling/forager/reducer_forecast.hpp"
#include "policies/scheduling/forager/split_builder.hpp"

namespace pherosweep {
namespace {

const Parameter traffic_parameter(
    {.name = "forager.traffic",
     .fallback = "0.3",
     .minimum = "0",
     .maximum = "2",
     .help = "Fraction of the blocks that may be read from other VMs to save time; an off-rack block counts "
             "twice. 0 minimizes traffic, and 2 sets no limit. The limit is lifted where it would lengthen a "
             "job by over 10%, or at 0 by over 23%."});

// Utilization is demand divided by capacity. These constants were tuned on other clusters, jobs and seeds
// than the docs report.
//
// A farther source is chosen only if its utilization is at most this fraction of a nearer source's.
constexpr double remote_utilization_threshold = 0.8;
/// Off-rack sources are considered once the utilization of the best rack-local path exceeds this value.
constexpr double off_rack_utilization_threshold = 1.4;
/// A task may end after its stage's forecast end by `task_slack_fraction` of its own duration, plus
/// `wait_slack_fraction` of the time since its job's last grant.
constexpr double task_slack_fraction = 0.05;
constexpr double wait_slack_fraction = 0.1;

/// The traffic limit is lifted where it is forecast to lengthen a job by more than this fraction, so that
/// locality never costs much more time than a scheduler without locality loses.
constexpr double max_delay = 0.1;
constexpr double max_delay_without_traffic = 0.23;
/// An offer ends once this many jobs have declined, or one per worker if that is more. Each job that gets the
/// offer updates its forecast, and a VM that so many jobs decline is too busy for the rest as well.
constexpr std::size_t min_decline_limit = 256;

/// Returns how long a forecast that ends at `end` stays valid: the progress report interval, clamped to
/// between 1% and 10% of the forecast's horizon.
Seconds get_forecast_interval(Seconds now, Seconds end) {
  return end == infinite_time ? progress_report_interval
                              : std::clamp(progress_report_interval, (end - now) * 0.01, (end - now) * 0.1);
}

/// This project's own scheduler, from no paper (see docs/optimum.md). The job with the least pending work
/// goes first, except for CriticalJobs. For each job the scheduler repeats three steps:
///
/// 1. Forecast the earliest time by which the maps could end, given the running tasks' demand on every disk,
///    link and CPU, and the number of blocks that each disk would serve by then (its quota). The forecast is
///    updated periodically.
/// 2. Assign each block by ACO to one of its replica VMs within the quotas, minimizing the number of late
///    blocks. This is repeated each time that half of the splits have started.
/// 3. Give an offered VM a split of its local blocks, provided that the split is expected to end by the
///    forecast time. The blocks come from a less utilized remote disk if the forecast requires that and
///    forager.traffic allows it.
///
/// Reducers likewise wait for the VMs on which they are forecast to end earliest, and resources are reserved
/// on those VMs for the first job's reducers.
class ForagerScheduler : public OrderedScheduler {
 public:
  explicit ForagerScheduler(const SchedulerInputs& inputs)
      : OrderedScheduler(inputs.view),
        services_(inputs.colonies),
        options_(read_aco_options(inputs.settings)),
        traffic_(inputs.settings.get_number(traffic_parameter)),
        max_delay_fraction_(traffic_ == 0 ? max_delay_without_traffic : max_delay),
        load_(inputs.view),
        critical_jobs_(inputs.view) {}

  void on_job_changed(JobId id) override {
    critical_jobs_.update_job(view().job(id));
    OrderedScheduler::on_job_changed(id);
  }
  void on_job_finished(JobId id) override {
    critical_jobs_.remove_job(id);
    load_.remove_job(id);
    plans_.erase(id.value);
  }
  void on_map_requeued(JobId id, TaskId map) override { get_plan(id).requeued_maps.push_back(map); }
  void on_attempt_started(const Attempt& attempt) override {
    load_.add_attempt(attempt, std::exchange(read_assignments_, {}));
  }
  void on_attempt_ended(const Attempt& attempt) override { load_.remove_attempt(attempt); }

  std::optional<Grant> offer(VmId vm) override {
    std::optional<Grant> grant;
    if (get_runnable_jobs().size() > 1)
      critical_jobs_.visit_jobs_below_share(
          [&](JobId id) { return needs_promotion(id) && (grant = try_assign(id, vm)).has_value(); });
    if (grant) return grant;
    if (!get_runnable_jobs().empty() &&
        is_reserved_for_reducer(view().job(get_runnable_jobs().begin()->job), vm))
      return std::nullopt;
    return offer_to_queue(QueueId{0}, vm, std::max(min_decline_limit, view().cluster.worker_count));
  }

 private:
  struct Plan {
    Plan(const Job& job, const View& view) : block_index(job, view), last_grant_time(view.now) {}

    PendingBlockIndex block_index;
    std::vector<TaskId> requeued_maps;  ///< killed maps, which keep their splits
    MapForecast map_forecast;
    ReducerForecast reducer_forecast;
    ByKind<Seconds> next_forecast_time;  ///< when each of the two forecasts expires
    ByKind<LatenessTolerance> tolerances;
    std::size_t reassign_threshold = SIZE_MAX;  ///< reassign blocks when at most this many splits remain
    std::size_t lost_count = 0;                 ///< View::lost_vm_count at the last assignment
    Seconds last_grant_time;
  };

  Plan& get_plan(JobId id) { return plans_.try_emplace(id.value, view().job(id), view()).first->second; }

  double rank(const Job& job) const override { return critical_jobs_.get_slot_time(job.id).value; }

  /// Returns whether the jobs ahead of critical job `id` would take its containers for over a tenth of its
  /// isolated duration, and jobs.order allows it to overtake them.
  bool needs_promotion(JobId id) const {
    if (view().job(id).priority != get_runnable_jobs().begin()->priority) return false;
    Seconds remaining = critical_jobs_.get_isolated_duration(id) * 0.1;
    Resources unclaimed_resources = view().headroom;
    for (const SortKey& entry : get_runnable_jobs() | std::views::take(min_decline_limit)) {
      const Job& job = view().job(entry.job);
      unclaimed_resources -= job.get_demand() - job.usage;
      if (entry.job == id) return remaining.value < 0 && !unclaimed_resources.can_fit({});
      remaining -= Seconds{entry.rank};
      if (remaining.value < 0 && !unclaimed_resources.can_fit({})) break;
    }
    return true;
  }

  void update_map_forecast(const Job& job, Plan& plan) {
    PendingBlockIndex& block_index = plan.block_index;
    const bool should_reassign =
        block_index.get_split_count() <= plan.reassign_threshold || plan.lost_count != view().lost_vm_count;
    if (block_index.get_slice_count() == 0 || (!should_reassign && view().now < plan.next_forecast_time.map))
      return;
    services_.measure_planning_time([&] {
      if (should_reassign) block_index.rebuild_index();
      plan.map_forecast =
          forecast_maps(job, block_index, load_, view(),
                        {get_remote_read_budget(block_index.get_slice_count()), max_delay_fraction_});
      plan.next_forecast_time.map = view().now + get_forecast_interval(view().now, plan.map_forecast.end);
      plan.tolerances.map.record_forecast(view().now, plan.map_forecast.end,
                                          view().config.heartbeat_interval);
      load_.set_maps_end_time(job.id, plan.map_forecast.end);
      if (!should_reassign) return;
      if (block_index.get_split_count() > 1 && plan.map_forecast.end != infinite_time)
        block_index.assign_to_replicas(plan.map_forecast.quotas, services_, options_);
      plan.reassign_threshold = block_index.get_split_count() / 2;
      plan.lost_count = view().lost_vm_count;
    });
  }

  void update_reducer_forecast(const Job& job, Plan& plan) {
    if (view().now < plan.next_forecast_time.reduce) return;
    update_map_forecast(job, plan);
    services_.measure_planning_time([&] {
      const bool has_maps = plan.block_index.get_slice_count() > 0 && plan.map_forecast.end != infinite_time;
      plan.reducer_forecast = forecast_reducers(
          job, load_, view(), has_maps ? plan.map_forecast.end : load_.get_running_maps_end(job.id));
      plan.next_forecast_time.reduce =
          view().now + get_forecast_interval(view().now, std::max(view().now, plan.reducer_forecast.end));
      plan.tolerances.reduce.record_forecast(view().now, plan.reducer_forecast.end,
                                             view().config.heartbeat_interval);
    });
  }

  /// Returns the number of slices that may be read remotely by the time that `slice_count` more are read.
  double get_remote_read_budget(std::size_t slice_count) const {
    return remote_read_balance_ + traffic_ * static_cast<double>(slice_count);
  }

  Seconds compute_slack(const Plan& plan, Seconds task_time) const {
    return view().config.heartbeat_interval * 0.5 + task_time * task_slack_fraction +
           (view().now - plan.last_grant_time) * wait_slack_fraction;
  }

  /// Returns a remote VM to read the split from, if one is better than the reader's own disk.
  /// `local_utilization` is the utilization of that disk, or nullopt if the split cannot run locally.
  std::optional<VmId> choose_remote_source(const SplitBuilder& builder, const MapForecast& forecast,
                                           std::optional<double> local_utilization) const {
    const bool can_read_remotely =
        forecast.exceeds_remote_read_budget ||
        get_remote_read_budget(forecast.slices_per_split) >= static_cast<double>(forecast.min_local_slices);
    if (forecast.remote_split_count <= 0 ||
        (local_utilization && (*local_utilization <= 1 || !can_read_remotely)))
      return std::nullopt;
    std::optional<SplitBuilder::Source> best_source =
        builder.find_rack_local_source(forecast.slices_per_split);
    if (forecast.off_rack_split_count > 0 &&
        (!best_source || best_source->utilization > off_rack_utilization_threshold)) {
      const std::optional<SplitBuilder::Source> off_rack_source =
          builder.find_any_source(forecast.slices_per_split);
      if (off_rack_source && (!best_source || off_rack_source->utilization <=
                                                  best_source->utilization * remote_utilization_threshold))
        best_source = off_rack_source;
    }
    if (!best_source ||
        (local_utilization && best_source->utilization > *local_utilization * remote_utilization_threshold))
      return std::nullopt;
    return best_source->vm;
  }

  /// Returns the VM from which `vm` can read a split within `max_duration`, if any. Charges a remote source
  /// to the remote read budget.
  std::optional<VmId> choose_source(const Job& job, Plan& plan, const SplitBuilder& builder, VmId vm,
                                    Seconds max_duration) {
    MapForecast& forecast = plan.map_forecast;
    const auto is_acceptable_source = [&](VmId source) {
      return !load_.is_saturated(job, source, vm) &&
             load_.estimate_map_time(job, vm, {source, forecast.split_bytes}) <= max_duration;
    };
    const bool can_run_locally = plan.block_index.count_slices_on(vm) >= forecast.min_local_slices &&
                                 load_.estimate_map_time(job, vm, {vm, forecast.split_bytes}) <= max_duration;
    const std::optional<VmId> remote_source = choose_remote_source(
        builder, forecast, can_run_locally ? std::optional(builder.get_utilization(vm)) : std::nullopt);
    if (!remote_source || !is_acceptable_source(*remote_source))
      return can_run_locally && is_acceptable_source(vm) ? std::optional(vm) : std::nullopt;
    const double off_rack_count =
        view().cluster.get_locality(*remote_source, vm) == Locality::off_rack ? 1 : 0;
    forecast.remote_split_count -= 1;
    forecast.off_rack_split_count -= off_rack_count;
    remote_read_balance_ -= static_cast<double>(forecast.min_local_slices) * (1 + off_rack_count);
    return remote_source;
  }

  /// Returns whether a map that takes `task_time` should start now, because a better VM's offer would miss
  /// the next heartbeat of the application master, and the job is too short to afford that delay.
  bool is_wait_too_costly(const Job& job, Seconds task_time, Seconds horizon) const {
    const Seconds now = view().now;
    const Seconds heartbeat = view().config.heartbeat_interval;
    const Seconds job_time = now - job.submit_time + horizon + job.stages.reduce.get_isolated_duration();
    return get_next_tick(now, job.start_time, heartbeat) < now + heartbeat * 0.5 &&
           std::max(Seconds{}, task_time - horizon) + job_time * max_delay_fraction_ < heartbeat;
  }

  /// Returns whether the reducers of `job` would idle for long in containers that maps could use.
  bool is_too_early_for_reducers(const Job& job, VmId vm) {
    if (job.waiting_maps.count() == 0 && get_runnable_jobs().size() == 1) return false;
    Plan& plan = get_plan(job.id);
    update_reducer_forecast(job, plan);
    // The margin allows for contention, which lengthens the fetches. It shrinks as the reducers take more of
    // the cluster, because the maps then lose more.
    const double contention_margin =
        std::clamp(0.5 * job.stages.reduce.slot_count / job.reducer_count, 0.5, 4.0);
    const Seconds lead_time = estimate_fetch_time(job, load_, view(), vm) * contention_margin;
    return view().now + lead_time < plan.reducer_forecast.maps_end;
  }

  std::optional<Grant> grant_map(JobId id, VmId vm) override {
    const Job& job = view().job(id);
    if (job.spec->input_bytes.value == 0) return OrderedScheduler::grant_map(id, vm);
    Plan& plan = get_plan(id);
    if (!plan.requeued_maps.empty()) {
      const TaskId map = plan.requeued_maps.back();
      plan.requeued_maps.pop_back();
      return Grant{id, TaskKind::map, map};
    }
    load_.refresh();
    update_map_forecast(job, plan);
    const Seconds task_time = load_.estimate_uncontended_map_time(job, vm, plan.map_forecast.split_bytes);
    LatenessTolerance& tolerance = plan.tolerances.map;
    const Seconds horizon = plan.map_forecast.end - view().now;
    const Seconds max_duration = horizon + compute_slack(plan, task_time) + tolerance.get_value();
    if (task_time > max_duration && !is_wait_too_costly(job, task_time, horizon)) {
      tolerance.record_decline(task_time - horizon);
      return std::nullopt;
    }

    SplitBuilder builder(job, plan.block_index, load_, view(), vm, scan_counter_++);
    const std::optional<VmId> source = choose_source(job, plan, builder, vm, max_duration);
    if (!source && plan.map_forecast.end != infinite_time) {
      const VmId nearest_source = builder.find_nearest_source(1).value_or(vm);
      if (load_.is_saturated(job, nearest_source, vm) && job.running_counts.map > 0) return std::nullopt;
      const Seconds time = load_.estimate_map_time(job, vm, {nearest_source, plan.map_forecast.split_bytes});
      if ((!tolerance.is_refuted() || time > max_duration) && !is_wait_too_costly(job, time, horizon)) {
        tolerance.record_decline(time - horizon);
        return std::nullopt;
      }
    }
    tolerance.record_grant();
    Grant grant = builder.build_split(source);
    remote_read_balance_ = get_remote_read_budget(grant.read_assignments.size());
    read_assignments_ = grant.read_assignments;
    plan.last_grant_time = view().now;
    return grant;
  }

  /// Returns how much later than allowed a reducer of `job` would end if granted on `vm` at `grant_time`.
  Seconds get_reducer_lateness(const Job& job, VmId vm, Seconds grant_time) {
    Plan& plan = get_plan(job.id);
    update_reducer_forecast(job, plan);
    const Seconds maps_end = plan.reducer_forecast.maps_end;
    const Seconds end = estimate_reducer_end(job, load_, view(), {vm, grant_time}, maps_end);
    // Reducers get half the slack: the last one ends the job, so no later stage can absorb its lateness.
    return end - plan.reducer_forecast.end - compute_slack(plan, end - std::max(grant_time, maps_end)) * 0.5 -
           plan.tolerances.reduce.get_value();
  }

  bool accept_reducer(JobId id, VmId vm) override {
    load_.refresh();
    if (is_too_early_for_reducers(view().job(id), vm)) return false;
    const Seconds lateness = get_reducer_lateness(view().job(id), vm, view().now);
    Plan& plan = get_plan(id);
    LatenessTolerance& tolerance = plan.tolerances.reduce;
    if (lateness.value > 0) {
      // While maps are pending, their progress moves the forecast, so its drift says nothing about this
      // decline.
      if (view().job(id).waiting_maps.count() == 0)
        tolerance.record_decline(lateness + tolerance.get_value());
      return false;
    }
    tolerance.record_grant();
    plan.last_grant_time = view().now;
    return true;
  }

  /// Returns whether the free resources of `vm` are reserved for a reducer of `job`. Without a reservation,
  /// smaller tasks would take the resources for a large reducer as soon as they were released.
  bool is_reserved_for_reducer(const Job& job, VmId vm) {
    if (job.requested_reducer_count == 0 || job.has_reducer_for(view().free_resources[vm])) return false;
    load_.refresh();
    if (is_too_early_for_reducers(job, vm)) return false;
    std::vector<LoadForecast::SlotAvailability> availabilities;
    load_.append_slot_availability(vm, job.reduce_container, availabilities);
    return !availabilities.empty() && get_reducer_lateness(job, vm, availabilities.front().time).value <= 0 &&
           get_plan(job.id).reducer_forecast.end != infinite_time;
  }

  PolicyServices& services_;
  AcoOptions options_;
  double traffic_;
  double max_delay_fraction_;
  LoadForecast load_;
  CriticalJobs critical_jobs_;
  std::unordered_map<std::uint32_t, Plan> plans_;
  /// The remote slices that forager.traffic has allowed all jobs so far, minus those read.
  double remote_read_balance_ = 0;
  std::size_t scan_counter_ = 0;
  std::vector<ReadAssignment> read_assignments_;  ///< of the latest grant, until on_attempt_started()
};

SchedulerPolicy describe_policy() {
  Parameters parameters = get_aco_parameters();
  parameters.push_back(&traffic_parameter);
  return {{.name = "forager",
           .help = "Builds each split when its map starts, from blocks that ant colonies have assigned to "
                   "disks, and runs maps and reducers where they are forecast to end earliest.",
           .parameters = parameters,
           .uses_colonies = true},
          make_scheduler<ForagerScheduler>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
