#pragma once

#include <string>
#include <vector>

#include "sweep/planning/run_index.hpp"

namespace pherosweep {

/// Estimates for a whole sweep, extrapolated from a sample of its runs.
struct PilotEstimate {
  std::size_t timed_count = 0;
  /// The ratio of measured to estimated CPU time over the whole sweep, and its standard error.
  double time_scale = 0;
  double time_scale_error = 0;
  /// True if no run finished within the time limit, which makes all of these estimates lower bounds.
  bool is_lower_bound = false;
  Seconds max_run_time;
  double jobs_per_run = 0;
  double rounds_per_run = 0;
  Bytes baseline_memory;
  Bytes peak_memory;
  std::size_t failed_count = 0;
  std::string first_failure;
};

/// Times runs on one thread for at most `time_limit`: first the most expensive run, then runs sampled in
/// proportion to their combination's estimated cost. `remaining_repeats` is indexed by combination, and must
/// have a nonzero element.
PilotEstimate run_pilot(const ValidatedSweep& runs, const std::vector<std::uint32_t>& remaining_repeats,
                        Seconds time_limit);

}  // namespace pherosweep
