#include <algorithm>
#include <unordered_map>

#include "policies/pooled_scheduler.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

const Parameter locality_delay_parameter({.name = "capacity.locality_delay",
                                          .kind = Kind::whole,
                                          .fallback = "40",
                                          .minimum = "0",
                                          .maximum = "1000000",
                                          .help = "Number of offers that a job declines before it runs a "
                                                  "rack-local map: Hadoop's node-locality-delay."});

/// Hadoop 3.3's CapacityScheduler. The queue that uses the smallest fraction of its capacity goes first, and
/// its jobs in order of submission. Departures: there are no user limits, and containers must also fit in
/// vCPUs, as under every other scheduler.
class CapacityScheduler : public PooledScheduler {
 public:
  explicit CapacityScheduler(const SchedulerInputs& inputs)
      : PooledScheduler(inputs.view),
        worker_count_(static_cast<double>(inputs.view.cluster.worker_count)),
        node_locality_delay_(std::min(worker_count_, inputs.settings.get_number(locality_delay_parameter))) {}

  void on_job_finished(JobId id) override {
    opportunities_by_job_.erase(id.value);
    PooledScheduler::on_job_finished(id);
  }

 private:
  struct MissedOpportunities {
    double missed_count = 0;          ///< offers since the job's last node-local or rack-local map
    double locality_wait_factor = 0;  ///< requested nodes and racks divided by the worker count
  };

  double rank(const Job& job) const override { return job.submit_time.value; }
  std::pair<int, double> get_queue_rank(QueueId id) const override {
    return {0, get_queue_state(id).usage.memory.to_double() / get_queue(id).weight};
  }

  bool accept_reducer(JobId /*id*/, VmId vm) override { return try_assign_off_switch(vm); }

  std::optional<TaskId> choose_map(JobId id, VmId vm) override {
    const Job& job = view().job(id);
    const auto [entry, is_new] = opportunities_by_job_.try_emplace(id.value);
    MissedOpportunities& opportunities = entry->second;
    if (is_new)
      opportunities.locality_wait_factor = std::min(1.0, count_requested_locations(job) / worker_count_);
    ++opportunities.missed_count;
    const NearestMap nearest = nearest_map(job, vm, view().cluster);
    if (nearest.locality == Locality::node ||
        (nearest.locality == Locality::rack && opportunities.missed_count > node_locality_delay_)) {
      opportunities.missed_count = 0;
      return nearest.map;
    }
    const double off_switch_delay = std::min(
        worker_count_, static_cast<double>(job.waiting_maps.count()) * opportunities.locality_wait_factor);
    return opportunities.missed_count > off_switch_delay && try_assign_off_switch(vm)
               ? std::optional(nearest.map)
               : std::nullopt;
  }

  /// Returns the number of nodes and racks that `job` requests. Counting stops at the worker count.
  double count_requested_locations(const Job& job) const {
    std::set<VmId> vms;
    std::set<RackId> racks;
    for (TaskId map;
         map.value < job.input.get_split_count() && vms.size() + racks.size() < view().cluster.worker_count;
         ++map.value) {
      for (const VmId vm : job.input.hints(map)) {
        if (vms.insert(vm).second) racks.insert(view().cluster.vms[vm].rack);
      }
    }
    return static_cast<double>(vms.size() + racks.size());
  }

  /// Returns true at most once per heartbeat of `vm`, which may assign only one off-switch container: a
  /// reducer, or a map that does not count as node-local or rack-local.
  bool try_assign_off_switch(VmId vm) {
    const std::pair heartbeat(vm, view().now);
    return std::exchange(last_off_switch_heartbeat_, heartbeat) != heartbeat;
  }

  double worker_count_;
  double node_locality_delay_;
  std::unordered_map<std::uint32_t, MissedOpportunities> opportunities_by_job_;
  std::pair<VmId, Seconds> last_off_switch_heartbeat_{{}, infinite_time};
};

SchedulerPolicy describe_policy() {
  return {{.name = "capacity",
           .help = "Hadoop's CapacityScheduler: the next container goes to the earliest job of the queue "
                   "that uses the smallest fraction of its capacity, with delay scheduling.",
           .parameters = {&locality_delay_parameter},
           .yarn_defaults = {.containers_per_heartbeat = 100, .max_master_fraction = 0.1}},
          make_scheduler<CapacityScheduler>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
