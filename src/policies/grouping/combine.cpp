#include <algorithm>
#include <map>
#include <set>

#include "policies/grouping/block_slicing.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// Hadoop's CombineFileInputFormat, with the split size as its maximum and no minimum sizes. Departure: nodes
/// and racks are visited in order of id, whereas Hadoop's order depends on the hashes of their names.
class CombineSplitBuilder {
 public:
  CombineSplitBuilder(const InputFile& input, const View& view)
      : input_(input),
        cluster_(view.cluster),
        max_split_size_(view.config.split_size),
        slices_(slice_blocks(input, max_split_size_)),
        is_assigned_(slices_.size()) {
    for (std::size_t slice_index = 0; slice_index < slices_.size(); ++slice_index) {
      for (const VmId vm : input.get_replicas(slices_[slice_index].block)) {
        nodes_[vm].slice_indices.push_back(slice_index);
        std::vector<std::size_t>& rack_slices = racks_[cluster_.vms[vm].rack].slice_indices;
        if (rack_slices.empty() || rack_slices.back() != slice_index) rack_slices.push_back(slice_index);
      }
    }
    for (auto& [vm, node] : nodes_) {
      node.hosts = {vm};
      racks_[cluster_.vms[vm].rack].hosts.push_back(vm);
    }
  }

  std::vector<InputSplit> build_splits() && {
    build_round_robin(nodes_, [&](const std::vector<std::size_t>& remainder) {
      for (const std::size_t slice_index : remainder) is_assigned_[slice_index] = false;
    });
    std::vector<std::size_t> overflow;
    build_round_robin(racks_,
                      [&](const std::vector<std::size_t>& remainder) { overflow.append_range(remainder); });
    for (const std::size_t slice_index : overflow) is_assigned_[slice_index] = false;
    for (SlicePool overflow_pool{overflow}; overflow_pool.next_index < overflow_pool.slice_indices.size();) {
      const std::vector<std::size_t> split = collect_slices(overflow_pool).first;
      add_split(split, get_hosts_in_replica_racks(split));
    }
    return std::move(splits_);
  }

 private:
  struct SlicePool {
    std::vector<std::size_t> slice_indices;
    std::vector<VmId> hosts{};
    std::size_t next_index = 0;
  };

  /// Takes unassigned slices from `pool` until their size reaches `max_split_size_`. Returns their indices,
  /// and whether that size was reached.
  std::pair<std::vector<std::size_t>, bool> collect_slices(SlicePool& pool) {
    std::vector<std::size_t> split;
    Bytes size;
    for (; pool.next_index < pool.slice_indices.size() && size < max_split_size_; ++pool.next_index) {
      const std::size_t slice_index = pool.slice_indices[pool.next_index];
      if (is_assigned_[slice_index]) continue;
      is_assigned_[slice_index] = true;
      split.push_back(slice_index);
      size += slices_[slice_index].bytes;
    }
    return {split, size >= max_split_size_};
  }

  /// Visits `pools` round-robin and builds one split per visit. A pool with too few slices for a full split
  /// passes them to `on_remainder` and is not visited again.
  template <class Key, class RemainderHandler>
  void build_round_robin(std::map<Key, SlicePool>& pools, RemainderHandler on_remainder) {
    std::vector<SlicePool*> active_pools;
    active_pools.reserve(pools.size());
    for (auto& entry : pools) active_pools.push_back(&entry.second);
    while (!active_pools.empty()) {
      for (SlicePool*& pool : active_pools) {
        const auto [split, is_full] = collect_slices(*pool);
        is_full ? add_split(split, pool->hosts) : on_remainder(split);
        if (!is_full) pool = nullptr;
      }
      std::erase(active_pools, nullptr);
    }
  }

  std::vector<VmId> get_hosts_in_replica_racks(const std::vector<std::size_t>& split) const {
    std::set<VmId> hosts;
    for (const std::size_t slice_index : split) {
      for (const VmId vm : input_.get_replicas(slices_[slice_index].block)) {
        const std::vector<VmId>& rack_hosts = racks_.at(cluster_.vms[vm].rack).hosts;
        hosts.insert(rack_hosts.begin(), rack_hosts.end());
      }
    }
    return {hosts.begin(), hosts.end()};
  }

  void add_split(const std::vector<std::size_t>& split, std::vector<VmId> hosts) {
    InputSplit& input_split = splits_.emplace_back(InputSplit{{}, std::move(hosts)});
    for (const std::size_t slice_index : split) input_split.slices.push_back(slices_[slice_index]);
  }

  const InputFile& input_;
  const Cluster& cluster_;
  Bytes max_split_size_;
  std::vector<BlockSlice> slices_;
  std::vector<bool> is_assigned_;
  std::map<VmId, SlicePool> nodes_;
  std::map<RackId, SlicePool> racks_;
  std::vector<InputSplit> splits_;
};

class CombineGrouping : public Grouping {
 public:
  explicit CombineGrouping(const SchedulerInputs& inputs) : view_(inputs.view) {}
  std::vector<InputSplit> create_splits(const Job& job) override {
    return CombineSplitBuilder(job.input, view_).build_splits();
  }

 private:
  const View& view_;
};

GroupingPolicy describe_policy() {
  return {{.name = "combine",
           .help = "Hadoop's CombineFileInputFormat: blocks of one node, or else of one rack."},
          make_policy<CombineGrouping, Grouping>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
