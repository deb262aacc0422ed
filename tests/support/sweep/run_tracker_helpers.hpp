#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "support/sweep/sweep_helpers.hpp"
#include "sweep/planning/run_tracker.hpp"

namespace pherosweep {

/// Records `latency` as the job latency of `run`, or a failure if it is NaN.
inline void record_latency(RunTracker& tracker, std::size_t run, double latency) {
  Metrics metrics;
  metrics.job_latency = latency;
  tracker.record_result(run, std::isnan(latency) ? nullptr : &metrics);
}

/// Records `latencies` as the results of the first runs, where NaN is a failure, and returns the first letter
/// of each row's status: ok, failed, dropped or pending.
inline std::string get_status_codes(const std::string& repeats, const std::vector<double>& latencies) {
  const SweepFixture fixture("repeats: " + repeats);
  RunTracker tracker(fixture.validated_sweep);
  for (std::size_t run = 0; run < latencies.size(); ++run) record_latency(tracker, run, latencies[run]);
  std::string status_codes;
  for (std::size_t row = 0; row < fixture.sweep.get_row_count(); ++row)
    status_codes += run_status_names.get_name(tracker.get_row_status(row))[0];
  return status_codes;
}

}  // namespace pherosweep
