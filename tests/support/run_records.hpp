#pragma once

#include "results/journal/record_codec.hpp"

namespace pherosweep {

/// Returns a record with `simulation_id` jobs, and with an error if `simulation_id` is odd.
inline RunRecord make_numbered_record(std::size_t simulation_id) {
  RunRecord record{simulation_id, simulation_id % 2 == 0 ? "" : "injected error", {}};
  record.result.metrics.makespan = 0.1 * static_cast<double>(simulation_id);
  record.result.jobs.assign(simulation_id, {.latency = 7});
  return record;
}

}  // namespace pherosweep
