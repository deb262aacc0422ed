#include <algorithm>
#include <numeric>

#include "model/cluster/weighted_mix.hpp"
#include "policies/common/replica_assignment.hpp"
#include "policies/common/vm_ranking.hpp"
#include "policies/grouping/block_slicing.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// The second interpretation of IDLACO (thesis, 4.4.3): ACO chooses the set of blocks of each split.
///
/// Each VM is the preferred host of a number of splits proportional to its performance. An item is a block,
/// and its candidates are its replica VMs whose splits are not yet full. An unassigned block costs one
/// non-local read, and fills a split in the rack of one of its replicas if possible.
class ColonyGrouping : public Grouping {
 public:
  explicit ColonyGrouping(const SchedulerInputs& inputs)
      : view_(inputs.view),
        services_(inputs.colonies),
        options_(read_aco_options(inputs.settings)),
        ranking_(inputs.view),
        slices_per_split_(
            static_cast<std::size_t>(std::max(1.0, view_.config.split_size / view_.config.block_size))) {}

  std::vector<InputSplit> create_splits(const Job& job) override {
    std::vector<InputSplit> splits;
    services_.measure_planning_time([&] { splits = build_splits(assign_slices(job)); });
    return splits;
  }

 private:
  using SlicesByVm = IdVector<VmId, std::vector<BlockSlice>>;
  using Quotas = IdVector<VmId, std::size_t>;

  /// Returns each VM's slice count, which is a multiple of `slices_per_split_` for all VMs but one. A VM that
  /// stores fewer slices than one split has its weight reduced in proportion.
  Quotas compute_quotas(const Job& job, const std::vector<BlockSlice>& slices) const {
    const IdVector<VmId, double> performance = ranking_.compute_performance(job.map_container);
    IdVector<VmId, double> weights(performance.size());
    for (const BlockSlice& slice : slices) {
      for (const VmId vm : job.input.get_replicas(slice.block)) ++weights[vm];
    }
    for (const VmId vm : weights.get_ids())
      weights[vm] = performance[vm] * std::min(weights[vm], static_cast<double>(slices_per_split_));
    if (*std::ranges::max_element(weights) == 0) weights = performance;
    const std::size_t split_count = (slices.size() + slices_per_split_ - 1) / slices_per_split_;
    Quotas quotas;
    for (const std::size_t count : apportion(weights, split_count))
      quotas.push_back(count * slices_per_split_);
    *std::ranges::max_element(quotas) -= split_count * slices_per_split_ - slices.size();
    return quotas;
  }

  SlicesByVm assign_slices(const Job& job) {
    const std::vector<BlockSlice> slices = slice_blocks(job.input, view_.config.split_size);
    const Quotas quotas = compute_quotas(job, slices);
    SlicesByVm assignments(quotas.size());
    std::vector<BlockSlice> unassigned;
    for (const auto& [slice_index, replica_vm] :
         assign_replicas(job.input, slices, quotas, services_, options_))
      (replica_vm ? assignments[*replica_vm] : unassigned).push_back(slices[slice_index]);
    assign_remaining_slices(assignments, quotas, unassigned, job.input);
    return assignments;
  }

  void assign_remaining_slices(SlicesByVm& assignments, const Quotas& quotas,
                               const std::vector<BlockSlice>& unassigned, const InputFile& input) const {
    const Cluster& cluster = view_.cluster;
    IdVector<RackId, std::vector<VmId>> free_slots(cluster.racks.size());
    for (const VmId vm : assignments.get_ids()) {
      std::vector<VmId>& rack_slots = free_slots[cluster.vms[vm].rack];
      rack_slots.insert(rack_slots.end(), quotas[vm] - assignments[vm].size(), vm);
    }
    const auto assign_slice = [&](const BlockSlice& slice, std::vector<VmId>& rack_slots) {
      assignments[rack_slots.back()].push_back(slice);
      rack_slots.pop_back();
    };
    std::vector<BlockSlice> off_rack_slices;
    for (const BlockSlice& slice : unassigned) {
      std::vector<VmId>* best_rack_slots = nullptr;
      for (const VmId vm : input.get_replicas(slice.block)) {
        std::vector<VmId>& rack_slots = free_slots[cluster.vms[vm].rack];
        if (best_rack_slots == nullptr || rack_slots.size() > best_rack_slots->size())
          best_rack_slots = &rack_slots;
      }
      best_rack_slots->empty() ? off_rack_slices.push_back(slice) : assign_slice(slice, *best_rack_slots);
    }
    for (std::vector<VmId>& rack_slots : free_slots) {
      for (; !rack_slots.empty(); off_rack_slices.pop_back())
        assign_slice(off_rack_slices.back(), rack_slots);
    }
  }

  /// Distributes each VM's slices round-robin over its splits, which spreads remote reads over the whole job.
  std::vector<InputSplit> build_splits(const SlicesByVm& assignments) const {
    std::vector<InputSplit> splits;
    for (const VmId vm : assignments.get_ids()) {
      const std::size_t first_split = splits.size();
      const std::size_t full_split_count = assignments[vm].size() / slices_per_split_;
      splits.resize(first_split + (assignments[vm].size() + slices_per_split_ - 1) / slices_per_split_,
                    {{}, {vm}});
      for (std::size_t index = 0; index < assignments[vm].size(); ++index) {
        splits[first_split +
               (index < full_split_count * slices_per_split_ ? index % full_split_count : full_split_count)]
            .slices.push_back(assignments[vm][index]);
      }
    }
    return splits;
  }

  const View& view_;
  PolicyServices& services_;
  AcoOptions options_;
  VmRanking ranking_;
  std::size_t slices_per_split_;
};

GroupingPolicy describe_policy() {
  return {{.name = "colony",
           .help = "Ant colonies choose each split's blocks, so that the blocks are on one VM and faster VMs "
                   "get more splits.",
           .parameters = get_aco_parameters(),
           .uses_colonies = true},
          make_policy<ColonyGrouping, Grouping>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
