#include "policies/scheduling/forager/reducer_forecast.hpp"

#include <algorithm>
#include <queue>

namespace pherosweep {
namespace {

/// Estimates the end time of a job's reducer, given the running reducers and those added by
/// add_planned_reducer().
class ReducerTimeEstimator {
 public:
  ReducerTimeEstimator(const Job& job, const LoadForecast& load, const View& view, Seconds maps_end)
      : job_(job), load_(load), view_(view), maps_end_(maps_end) {}

  /// A reducer fetches and spills its input at least until the maps end, and then reads the spill back as it
  /// computes.
  Seconds estimate_end_time(VmId vm, Seconds grant_time) const {
    const Bytes bytes{job_.spec->shuffle_bytes.value / job_.reducer_count};
    const auto get_transfer_time = [&](ResourceId resource) {
      return bytes / load_.get_capacity(resource) *
             (1 + load_.get_reducer_count(resource) +
              (planned_by_resource_.empty() ? 0 : planned_by_resource_[resource]));
    };
    const auto [disk, nic, uplink] = get_ingress_resources(view_.cluster, vm);
    const double speed_factor = load_.get_speed_factor(job_, TaskKind::reduce, vm,
                                                       1 + (planned_by_vm_.empty() ? 0 : planned_by_vm_[vm]));
    const Seconds start_time = grant_time + get_mean_launch_delay(view_.config) +
                               job_.spec->reduce.startup_time * (1 / speed_factor);
    return std::max(
               maps_end_,
               start_time + std::max({get_transfer_time(disk),
                                      get_transfer_time(nic) * load_.get_remote_fraction(job_, nic),
                                      get_transfer_time(uplink) * load_.get_remote_fraction(job_, uplink)})) +
           std::max(get_transfer_time(disk), bytes / (job_.spec->reduce.speed * speed_factor)) +
           (bytes.value > 0 ? get_transfer_time(disk) * (job_.spec->output_bytes / job_.spec->shuffle_bytes)
                            : Seconds{});
  }

  void add_planned_reducer(VmId vm) {
    planned_by_resource_.resize(view_.cluster.capacities.size());
    planned_by_vm_.resize(view_.cluster.worker_count);
    ++planned_by_vm_[vm];
    for (const ResourceId resource : get_ingress_resources(view_.cluster, vm))
      ++planned_by_resource_[resource];
  }

 private:
  const Job& job_;
  const LoadForecast& load_;
  const View& view_;
  Seconds maps_end_;
  IdVector<ResourceId, int> planned_by_resource_;
  IdVector<VmId, int> planned_by_vm_;
};

/// A VM and the index range of its unused SlotAvailability entries.
struct VmCandidate {
  Seconds end;
  VmId vm;
  std::size_t availability_index;
  std::size_t end_availability;
  bool operator>(const VmCandidate& rhs) const { return std::pair(end, vm) > std::pair(rhs.end, rhs.vm); }
};

}  // namespace

Seconds estimate_fetch_time(const Job& job, const LoadForecast& load, const View& view, VmId vm) {
  const auto [disk, nic, uplink] = get_ingress_resources(view.cluster, vm);
  const auto get_time = [&](ResourceId resource, std::size_t resource_count) {
    const auto used_count = std::min<double>(job.reducer_count, static_cast<double>(resource_count));
    return job.spec->shuffle_bytes / (load.get_capacity(resource) * used_count);
  };
  const Cluster& cluster = view.cluster;
  const std::size_t host_count = std::min(cluster.worker_count, cluster.hosts.size());
  return get_mean_launch_delay(view.config) +
         job.spec->reduce.startup_time * (1 / load.get_speed_factor(job, TaskKind::reduce, vm, 1)) +
         std::max(
             {get_time(disk, host_count), get_time(nic, host_count), get_time(uplink, cluster.racks.size())});
}

Seconds estimate_reducer_end(const Job& job, const LoadForecast& load, const View& view,
                             std::pair<VmId, Seconds> grant, Seconds maps_end) {
  return ReducerTimeEstimator(job, load, view, maps_end).estimate_end_time(grant.first, grant.second);
}

/// Greedily assigns each reducer to the VM on which it would end earliest. An assignment never improves
/// another VM's estimate, so an estimate is recomputed only when it reaches the top of the heap.
ReducerForecast forecast_reducers(const Job& job, const LoadForecast& load, const View& view,
                                  Seconds maps_end) {
  ReducerTimeEstimator estimator(job, load, view, maps_end);
  std::vector<LoadForecast::SlotAvailability> availabilities;
  std::vector<VmCandidate> candidates;
  for (const VmId vm : view.cluster.get_workers()) {
    const std::size_t first_index = availabilities.size();
    load.append_slot_availability(vm, job.reduce_container, availabilities);
    if (first_index < availabilities.size())
      candidates.push_back({estimator.estimate_end_time(vm, availabilities[first_index].time), vm,
                            first_index, availabilities.size()});
  }
  std::priority_queue candidate_heap(std::greater<>(), std::move(candidates));
  Seconds last_end;
  for (std::size_t remaining_count = job.pending_reducers.size(); remaining_count > 0;) {
    if (candidate_heap.empty()) return {maps_end, infinite_time};
    VmCandidate candidate = candidate_heap.top();
    candidate_heap.pop();
    const Seconds end =
        estimator.estimate_end_time(candidate.vm, availabilities[candidate.availability_index].time);
    if (std::exchange(candidate.end, end) == end) {
      last_end = end;
      --remaining_count;
      estimator.add_planned_reducer(candidate.vm);
      if (--availabilities[candidate.availability_index].count == 0) ++candidate.availability_index;
      if (candidate.availability_index == candidate.end_availability) continue;
    }
    candidate_heap.push(candidate);
  }
  return {maps_end, last_end};
}

}  // namespace pherosweep
