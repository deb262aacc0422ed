#include "model/replication/cache_manager.hpp"

namespace pherosweep {

void CacheManager::on_slice_read(const AttemptState& map, const BlockSlice& slice, VmId source) {
  JobState& job = jobs_.get_job(map.job);
  const DatasetBlock block{job.dataset, slice.block};
  job.input.record_read(slice.block, map.vm);
  if (source == map.vm) return cache_.record_access(map.vm, block, jobs_.get_round_index());
  if (slice.bytes < job.input.get_block_size(slice.block)) return;
  std::vector<DatasetBlock> evicted_blocks;
  const bool is_admitted =
      cache_.try_admit(map.vm, block, slice.bytes, jobs_.get_round_index(), evicted_blocks);
  for (const DatasetBlock evicted_block : evicted_blocks) {
    if (InputFile* input = hdfs_.find_input(evicted_block.dataset))
      input->remove_cached_vm(evicted_block.block, map.vm);
  }
  // The VM has just received the bytes, so the fill uses only its disk.
  if (is_admitted) copier_.start_copy(TransferType::cache_fill, {block, map.vm, map.vm});
}

void CacheManager::on_fill_complete(const TransferManager::Completion& transfer) {
  const BlockCopy copy = copier_.end_copy(transfer, transfer.bytes);
  InputFile* input = hdfs_.find_input(copy.block.dataset);
  if (input != nullptr && cache_.contains(copy.to, copy.block))
    input->add_cached_vm(copy.block.block, copy.to);
}

}  // namespace pherosweep
