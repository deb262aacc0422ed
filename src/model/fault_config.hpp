#pragma once

#include <cstddef>

#include "core/random.hpp"
#include "core/settings.hpp"

namespace pherosweep {

/// The faults that are injected into a run.
struct FaultConfig {
  double straggler_probability = 0;
  double straggler_slowdown = 1;
  double task_failure_probability = 0;
  int max_task_failures = 0;  ///< a job fails when one task has failed this many times
  std::size_t node_failure_count = 0;
  Seconds first_failure_time;
  Seconds failure_interval;
  Seconds node_timeout;
  Seconds fetch_timeout;
};

/// Returns the fault parameters on which a run with `settings` depends, or all of them if `settings` is null.
Parameters get_fault_parameters(const Settings* settings);
const Parameter& get_lost_nodes_parameter();
FaultConfig read_fault_config(const Settings& settings);

/// The faults sampled for one attempt. Policies cannot see them.
struct InjectedFault {
  double speed_factor = 1;      ///< multiplies the attempt's compute speed
  double failure_fraction = 1;  ///< fraction of the input at which the attempt fails; 1 for no failure

  InjectedFault() = default;
  InjectedFault(const FaultConfig& faults, RandomKey attempt_key);
};

}  // namespace pherosweep
