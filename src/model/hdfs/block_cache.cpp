#include "model/hdfs/block_cache.hpp"

namespace pherosweep {
namespace {

std::uint64_t make_block_key(DatasetBlock block) {
  return std::uint64_t{block.dataset.value} << 32 | block.block.value;
}

}  // namespace

bool BlockCache::try_admit(VmId vm, DatasetBlock block, Bytes bytes, int round,
                           std::vector<DatasetBlock>& evicted_blocks) {
  if (bytes > capacity_) return false;
  VmCache& cache = vm_caches_[vm];
  AccessRecord& record = cache.record_by_block[make_block_key(block)];
  if (++record.fetch_count < fetch_threshold_ || record.is_cached) return false;
  while (cache.used_bytes + bytes > capacity_) {
    const Entry lru_entry = cache.entries.front();
    if (lru_entry.last_read_round + 1 >= round) return false;
    evicted_blocks.push_back(lru_entry.block);
    cache.record_by_block.erase(make_block_key(lru_entry.block));
    cache.used_bytes -= lru_entry.bytes;
    cache.entries.pop_front();
  }
  cache.used_bytes += bytes;
  record.is_cached = true;
  record.entry = cache.entries.insert(cache.entries.end(), {block, bytes, round});
  return true;
}

bool BlockCache::contains(VmId vm, DatasetBlock block) const {
  const auto it = vm_caches_[vm].record_by_block.find(make_block_key(block));
  return it != vm_caches_[vm].record_by_block.end() && it->second.is_cached;
}

void BlockCache::record_access(VmId vm, DatasetBlock block, int round) {
  if (!contains(vm, block)) return;
  VmCache& cache = vm_caches_[vm];
  const auto entry = cache.record_by_block.at(make_block_key(block)).entry;
  entry->last_read_round = round;
  cache.entries.splice(cache.entries.end(), cache.entries, entry);
}

}  // namespace pherosweep
