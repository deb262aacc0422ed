#include "policies/scheduling/forager/map_forecast.hpp"

#include <algorithm>
#include <ranges>

#include "core/bisection.hpp"

namespace pherosweep {
namespace {

/// Returns the racks that store the job's pending blocks, plus enough other racks for remote reads. Omitting
/// the rest of a large cluster keeps the cost of a forecast proportional to the size of the job.
std::vector<const Rack*> select_candidate_racks(const Job& job, const PendingBlockIndex& block_index,
                                                const Cluster& cluster) {
  constexpr std::size_t min_worker_count = 128;
  IdVector<RackId, std::uint8_t> is_selected(cluster.racks.size());
  std::size_t worker_count = 0;
  const auto select_rack = [&](RackId rack) {
    if (std::exchange(is_selected[rack], 1) == 0) worker_count += cluster.racks[rack].workers.size();
  };
  for (const PendingBlockIndex::VmBlocks& vm_blocks : block_index.get_vm_blocks())
    select_rack(vm_blocks.rack);
  const std::size_t required_worker_count = std::max(min_worker_count, block_index.get_split_count());
  for (std::size_t step = 0; step < is_selected.size() && worker_count < required_worker_count; ++step)
    select_rack(RackId{(job.id.value + step) % is_selected.size()});
  std::vector<const Rack*> racks;
  for (const RackId rack : is_selected.get_ids()) {
    if (is_selected[rack] != 0 && !cluster.racks[rack].workers.empty()) racks.push_back(&cluster.racks[rack]);
  }
  return racks;
}

/// Computes how many of a job's maps the cluster can run in a given time. All amounts are in splits.
class MapCapacity {
 public:
  MapCapacity(const Job& job, const PendingBlockIndex& block_index, const LoadForecast& load,
              const View& view, const MapForecast& forecast)
      : load_(load),
        cluster_(view.cluster),
        launch_time_(get_mean_launch_delay(view.config)),
        split_count_(static_cast<double>(block_index.get_split_count())),
        split_bytes_(forecast.split_bytes.to_double()),
        disk_overhead_ratio_(load.get_disk_overhead_ratio(job)),
        slices_per_split_(static_cast<double>(forecast.slices_per_split)),
        min_local_slices_(static_cast<double>(forecast.min_local_slices)),
        racks_(select_candidate_racks(job, block_index, cluster_)),
        workers_(cluster_.worker_count),
        remaining_capacities_(cluster_.capacities.size()) {
    for (const Rack* rack : racks_) vms_.append_range(rack->workers);
    const auto splits_per_worker =
        static_cast<std::int64_t>(1 + (block_index.get_split_count() - 1) / vms_.size());
    for (const VmId vm : vms_) {
      Worker& worker = workers_[vm];
      worker.first_availability = availabilities_.size();
      load.append_slot_availability(vm, job.map_container, availabilities_);
      worker.end_availability = availabilities_.size();
      if (worker.first_availability < worker.end_availability)
        worker.map_time =
            load.estimate_uncontended_map_time(job, vm, forecast.split_bytes, splits_per_worker);
      min_map_time_ = std::min(min_map_time_, worker.map_time);
    }
    for (LoadForecast::SlotAvailability& availability : availabilities_) availability.time -= view.now;
    for (const PendingBlockIndex::VmBlocks& vm_blocks : block_index.get_vm_blocks())
      workers_[vm_blocks.vm].slice_count = static_cast<double>(vm_blocks.slice_count);
    if (block_index.get_slice_count() <= 2 * cluster_.worker_count) compute_local_finish_times(block_index);
  }

  Seconds get_min_map_time() const { return min_map_time_; }

  /// Returns whether all splits can end within `time`. Stores the allocation for fill_forecast().
  bool can_finish_within(Seconds time, double remote_read_budget) {
    const double local_split_count =
        std::min(assign_local_splits(time), split_count_ - count_late_splits(time));
    remote_split_count_ = std::max(0.0, split_count_ - local_split_count);
    off_rack_split_count_ = 0;
    if (remote_split_count_ == 0) return true;
    if (remote_split_count_ * min_local_slices_ > remote_read_budget) return false;
    const auto [rack_local_capacity, off_rack_capacity] = match_remote_splits(time);
    off_rack_split_count_ = std::max(0.0, remote_split_count_ - rack_local_capacity);
    return off_rack_split_count_ <= off_rack_capacity &&
           (remote_split_count_ + off_rack_split_count_) * min_local_slices_ <= remote_read_budget;
  }

  void fill_forecast(MapForecast& forecast) const {
    forecast.remote_split_count = remote_split_count_;
    forecast.off_rack_split_count = off_rack_split_count_;
    double total_exportable = 0;
    for (const VmId vm : vms_) total_exportable += workers_[vm].exportable_split_count;
    const double export_fraction =
        remote_split_count_ == 0 ? 0 : std::min(1.0, remote_split_count_ / total_exportable);
    forecast.quotas.resize(workers_.size());
    for (const VmId vm : vms_) {
      const Worker& worker = workers_[vm];
      forecast.quotas[vm] = static_cast<std::size_t>(
          (worker.local_split_count + std::ceil(worker.exportable_split_count * export_fraction)) *
          slices_per_split_);
    }
  }

