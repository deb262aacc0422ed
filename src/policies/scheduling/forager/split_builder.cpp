#include "policies/scheduling/forager/split_builder.hpp"

#include <algorithm>
#include <tuple>

namespace pherosweep {

SplitBuilder::SplitBuilder(const Job& job, PendingBlockIndex& block_index, const LoadForecast& load,
                           const View& view, VmId reader, std::size_t scan_counter)
    : job_(job),
      block_index_(block_index),
      load_(load),
      view_(view),
      reader_(reader),
      speed_(load.get_speed(job, TaskKind::map, reader)),
      scan_counter_(scan_counter) {}

double SplitBuilder::get_local_drain_rate(const PendingBlockIndex::VmBlocks& vm_blocks) const {
  const auto container_count =
      static_cast<double>(view_.cluster.vms[vm_blocks.vm].resources.count_fitting(job_.map_container));
  return container_count * view_.cluster.get_speed_factor(vm_blocks.vm) /
         static_cast<double>(vm_blocks.slice_count);
}

std::optional<SplitBuilder::Source> SplitBuilder::select_best_source(
    std::span<const PendingBlockIndex::VmBlocks> candidates, std::size_t slice_count) const {
  constexpr std::size_t max_scan_count = 24;
  std::optional<Source> best_source;
  std::tuple<double, bool, double> best_rank;
  std::size_t position = candidates.empty() ? 0 : scan_counter_ * max_scan_count % candidates.size();
  for (std::size_t step = 0, scanned_count = 0; step < candidates.size() && scanned_count < max_scan_count;
       ++step) {
    const PendingBlockIndex::VmBlocks& vm_blocks = candidates[position];
    if (++position == candidates.size()) position = 0;
    if (vm_blocks.slice_count == 0 || vm_blocks.vm == reader_) continue;
    ++scanned_count;
    const double utilization = get_utilization(vm_blocks.vm);
    const std::tuple rank(std::max(1.0, utilization), vm_blocks.slice_count < slice_count,
                          get_local_drain_rate(vm_blocks));
    if (best_source && rank >= best_rank) continue;
    best_source = {vm_blocks.vm, utilization};
    best_rank = rank;
  }
  return best_source;
}

std::optional<SplitBuilder::Source> SplitBuilder::find_rack_local_source(std::size_t slice_count) const {
  return select_best_source(block_index_.get_vm_blocks(view_.cluster.vms[reader_].rack), slice_count);
}

std::optional<SplitBuilder::Source> SplitBuilder::find_any_source(std::size_t slice_count) const {
  return select_best_source(block_index_.get_vm_blocks(), slice_count);
}

std::optional<VmId> SplitBuilder::find_nearest_source(std::size_t slice_count) const {
  if (block_index_.count_slices_on(reader_) > 0) return reader_;
  std::optional<Source> source = find_rack_local_source(slice_count);
  if (!source) source = find_any_source(slice_count);
  return source ? std::optional(source->vm) : std::nullopt;
}

VmId SplitBuilder::choose_replica(BlockId block) const {
  if (job_.input.is_stored_on(block, reader_)) return reader_;
  const std::span<const VmId> replicas = job_.input.get_replicas(block);
  const auto get_rank = [&](VmId vm) {
    return std::tuple(view_.lost_vms[vm], view_.cluster.get_locality(vm, reader_), get_utilization(vm));
  };
  return *std::ranges::min_element(replicas,
                                   [&](VmId lhs, VmId rhs) { return get_rank(lhs) < get_rank(rhs); });
}

Grant SplitBuilder::build_split(std::optional<VmId> preferred_source) {
  if (!preferred_source) preferred_source = find_nearest_source(1);
  const PendingBlockIndex::SliceId seed_slice = block_index_.take_next(preferred_source);
  Grant grant{job_.id, TaskKind::map, block_index_.get_location(seed_slice).map};
  const std::size_t slice_count = job_.input.get_slices(grant.map).size();
  std::optional<VmId> source = preferred_source;
  for (std::uint32_t index = 0; index < slice_count; ++index) {
    const PendingBlockIndex::SliceId current_slice = block_index_.get_slice_id({grant.map, index});
    if (current_slice == seed_slice) {
      grant.read_assignments.push_back(
          {{grant.map, index},
           preferred_source ? *preferred_source : choose_replica(block_index_.get_slice(seed_slice).block)});
      continue;
    }
    if (!source || block_index_.count_slices_on(*source) == 0)
      source = find_nearest_source(slice_count - index);
    const std::optional<PendingBlockIndex::SliceId> replacement_slice =
        source ? block_index_.take_same_size(current_slice, *source) : std::nullopt;
    if (replacement_slice) {
      grant.read_assignments.push_back({block_index_.get_location(*replacement_slice), *source});
      block_index_.swap_slices(current_slice, *replacement_slice);
    } else {
      block_index_.take_slice(current_slice);
      grant.read_assignments.push_back(
          {{grant.map, index}, choose_replica(block_index_.get_slice(current_slice).block)});
    }
  }
  block_index_.finish_split();
  return grant;
}

}  // namespace pherosweep
