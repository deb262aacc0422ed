#pragma once

#include <cstddef>
#include <string>

#include "cli/commands.hpp"
#include "core/units.hpp"

namespace pherosweep {

/// The estimated requirements of a sweep's remaining runs.
struct JobRequirements {
  std::size_t run_count = 0;
  Seconds cpu_time;  ///< the total of all runs
  Seconds max_run_time;
  bool is_lower_bound = false;  ///< the times are lower bounds, because no pilot run finished
  double memory_bytes = 0;      ///< the peak of rank 0, which is the largest
  bool has_stale_runs = false;
};

/// Returns the sbatch command that runs the sweep of `request`, with its task count, memory and time limit.
std::string format_sbatch_line(const PlanRequest& request, const JobRequirements& requirements);

}  // namespace pherosweep