 private:
  struct Worker {
    std::size_t first_availability = 0;
    std::size_t end_availability = 0;
    Seconds map_time = infinite_time;
    double slice_count = 0;             ///< pending slices stored on this VM
    double local_split_count = 0;       ///< splits that this VM runs on local slices
    double idle_slot_count = 0;         ///< additional splits that this VM could run
    double exportable_split_count = 0;  ///< additional splits that this VM could serve to others
  };

  /// Computes the earliest local finish time of each slice. Per-VM counts include a slice once per replica,
  /// which overestimates the local capacity when there are few slices.
  void compute_local_finish_times(const PendingBlockIndex& block_index) {
    block_index.for_each_slice([&](std::span<const std::uint32_t> vm_indices) {
      Seconds& earliest_finish = local_finish_times_.emplace_back(infinite_time);
      for (const std::uint32_t vm_index : vm_indices) {
        const Worker& worker = workers_[block_index.get_vm_blocks()[vm_index].vm];
        if (worker.map_time != infinite_time)
          earliest_finish =
              std::min(earliest_finish, availabilities_[worker.first_availability].time + worker.map_time);
      }
    });
    std::ranges::sort(local_finish_times_);
  }

  /// Returns, in splits, the slices that no replica VM can finish within `time`, minus those that local
  /// splits read remotely in any case.
  double count_late_splits(Seconds time) const {
    const auto late_slice_count =
        static_cast<double>(local_finish_times_.end() - std::ranges::upper_bound(local_finish_times_, time));
    return std::ceil(
        std::max(0.0, late_slice_count - split_count_ * (slices_per_split_ - min_local_slices_)) /
        slices_per_split_);
  }

  void reset_capacity(ResourceId resource, Seconds time) {
    const double bytes =
        load_.get_capacity(resource).value * (time - launch_time_).value - load_.get_backlog(resource);
    remaining_capacities_[resource] = std::max(0.0, bytes) / split_bytes_;
  }

  double assign_local_splits(Seconds time) {
    for (const VmId vm : vms_) reset_capacity(cluster_.vms[vm].disk, time);
    double total = 0;
    for (const VmId vm : vms_) {
      Worker& worker = workers_[vm];
      double runnable_count = 0;
      for (std::size_t index = worker.first_availability; index < worker.end_availability; ++index) {
        const LoadForecast::SlotAvailability& availability = availabilities_[index];
        if (availability.time + worker.map_time > time) break;
        runnable_count += availability.count *
                          std::max(1.0, floor_nonnegative((time - availability.time) / worker.map_time));
      }
      double& disk_capacity = remaining_capacities_[cluster_.vms[vm].disk];
      worker.local_split_count =
          std::min({runnable_count, floor_nonnegative(worker.slice_count / min_local_slices_),
                    floor_nonnegative(disk_capacity / (1 + disk_overhead_ratio_))});
      worker.idle_slot_count = runnable_count - worker.local_split_count;
      disk_capacity = std::max(0.0, disk_capacity - worker.local_split_count * (1 + disk_overhead_ratio_));
      total += worker.local_split_count;
    }
    return total;
  }

  /// Returns the numbers of splits that idle containers can read from spare disk capacity in their own rack,
  /// and in other racks.
  std::pair<double, double> match_remote_splits(Seconds time) {
    const auto consume_capacity = [&](ResourceId resource, double amount, double cost = 1) {
      amount = std::min(amount, remaining_capacities_[resource] / cost);
      remaining_capacities_[resource] = std::max(0.0, remaining_capacities_[resource] - amount * cost);
      return amount;
    };
    double rack_local_capacity = 0;
    double off_rack_supply = 0;
    double off_rack_demand = 0;
    const auto reset_link = [&](Link link) {
      for (const ResourceId resource : {link.in, link.out}) reset_capacity(resource, time);
    };
    for (const VmId vm : vms_) reset_link(cluster_.hosts[cluster_.vms[vm].host].nic);
    for (const Rack* rack : racks_) {
      reset_link(rack->uplink);
      double supply = 0;
      double demand = 0;
      for (const VmId id : rack->workers) {
        Worker& worker = workers_[id];
        const Vm& vm = cluster_.vms[id];
        const Link nic = cluster_.hosts[vm.host].nic;
        const double remaining_splits =
            std::max(0.0, worker.slice_count / slices_per_split_ - worker.local_split_count);
        supply += worker.exportable_split_count =
            consume_capacity(nic.out, consume_capacity(vm.disk, remaining_splits, 1 + disk_overhead_ratio_));
        demand += consume_capacity(
            nic.in, std::min(worker.idle_slot_count, floor_nonnegative(remaining_capacities_[nic.in])));
      }
      const double matched_count = std::min(floor_nonnegative(supply), demand);
      rack_local_capacity += matched_count;
      off_rack_supply += consume_capacity(rack->uplink.out, supply - matched_count);
      off_rack_demand += floor_nonnegative(consume_capacity(rack->uplink.in, demand - matched_count));
    }
    return {rack_local_capacity, std::min(off_rack_supply, off_rack_demand)};
  }

