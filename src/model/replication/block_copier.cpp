#include "model/replication/block_copier.hpp"

namespace pherosweep {

void BlockCopier::start_copy(TransferType type, const BlockCopy& copy) {
  Path path = cluster_.get_read_path(copy.from, copy.to);
  if (cluster_.vms[copy.to].disk != path.front()) path.push_back(cluster_.vms[copy.to].disk);
  const CopyId id = copies_.acquire();
  copies_[id] = copy;
  ++active_copy_count_;
  if (type == TransferType::migration) ++active_migration_count_;
  transfers_.start({no_attempt, type, hdfs_.find_input(copy.block.dataset)->get_block_size(copy.block.block),
                    path, infinite_rate, id.value});
}

BlockCopy BlockCopier::end_copy(const TransferManager::Completion& transfer, Bytes transferred_bytes) {
  const CopyId id{transfer.tag};
  copies_.release(id);
  --active_copy_count_;
  if (transfer.type == TransferType::migration) --active_migration_count_;
  (transfer.type == TransferType::migration ? metrics_.migration_bytes
   : transfer.type == TransferType::repair  ? metrics_.repair_bytes
                                            : metrics_.cache_bytes) += transferred_bytes.to_double();
  return copies_[id];
}

}  // namespace pherosweep
