#include "policies/common/map_assignment_problem.hpp"

#include <algorithm>
#include <tuple>

namespace pherosweep {
namespace {

/// Counts the blocks of a split per VM and per rack. One instance is reused for successive splits.
class LocalityCounter {
 public:
  explicit LocalityCounter(const Cluster& cluster)
      : cluster_(cluster), by_vm_(cluster.worker_count), by_rack_(cluster.racks.size()) {}

  /// Counts the split of `map`. Returns the VMs that store, cache or last read any of its blocks.
  const std::vector<VmId>& count_blocks(const InputFile& input, TaskId map) {
    for (const VmId vm : candidate_vms_) by_vm_[vm] = {}, by_rack_[cluster_.vms[vm].rack] = {};
    candidate_vms_.clear();
    for (const BlockSlice& slice : input.get_slices(map)) {
      for (const VmId vm : input.get_replicas(slice.block)) {
        ++get_vm_count(vm).block_count;
        RackCount& rack = by_rack_[cluster_.vms[vm].rack];
        rack.block_count += std::exchange(rack.last_slice, &slice) == &slice ? 0 : 1;
      }
      for (const VmId vm : input.get_cached_vms(slice.block)) {
        VmCount& vm_count = get_vm_count(vm);
        ++vm_count.block_count;
        const RackCount& rack = by_rack_[cluster_.vms[vm].rack];
        vm_count.cached_off_rack_count += rack.last_slice == &slice ? 0 : 1;
      }
      if (const std::optional<VmId> vm = input.get_last_reader(slice.block);
          vm && !input.is_stored_on(slice.block, *vm))
        ++get_vm_count(*vm).fetched_count;
    }
    return candidate_vms_;
  }

  int get_node_local_count(VmId vm) const { return by_vm_[vm].block_count; }
  int get_fetched_count(VmId vm) const { return by_vm_[vm].fetched_count; }
  int get_rack_local_count(VmId vm) const {
    return by_rack_[cluster_.vms[vm].rack].block_count + by_vm_[vm].cached_off_rack_count;
  }

 private:
  struct VmCount {
    bool is_listed = false;
    int block_count = 0;
    int cached_off_rack_count = 0;
    int fetched_count = 0;
  };
  VmCount& get_vm_count(VmId vm) {
    if (!std::exchange(by_vm_[vm].is_listed, true)) candidate_vms_.push_back(vm);
    return by_vm_[vm];
  }
  struct RackCount {
    int block_count = 0;
    const BlockSlice* last_slice = nullptr;
  };

  const Cluster& cluster_;
  IdVector<VmId, VmCount> by_vm_;
  IdVector<RackId, RackCount> by_rack_;
  std::vector<VmId> candidate_vms_;
};

ChoiceCost make_choice_cost(int remote_count, int off_rack_count) {
  return {static_cast<std::uint16_t>(remote_count), static_cast<std::uint16_t>(off_rack_count)};
}

/// The sort key of an item: first by decreasing regret (the added cost if its best VMs are full), then by
/// increasing number of best VMs. Grouping items of equal candidate count also makes the branches of the tour
/// construction predictable.
struct RegretKey {
  RegretKey(std::span<const Candidate> candidates, ChoiceCost unassigned_cost)
      : candidate_count(candidates.size()) {
    std::uint16_t best_cost = unassigned_cost.primary;
    for (const Candidate& candidate : candidates) best_cost = std::min(best_cost, candidate.cost.primary);
    std::uint16_t second_best_cost = unassigned_cost.primary;
    for (const Candidate& candidate : candidates) {
      if (candidate.cost.primary == best_cost) {
        ++best_count;
      } else {
        second_best_cost = std::min(second_best_cost, candidate.cost.primary);
      }
    }
    negative_regret = best_cost - second_best_cost;
  }
  auto operator<=>(const RegretKey&) const = default;

  int negative_regret = 0;
  int best_count = 0;
  std::size_t candidate_count;
};

}  // namespace

ChoiceCost count_remote_blocks(const InputFile& input, TaskId map, VmId vm, const Cluster& cluster) {
  int remote_count = 0;
  int off_rack_count = 0;
  for (const BlockSlice& slice : input.get_slices(map)) {
    Locality best_locality = input.is_stored_on(slice.block, vm) ? Locality::node : Locality::off_rack;
    for (const VmId replica_vm : input.get_replicas(slice.block)) {
      best_locality = std::min(best_locality, cluster.get_locality(replica_vm, vm));
    }
    remote_count += best_locality == Locality::node ? 0 : 1;
    off_rack_count += best_locality == Locality::off_rack ? 1 : 0;
  }
  return make_choice_cost(remote_count, off_rack_count);
}

ChoiceCost get_unassigned_cost(const InputFile& input, TaskId map) {
  const auto block_count = static_cast<int>(input.get_slices(map).size());
  return make_choice_cost(block_count, block_count);
}

MapAssignmentProblem::MapAssignmentProblem(const Job& job, const IdVector<VmId, float>& quotas,
                                           const Cluster& cluster)
    : bins(cluster.worker_count) {
  LocalityCounter counter(cluster);
  AssignmentProblem unordered_problem;
  std::vector<std::tuple<RegretKey, std::size_t, TaskId>> order;
  std::vector<Candidate> candidates;
  for (const TaskId map : make_id_range<TaskId>(job.input.get_split_count())) {
    if (!job.waiting_maps.contains(map)) continue;
    const auto block_count = static_cast<int>(job.input.get_slices(map).size());
    candidates.clear();
    for (const VmId vm : counter.count_blocks(job.input, map)) {
      if (quotas[vm] == 0) continue;
      const std::uint32_t bin = bins.get_or_add_bin(vm, quotas[vm], problem);
      // A split that is entirely rack-local counts as a quarter of a node-local block. A split that the VM
      // was the last to fetch counts as half of one, because repeated fetches bring it into the cache.
      const float heuristic =
          static_cast<float>(counter.get_node_local_count(vm)) +
          static_cast<float>(counter.get_fetched_count(vm)) / static_cast<float>(2 * block_count) +
          static_cast<float>(counter.get_rack_local_count(vm)) / static_cast<float>(4 * block_count);
      candidates.push_back({bin,
                            make_choice_cost(block_count - counter.get_node_local_count(vm),
                                             block_count - counter.get_rack_local_count(vm)),
                            heuristic});
    }
    const ChoiceCost unassigned_cost = get_unassigned_cost(job.input, map);
    order.emplace_back(RegretKey(candidates, unassigned_cost), unordered_problem.get_item_count(), map);
    unordered_problem.add_item(candidates, unassigned_cost);
  }
  std::ranges::sort(order);
  problem.candidates.reserve(unordered_problem.candidates.size());
  for (const auto& [regret_key, index, map] : order) {
    problem.add_item(unordered_problem.get_candidates(index), unordered_problem.unassigned_costs[index]);
    maps.push_back(map);
  }
}

}  // namespace pherosweep
