#pragma once

#include "traces/profiling/recorded_cluster.hpp"
#include "traces/trace.hpp"

namespace pherosweep {

/// Returns a JobSpec with a profile for each recorded job, in trace order, with submission times relative to
/// the earliest. docs/validation.md describes the method. A job that did not succeed keeps its successful
/// tasks, and ends in failure.
std::vector<JobSpec> profile_jobs(const Trace& trace, const RecordedCluster& cluster);

}  // namespace pherosweep