  /// Returns floor(`amount`) for `amount` >= 0. Much faster than std::floor without SSE4.
  static double floor_nonnegative(double amount) {
    return static_cast<double>(static_cast<std::int64_t>(std::min(amount, 1e18)));
  }

  const LoadForecast& load_;
  const Cluster& cluster_;
  Seconds launch_time_;
  double split_count_;
  double split_bytes_;
  double disk_overhead_ratio_;
  double slices_per_split_;
  double min_local_slices_;
  std::vector<const Rack*> racks_;
  std::vector<VmId> vms_;  ///< the workers of `racks_`
  IdVector<VmId, Worker> workers_;
  IdVector<ResourceId, double> remaining_capacities_;
  std::vector<LoadForecast::SlotAvailability> availabilities_;  ///< times are relative to now
  std::vector<Seconds> local_finish_times_;  ///< earliest local finish of each slice, sorted
  Seconds min_map_time_ = infinite_time;
  double remote_split_count_ = 0;
  double off_rack_split_count_ = 0;
};

/// Returns the largest number of local slices, from 1 to `max_slices`, that all splits can have at once.
std::size_t compute_min_local_slices(const PendingBlockIndex& block_index, std::size_t max_slices) {
  const auto is_feasible = [&](std::size_t local_slice_count) {
    std::size_t split_count = 0;
    for (const PendingBlockIndex::VmBlocks& vm_blocks : block_index.get_vm_blocks())
      split_count += vm_blocks.slice_count / local_slice_count;
    return split_count >= block_index.get_split_count();
  };
  const auto counts = std::views::iota(std::size_t{2}, max_slices + 1);
  return 1 + static_cast<std::size_t>(std::ranges::partition_point(counts, is_feasible) - counts.begin());
}

/// Returns the shortest time, at least `low` and within 1%, in which `capacity` can finish all splits, or
/// infinite_time if there is none.
Seconds find_shortest_time(MapCapacity& capacity, Seconds low, double remote_read_budget) {
  constexpr Seconds max_time{1e15};
  constexpr Seconds min_step{1e-6};
  constexpr double precision = 0.01;
  const auto is_sufficient = [&](Seconds time) {
    return capacity.can_finish_within(time, remote_read_budget);
  };
  if (low != infinite_time && is_sufficient(low)) return low;
  if (low == infinite_time || !is_sufficient(max_time)) return infinite_time;
  Seconds high = low;
  do {
    low = high;
    high = std::min(max_time, std::max(min_step, high * 2));
  } while (!is_sufficient(high));
  const auto is_converged = [&](Seconds lower, Seconds upper) {
    return upper <= std::max(min_step, lower * (1 + precision));
  };
  return bisect(Bracket<Seconds>{low, high}, is_sufficient, is_converged).high;
}

}  // namespace

MapForecast forecast_maps(const Job& job, const PendingBlockIndex& block_index, const LoadForecast& load,
                          const View& view, TrafficLimit limit) {
  auto [remote_read_budget, max_delay_fraction] = limit;
  MapForecast forecast;
  forecast.split_bytes = {block_index.get_bytes().value /
                          static_cast<std::int64_t>(block_index.get_split_count())};
  forecast.slices_per_split =
      (block_index.get_slice_count() + block_index.get_split_count() - 1) / block_index.get_split_count();
  forecast.min_local_slices = compute_min_local_slices(block_index, forecast.slices_per_split);
  MapCapacity capacity(job, block_index, load, view, forecast);
  Seconds time = find_shortest_time(capacity, capacity.get_min_map_time(), remote_read_budget);
  // Lift the traffic limit if the maps could otherwise end by `threshold`, which means that `time` delays the
  // job by more than `max_delay_fraction`.
  const Seconds other_time = view.now - job.submit_time + job.stages.reduce.get_isolated_duration();
  const Seconds threshold = (time + other_time) * (1 / (1 + max_delay_fraction)) - other_time;
  if (time == infinite_time || (threshold > capacity.get_min_map_time() &&
                                capacity.can_finish_within(threshold, infinite_time.value))) {
    const Seconds min_time = find_shortest_time(capacity, capacity.get_min_map_time(), infinite_time.value);
    if (min_time == infinite_time) return forecast;
    time = std::min(time, min_time + (min_time + other_time) * max_delay_fraction);
    remote_read_budget = infinite_time.value;
    forecast.exceeds_remote_read_budget = true;
  }
  capacity.can_finish_within(time, remote_read_budget);
  forecast.end = view.now + time;
  capacity.fill_forecast(forecast);
  return forecast;
}

}  // namespace pherosweep
