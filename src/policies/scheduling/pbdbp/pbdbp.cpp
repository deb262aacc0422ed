#include <algorithm>

#include "policies/common/map_lookup.hpp"
#include "policies/ordered_scheduler.hpp"
#include "policies/registry.hpp"
#include "policies/scheduling/pbdbp/pbdbp_ranking.hpp"

namespace pherosweep {
namespace {

/// PBDBP's scheduler (thesis, 3.4.2): a map runs locally on one of the best 20% of VMs, or else locally on
/// another VM, or else non-locally.
///
/// Departure: the thesis iterates over the maps, whereas YARN offers VMs, so a VM takes a map only if no VM
/// earlier in that order has free resources for it. Jobs share the cluster as under `fair`, and VMs are
/// reranked every sample period.
class PbdbpScheduler : public OrderedScheduler {
 public:
  explicit PbdbpScheduler(const SchedulerInputs& inputs)
      : OrderedScheduler(inputs.view), ranking_(inputs.view) {}

  void on_map_finished(const MapReport& report) override { ranking_.record_map(report); }

 private:
  std::optional<TaskId> choose_map(JobId id, VmId vm) override {
    if (view().now >= next_ranking_time_) {
      is_top_ranked_ = ranking_.select_top_quintile();
      next_ranking_time_ = view().now + sample_period;
    }
    const Job& job = view().job(id);
    const auto make_no_free_replica_filter = [&](bool is_top_only) {
      return [&, is_top_only](TaskId map) {
        const std::span<const VmId> replica_vms = job.input.hints(map);
        return std::ranges::none_of(replica_vms, [&](VmId replica_vm) {
          return (!is_top_only || is_top_ranked_[replica_vm] != 0) &&
                 view().free_resources[replica_vm].can_fit(job.map_container) && should_wait_for(replica_vm);
        });
      };
    };
    const PendingMaps& maps = job.waiting_maps;
    if (const auto map = is_top_ranked_[vm] != 0 ? maps.find_local(vm)
                                                 : maps.find_local(vm, make_no_free_replica_filter(true)))
      return map;
    return find_rack_local_or_any(maps, view().cluster.vms[vm].rack, make_no_free_replica_filter(false));
  }

  PbdbpRanking ranking_;
  IdVector<VmId, std::uint8_t> is_top_ranked_;
  Seconds next_ranking_time_;
};

SchedulerPolicy describe_policy() {
  return {{.name = "pbdbp",
           .help = "The thesis's scheduler for busy disks: a map runs locally on the best 20% of the VMs, or "
                   "else locally on another VM, or else anywhere."},
          make_scheduler<PbdbpScheduler>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
