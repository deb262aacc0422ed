#include "model/faults/replication_monitor.hpp"

#include <algorithm>

namespace pherosweep {
namespace {

constexpr int max_replication_streams = 2;

std::optional<VmId> find_lost_replica(const InputFile& input, BlockId block, const VmMask& lost_vms) {
  const std::span<const VmId> replicas = input.get_replicas(block);
  const auto it = std::ranges::find_if(replicas, [&](VmId vm) { return lost_vms[vm] != 0; });
  return it == replicas.end() ? std::nullopt : std::optional(*it);
}

}  // namespace

void ReplicationMonitor::replicate_lost_blocks(VmId vm) {
  for (const DatasetId dataset : hdfs_.get_dataset_ids()) {
    const InputFile* input = hdfs_.find_input(dataset);
    for (const BlockId block : make_id_range<BlockId>(input == nullptr ? 0 : input->get_block_count())) {
      const std::span<const VmId> replicas = input->get_replicas(block);
      if (std::ranges::contains(replicas, vm)) enqueue_block({dataset, block});
    }
  }
}

void ReplicationMonitor::on_copy_ended(const TransferManager::Completion& transfer, Bytes transferred_bytes) {
  const BlockCopy copy = copier_.end_copy(transfer, transferred_bytes);
  const VmMask& lost_vms = view_.lost_vms;
  --state_by_source_[copy.from].stream_count;
  InputFile* input = hdfs_.find_input(copy.block.dataset);
  if (const auto lost_replica =
          input == nullptr ? std::nullopt : find_lost_replica(*input, copy.block.block, lost_vms)) {
    const bool is_complete = transferred_bytes == transfer.bytes && !liveness_.is_stopped(copy.to);
    if (!is_complete || !input->move_replica(copy.block.block, *lost_replica, copy.to))
      enqueue_block(copy.block);
  }
  start_copies(copy.from);
}

void ReplicationMonitor::enqueue_block(DatasetBlock block) {
  const auto get_load = [&](VmId vm) {
    return std::ssize(state_by_source_[vm].pending_blocks) + state_by_source_[vm].stream_count;
  };
  std::optional<VmId> source;
  for (const VmId vm : hdfs_.find_input(block.dataset)->get_replicas(block.block)) {
    if (!liveness_.is_stopped(vm) && (!source || get_load(vm) < get_load(*source))) source = vm;
  }
  if (!source) return;
  state_by_source_[*source].pending_blocks.push_back(block);
  start_copies(*source);
}

void ReplicationMonitor::start_copies(VmId vm) {
  SourceState& source_state = state_by_source_[vm];
  while (source_state.stream_count < max_replication_streams && !source_state.pending_blocks.empty()) {
    const DatasetBlock block = source_state.pending_blocks.front();
    source_state.pending_blocks.pop_front();
    const InputFile* input = hdfs_.find_input(block.dataset);
    if (input == nullptr || !find_lost_replica(*input, block.block, view_.lost_vms)) continue;
    const std::span<const VmId> replicas = input->get_replicas(block.block);
    if (liveness_.is_stopped(vm) || !std::ranges::contains(replicas, vm)) {
      enqueue_block(block);
    } else if (const std::optional<VmId> target =
                   placement_.choose_additional_target(vm, replicas, random_)) {
      ++source_state.stream_count;
      copier_.start_copy(TransferType::repair, {block, vm, *target});
    }
  }
}

}  // namespace pherosweep
