#pragma once

#include <optional>
#include <vector>

#include "model/scenario.hpp"
#include "model/state/hdfs_state.hpp"
#include "model/state/job_table.hpp"
#include "model/state/node_liveness.hpp"

namespace pherosweep {

/// Creates the state of a submitted job: its input, splits, deadline, queue and priority.
class JobSubmitter {
 public:
  JobSubmitter(View& view, JobTable& jobs, HdfsState& hdfs, const NodeLiveness& liveness,
               const Scenario& scenario, const JobOrder& job_order, Grouping& grouping,
               bool uses_phase_scheduling, RandomKey key);

  /// Adds a job of `spec` that reads `dataset` and is submitted now.
  const JobState& submit_job(DatasetId dataset, const JobSpec& spec);

 private:
  void prepare_input(JobState& job);
  InputFile make_recorded_input(const JobProfile& profile, RandomKey key);
  /// Returns whether the map output, spills and output of `spec`, spread evenly over the workers, fit.
  bool fits_in_page_cache(const JobSpec& spec, bool is_recorded) const;
  Seconds get_relative_deadline(const Job& job) const;

  View& view_;
  JobTable& jobs_;
  HdfsState& hdfs_;
  const NodeLiveness& liveness_;
  const JobOrder& job_order_;
  Grouping& grouping_;
  bool uses_phase_scheduling_;
  RandomKey key_;
  StageEstimator estimator_;
  std::vector<std::optional<VmId>> vm_by_recorded_node_;
};

}  // namespace pherosweep
