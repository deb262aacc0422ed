#pragma once

#include "sweep/planning/run_index.hpp"

namespace pherosweep {

/// The metrics of a run that say how much of its workload was processed.
struct WorkCounts {
  double completed_jobs = 0;
  double incomplete_jobs = 0;  ///< failed or dropped
  double shed_bytes = 0;
};

/// Returns the completion of a successful run of `combination`, from 0 to 1: the fraction of its jobs that
/// completed, times the fraction of its input that was not shed. A failed run counts as 0.
double compute_completion(const WorkCounts& counts, const RunIndex& runs, std::size_t combination);

/// Rounds a mean completion, so that the order of its summation cannot decide a comparison.
double round_completion(double completion);

/// Returns whether incomplete work can improve `metric`. False for the metrics that count such work.
bool depends_on_completion(const MetricColumn<Metrics>& metric);

}  // namespace pherosweep
