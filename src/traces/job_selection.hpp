#pragma once

#include "traces/profiling/recorded_cluster.hpp"
#include "traces/trace.hpp"

namespace pherosweep {

/// Selects the jobs of a trace that run, scales their sizes and arrival rate, and describes the cluster from
/// which their profiles are derived.
struct JobSelection {
  Seconds from;
  Seconds until = infinite_time;
  double size_scale = 1;
  double rate_scale = 1;
  RecordedCluster recorded_cluster;

  auto operator<=>(const JobSelection&) const = default;
};

/// Returns the parameters that are read only if workload.trace is set.
const Parameters& get_job_selection_parameters();
JobSelection read_job_selection(const Settings& settings);

/// Throws InputError if `selection` matches no job of `trace`, or if a job history in `trace` is truncated.
Workload select_jobs(const Trace& trace, const JobSelection& selection);

}  // namespace pherosweep
