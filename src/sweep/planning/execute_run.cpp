#include "sweep/planning/execute_run.hpp"

#include <exception>
#include <new>

#include "core/clock.hpp"
#include "scenario/simulate_repeat.hpp"

namespace pherosweep {

RunRecord execute_run(const PreparedScenario& prepared, const Sweep& sweep, std::size_t row,
                      ExecutionOptions options) {
  const Seconds start_time = get_wall_time();
  RunRecord record{compute_simulation_id(prepared.scenario_hash, sweep, row), "", {}};
  try {
    options.budget = sweep.budget;
    record.result = simulate_repeat(prepared, sweep.seed, row % sweep.repeat_count, options);
    return record;
  } catch (const std::bad_alloc&) {
    record.error = "the run ran out of memory";
  } catch (const std::exception& error) {
    record.error = error.what();
  } catch (...) {
    record.error.clear();
  }
  if (record.error.empty()) record.error = "the run threw an exception without a message";
  record.result.metrics.cpu_time = (get_wall_time() - start_time).value;
  return record;
}

}  // namespace pherosweep
