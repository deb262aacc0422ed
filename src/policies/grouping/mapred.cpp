#include <algorithm>

#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// Hadoop's older mapred.FileInputFormat: blocks in file order, with preferred hosts chosen from the whole
/// split. Racks are ranked by the bytes of the split that they store, then the VMs within each rack, and the
/// split gets as many preferred hosts as a block has replicas. Departure: Hadoop breaks ties by identity
/// hash; here the rack or VM that appears first in the split wins.
class MapredGrouping : public Grouping {
 public:
  explicit MapredGrouping(const SchedulerInputs& inputs)
      : cluster_(inputs.view.cluster),
        vm_totals_(cluster_.worker_count),
        rack_totals_(cluster_.racks.size()) {}

  std::vector<InputSplit> create_splits(const Job& job) override {
    std::vector<InputSplit> splits;
    for (const TaskId map : make_id_range<TaskId>(job.input.get_split_count())) {
      const std::span<const BlockSlice> slices = job.input.get_slices(map);
      splits.push_back({{slices.begin(), slices.end()}, choose_preferred_hosts(job.input, slices)});
    }
    return splits;
  }

 private:
  /// The bytes of the current split on one VM or rack.
  struct ByteTotal {
    Bytes bytes;
    std::size_t order = 0;  ///< rank of the first appearance in the split
    const BlockSlice* last_slice = nullptr;

    /// Counts `slice` once, however many of its replicas are on this VM or rack.
    void add_slice(const BlockSlice& slice, std::size_t next_order) {
      if (last_slice == nullptr) order = next_order;
      if (std::exchange(last_slice, &slice) != &slice) bytes += slice.bytes;
    }
    std::pair<std::int64_t, std::size_t> get_rank() const { return {-bytes.value, order}; }
  };

  std::vector<VmId> choose_preferred_hosts(const InputFile& input, std::span<const BlockSlice> slices) {
    const std::span<const VmId> last_replicas = input.get_replicas(slices.back().block);
    if (slices.size() == 1) return {last_replicas.begin(), last_replicas.end()};
    std::vector<VmId> vms;
    for (const BlockSlice& slice : slices) {
      for (const VmId vm : input.get_replicas(slice.block)) {
        if (vm_totals_[vm].last_slice == nullptr) vms.push_back(vm);
        vm_totals_[vm].add_slice(slice, vms.size());
        rack_totals_[cluster_.vms[vm].rack].add_slice(slice, vms.size());
      }
    }
    std::ranges::sort(vms, {}, [&](VmId vm) {
      return std::pair(rack_totals_[cluster_.vms[vm].rack].get_rank(), vm_totals_[vm].get_rank());
    });
    for (const VmId vm : vms) vm_totals_[vm] = rack_totals_[cluster_.vms[vm].rack] = {};
    return {vms.begin(), vms.begin() + std::ssize(last_replicas)};
  }

  const Cluster& cluster_;
  IdVector<VmId, ByteTotal> vm_totals_;
  IdVector<RackId, ByteTotal> rack_totals_;
};

GroupingPolicy describe_policy() {
  return {{.name = "mapred",
           .help = "Hadoop's older mapred.FileInputFormat: blocks in file order, with location hints on the "
                   "racks and nodes that store most of the split."},
          make_policy<MapredGrouping, Grouping>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
