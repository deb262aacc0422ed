#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "model/hdfs/placement.hpp"
#include "model/state/job_state.hpp"
#include "model/view.hpp"

namespace pherosweep {

/// The NameNode's state: the input file of each dataset, and the placement policy. A dataset is the input of
/// one of the workload's jobs. The job owns the file while it runs, and this class retains it between rounds.
class HdfsState {
 public:
  HdfsState(const View& view, Placement& placement) : view_(view), placement_(placement) {}

  Placement& get_placement() { return placement_; }
  /// Returns the number of replicas that a block written now gets.
  std::size_t get_replica_count() const {
    return std::min({view_.config.replication, view_.cluster.worker_count, placement_.get_max_replicas()});
  }

  /// Adds the dataset of `job`, whose input has just been created.
  void add_dataset(JobState& job) { datasets_.push_back({&job, nullptr}); }
  /// Moves the input that an earlier round retained into `job`.
  void restore_input(JobState& job) {
    DatasetState& dataset = datasets_[job.dataset];
    job.input = std::move(*std::exchange(dataset.retained_input, nullptr));
    dataset.job = &job;
  }
  /// Called when `job` ends. Takes over its input if `should_retain`.
  void release_input(JobState& job, bool should_retain) {
    datasets_[job.dataset] = {nullptr,
                              should_retain ? std::make_unique<InputFile>(std::move(job.input)) : nullptr};
  }

  auto get_dataset_ids() const { return datasets_.get_ids(); }
  /// Returns the job that is reading dataset `id`, or null.
  const JobState* find_job(DatasetId id) const { return datasets_[id].job; }
  /// Returns null once no job will read dataset `id` again.
  InputFile* find_input(DatasetId id) {
    return datasets_[id].job == nullptr ? datasets_[id].retained_input.get() : &datasets_[id].job->input;
  }

 private:
  struct DatasetState {
    JobState* job = nullptr;
    std::unique_ptr<InputFile> retained_input;
  };

  const View& view_;
  Placement& placement_;
  IdVector<DatasetId, DatasetState> datasets_;
};

}  // namespace pherosweep
