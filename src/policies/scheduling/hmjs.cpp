#include <algorithm>
#include <boost/container/flat_map.hpp>
#include <tuple>

#include "policies/ordered_scheduler.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// Limits the cost of an offer. Candidates come from the jobs that use least memory.
constexpr std::size_t max_candidate_count = 64;
/// Beyond these numbers of containers per VM or of search states, the choice of the first container hardly
/// affects the packing, so the search stops.
constexpr std::int64_t max_packed_containers = 64;
constexpr std::size_t max_memoized_states = 2000;

/// Computes the minimum resources of a VM left unused by any multiset of containers of `container_sizes`.
class ContainerPacker {
 public:
  ContainerPacker(Resources vm_capacity, const std::vector<Resources>& container_sizes)
      : vm_capacity_(vm_capacity), container_sizes_(container_sizes) {}

  /// Returns the minimum of the idle vCPU fraction plus the idle memory fraction, multiplied by the VM's
  /// vCPUs and memory so that ties are exact.
  double compute_min_waste(Resources free_resources) {
    if (const auto it = min_waste_cache_.find(free_resources); it != min_waste_cache_.end())
      return it->second;
    double min_waste = static_cast<double>(free_resources.vcpus) * vm_capacity_.memory.to_double() +
                       free_resources.memory.to_double() * static_cast<double>(vm_capacity_.vcpus);
    for (const Resources container : container_sizes_) {
      if (free_resources.count_fitting(container) > max_packed_containers ||
          min_waste_cache_.size() > max_memoized_states)
        return 0;
      if (free_resources.can_fit(container))
        min_waste = std::min(min_waste, compute_min_waste(free_resources - container));
    }
    return min_waste_cache_[free_resources] = min_waste;
  }

 private:
  Resources vm_capacity_;
  const std::vector<Resources>& container_sizes_;
  boost::container::flat_map<Resources, double, ResourcesOrder> min_waste_cache_;
};

/// HMJS, which the thesis cites as a baseline, reconstructed from the thesis's description: each VM gets the
/// combination of different jobs' containers that packs its vCPUs and memory best.
///
/// Each offer grants one container of such a combination. Ties are broken by jobs.order, then reducers before
/// maps as in Hadoop, then map locality, then the job that uses least memory.
class HmjsScheduler : public OrderedScheduler {
 public:
  explicit HmjsScheduler(const SchedulerInputs& inputs) : OrderedScheduler(inputs.view) {}

  std::optional<Grant> offer(VmId vm) override {
    const Resources free_resources = view().free_resources[vm];
    collect_candidates(vm);
    ContainerPacker packer(view().cluster.vms[vm].resources, container_sizes_);
    const auto get_sort_key = [&](const Candidate& candidate) {
      return std::tuple(
          container_sizes_.size() > 1 ? packer.compute_min_waste(free_resources - candidate.container) : 0,
          view().job(candidate.grant.job).priority, candidate.grant.kind == TaskKind::map,
          candidate.locality);
    };
    const auto best_candidate = std::ranges::min_element(
        candidates_,
        [&](const Candidate& lhs, const Candidate& rhs) { return get_sort_key(lhs) < get_sort_key(rhs); });
    return best_candidate == candidates_.end() ? std::nullopt : std::optional(best_candidate->grant);
  }

 private:
  struct Candidate {
    Grant grant;
    Resources container;
    Locality locality = Locality::node;
  };

  void collect_candidates(VmId vm) {
    candidates_.clear();
    container_sizes_.clear();
    for (const SortKey& sort_key : get_runnable_jobs()) {
      const JobId id = sort_key.job;
      const Job& job = view().job(id);
      if (const std::optional<Grant> retry_or_speculation = find_retry_or_speculation(id, vm)) {
        candidates_.push_back({*retry_or_speculation, job.get_container(retry_or_speculation->kind)});
      }
      if (job.has_reducer_for(view().free_resources[vm]))
        candidates_.push_back({{id, TaskKind::reduce}, job.reduce_container});
      if (job.has_map_for(view().free_resources[vm])) {
        const NearestMap nearest = nearest_map(job, vm, view().cluster);
        candidates_.push_back({{id, TaskKind::map, nearest.map}, job.map_container, nearest.locality});
      }
      if (candidates_.size() >= max_candidate_count) break;
    }
    for (const Candidate& candidate : candidates_) {
      if (!std::ranges::contains(container_sizes_, candidate.container))
        container_sizes_.push_back(candidate.container);
    }
  }

  std::vector<Candidate> candidates_;
  std::vector<Resources> container_sizes_;
};

SchedulerPolicy describe_policy() {
  return {{.name = "hmjs",
           .help = "Packs each VM with the containers of different jobs that leave least of its vCPUs and "
                   "memory idle."},
          make_scheduler<HmjsScheduler>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
