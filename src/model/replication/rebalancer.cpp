#include "model/replication/rebalancer.hpp"

#include <vector>

namespace pherosweep {

void Rebalancer::rebalance(Seconds now) {
  next_time_ = now + hdfs_.get_placement().get_rebalancing_period();
  if (jobs_.get_active_job_count() == 0 || copier_.get_active_migration_count() > 0) return;
  std::vector<Dataset> datasets;
  for (const DatasetId id : hdfs_.get_dataset_ids()) {
    const JobState* job = hdfs_.find_job(id);
    if (const InputFile* input = hdfs_.find_input(id))
      datasets.push_back({id, *input, job == nullptr ? nullptr : &job->waiting_maps});
  }
  for (const BlockCopy& move : hdfs_.get_placement().plan_rebalancing(datasets))
    copier_.start_copy(TransferType::migration, move);
}

void Rebalancer::on_migration_complete(const TransferManager::Completion& transfer) {
  const BlockCopy copy = copier_.end_copy(transfer, transfer.bytes);
  if (InputFile* input = hdfs_.find_input(copy.block.dataset))
    input->move_replica(copy.block.block, copy.from, copy.to);
}

}  // namespace pherosweep
