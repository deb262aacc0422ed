#pragma once

#include <cstddef>
#include <string>

#include "model/metrics.hpp"
#include "model/simulation/execution_options.hpp"
#include "sweep/planning/run_index.hpp"

namespace pherosweep {

/// The outcome of one run of a sweep.
struct RunRecord {
  SimulationId simulation = 0;
  std::string error;  ///< the reason for the failure; empty if the run succeeded
  RunResult result;   ///< only `metrics.cpu_time` is set if the run failed

  bool is_ok() const { return error.empty(); }
  /// Returns null if the run failed.
  const Metrics* get_metrics() const { return is_ok() ? &result.metrics : nullptr; }
};

/// Simulates `row` of `sweep` within the sweep's budget. Any exception is caught and recorded as a failure.
RunRecord execute_run(const PreparedScenario& prepared, const Sweep& sweep, std::size_t row,
                      ExecutionOptions options);

}  // namespace pherosweep
