#pragma once

#include <list>
#include <unordered_map>
#include <vector>

#include "core/units.hpp"
#include "model/ids.hpp"

namespace pherosweep {

struct DatasetBlock {
  DatasetId dataset;
  BlockId block;
  auto operator<=>(const DatasetBlock&) const = default;
};

/// Decides which remote blocks each VM caches on its disk (thesis, 4.4.3).
///
/// A block is admitted once the VM has fetched it `fetch_threshold` times, if there is capacity. It becomes
/// evictable after a whole round without a read on that VM. Other blocks are never evicted: rounds read
/// cyclically, so plain LRU would get no hits.
class BlockCache {
 public:
  BlockCache(std::size_t worker_count, Bytes capacity, int fetch_threshold)
      : capacity_(capacity),
        fetch_threshold_(fetch_threshold),
        vm_caches_(capacity.value > 0 ? worker_count : 0) {}

  /// Records that `vm` fetched `block`, and returns whether the block is admitted. Appends the blocks that it
  /// evicts to `evicted_blocks`, even if it returns false.
  bool try_admit(VmId vm, DatasetBlock block, Bytes bytes, int round,
                 std::vector<DatasetBlock>& evicted_blocks);
  bool contains(VmId vm, DatasetBlock block) const;
  /// Records a local read of `block`. No-op unless `vm` caches the block.
  void record_access(VmId vm, DatasetBlock block, int round);

 private:
  struct Entry {
    DatasetBlock block;
    Bytes bytes;
    int last_read_round;
  };
  struct AccessRecord {
    int fetch_count = 0;
    bool is_cached = false;
    std::list<Entry>::iterator entry;
  };
  struct VmCache {
    Bytes used_bytes;
    std::list<Entry> entries;  ///< least recently read first
    std::unordered_map<std::uint64_t, AccessRecord> record_by_block;
  };

  Bytes capacity_;
  int fetch_threshold_;
  IdVector<VmId, VmCache> vm_caches_;
};

}  // namespace pherosweep
