#include "model/hdfs/input_file.hpp"

#include <algorithm>
#include <stdexcept>

namespace pherosweep {
namespace {

/// Hadoop's SPLIT_SLOP: the last split may be up to this multiple of the split size.
constexpr double split_slop = 1.1;
/// Hadoop's JobSplitWriter keeps at most this many locations per split.
constexpr std::size_t max_preferred_hosts = 10;

}  // namespace

InputFile::InputFile(Bytes size, const SimulationConfig& config, std::size_t replica_count,
                     Placement& placement, RandomKey key)
    : size_(size), block_size_(config.block_size), key_(key / "reads"), replica_count_(replica_count) {
  place_blocks(static_cast<std::size_t>((size.value + block_size_.value - 1) / block_size_.value), placement,
               key);
  create_splits(config.split_size);
}

InputFile::InputFile(std::span<const Bytes> block_sizes, const SimulationConfig& config,
                     std::size_t replica_count, Placement& placement, RandomKey key)
    : key_(key / "reads"), replica_count_(replica_count) {
  for (const Bytes bytes : block_sizes) block_ends_.push_back(size_ += bytes);
  place_blocks(block_sizes.size(), placement, key);
  if (config.blocks_per_split == 0) {
    create_splits(config.split_size);
    return;
  }
  for (Bytes offset; offset < size_;) {
    const Bytes end =
        block_ends_[BlockId{std::min(block_sizes.size(), slices_.size() + config.blocks_per_split) - 1}];
    add_split(offset, end - offset);
    offset = end;
  }
}

void InputFile::place_blocks(std::size_t block_count, Placement& placement, RandomKey key) {
  replicas_.resize(block_count * replica_count_);
  slices_.reserve(block_count);
  RandomStream random(key / "placement");
  for (std::size_t block = 0; block < block_count; ++block) {
    placement.choose_targets(std::nullopt, random,
                             {replicas_.data() + block * replica_count_, replica_count_});
  }
}

void InputFile::create_splits(Bytes split_size) {
  splits_.reserve(static_cast<std::size_t>(size_ / split_size) + 1);
  Bytes offset;
  for (; (size_ - offset) / split_size > split_slop; offset += split_size) add_split(offset, split_size);
  add_split(offset, size_ - offset);
  if (splits_.back().bytes > splits_.front().bytes) {
    std::ranges::rotate(splits_, splits_.end() - 1);
  }
}

/// `offset` must be the end of the previous split.
void InputFile::add_split(Bytes offset, Bytes bytes) {
  const auto first_slice_index = static_cast<std::uint32_t>(slices_.size());
  for (Bytes position = offset; position < offset + bytes; position += slices_.back().bytes) {
    BlockId block = slices_.empty() ? BlockId{0} : slices_.back().block;
    if (get_block_end(block) == position) ++block.value;
    slices_.push_back({block, std::min(offset + bytes, get_block_end(block)) - position});
  }
  splits_.push_back(
      {first_slice_index, static_cast<std::uint32_t>(slices_.size()) - first_slice_index, offset, bytes});
}

void InputFile::set_replicas(BlockId block, std::span<const VmId> replica_vms) {
  const std::span<VmId> replicas(replicas_.data() + block.value * replica_count_, replica_count_);
  for (std::size_t index = 0; index < std::min(replica_vms.size(), replicas.size()); ++index) {
    std::ranges::replace(replicas, replica_vms[index], VmId(replicas[index]));
    replicas[index] = replica_vms[index];
  }
}

void InputFile::replace_splits(std::vector<InputSplit> input_splits) {
  slices_.clear();
  splits_.clear();
  std::vector<std::pair<SplitExtent, InputSplit*>> sorted_splits;
  Bytes offset;
  for (InputSplit& input_split : input_splits) {
    SplitExtent split{static_cast<std::uint32_t>(slices_.size()),
                      static_cast<std::uint32_t>(input_split.slices.size()),
                      offset,
                      {}};
    for (const BlockSlice& slice : input_split.slices) split.bytes += slices_.emplace_back(slice).bytes;
    offset += split.bytes;
    input_split.preferred_hosts.resize(std::min(input_split.preferred_hosts.size(), max_preferred_hosts));
    sorted_splits.emplace_back(split, &input_split);
  }

  std::ranges::stable_sort(
      sorted_splits, [](const auto& lhs, const auto& rhs) { return lhs.first.bytes > rhs.first.bytes; });
  preferred_hosts_.clear();
  for (const auto& [split, input_split] : sorted_splits) {
    splits_.push_back(split);
    preferred_hosts_.push_back(std::move(input_split->preferred_hosts));
  }
}

void InputFile::record_read(BlockId block, VmId reader) {
  cache_info_.resize(get_block_count());
  cache_info_[block].last_reader = reader;
}

void InputFile::add_cached_vm(BlockId block, VmId vm) {
  cache_info_.resize(get_block_count());
  if (!is_stored_on(block, vm)) cache_info_[block].cached_vms.push_back(vm);
}

void InputFile::remove_cached_vm(BlockId block, VmId vm) {
  if (cache_info_.empty()) return;
  auto& cached_vms = cache_info_[block].cached_vms;
  cached_vms.erase(std::ranges::remove(cached_vms, vm).begin(), cached_vms.end());
}

bool InputFile::move_replica(BlockId block, VmId from, VmId to) {
  const std::span<VmId> replica_vms(replicas_.data() + block.value * replica_count_, replica_count_);
  const auto it = std::ranges::find(replica_vms, from);
  if (it == replica_vms.end() || std::ranges::contains(replica_vms, to)) return false;
  if (preferred_hosts_.empty()) {
    IdVector<TaskId, std::vector<VmId>> frozen_hosts;
    for (const TaskId map : splits_.get_ids()) frozen_hosts.emplace_back(std::from_range, hints(map));
    preferred_hosts_ = std::move(frozen_hosts);
    has_frozen_preferred_hosts_ = true;
  }
  *it = to;
  remove_cached_vm(block, to);
  needs_grouping_ = true;
  return true;
}

bool InputFile::consume_regroup_flag() {
  if (std::exchange(has_frozen_preferred_hosts_, false)) preferred_hosts_.clear();
  return std::exchange(needs_grouping_, false) && size_.value > 0;
}

bool InputFile::is_stored_on(BlockId block, VmId vm) const {
  const auto contains_vm = [&](std::span<const VmId> vms) { return std::ranges::contains(vms, vm); };
  return contains_vm(get_replicas(block)) || contains_vm(get_cached_vms(block));
}

Bytes InputFile::get_proportional_bytes(TaskId map, Bytes total) const {
  const auto get_prefix_bytes = [&](Bytes offset) {
    return offset == size_ ? total : round_to_bytes(total.to_double() * (offset / size_));
  };
  const SplitExtent& split = splits_[map];
  return size_.value == 0 ? total
                          : get_prefix_bytes(split.offset + split.bytes) - get_prefix_bytes(split.offset);
}

std::optional<VmId> InputFile::find_nearest_replica(BlockId block, VmId reader, const Cluster& cluster,
                                                    const VmMask& lost_vms) const {
  if (is_stored_on(block, reader)) return reader;
  boost::container::small_vector<VmId, 8> nearest_replicas;
  Locality best_locality = Locality::off_rack;
  for (const VmId replica_vm : get_replicas(block)) {
    const Locality locality = cluster.get_locality(replica_vm, reader);
    if (lost_vms[replica_vm] != 0 || locality > best_locality) continue;
    if (std::exchange(best_locality, locality) > locality) nearest_replicas.clear();
    nearest_replicas.push_back(replica_vm);
  }
  if (nearest_replicas.empty()) return std::nullopt;
  return nearest_replicas[nearest_replicas.size() == 1
                              ? 0
                              : RandomStream(key_ / block.value).uniform_index(nearest_replicas.size())];
}

}  // namespace pherosweep
