#include "model/fault_config.hpp"

#include "core/parameter_table.hpp"

namespace pherosweep {
namespace {

const Parameter stragglers_parameter(
    {.name = "faults.stragglers",
     .fallback = "0",
     .minimum = "0",
     .maximum = "1",
     .role = ParameterRole::condition,
     .help = "Probability that an attempt is a straggler, which computes slowly."});
const Parameter task_failures_parameter(
    {.name = "faults.task_failures",
     .fallback = "0",
     .minimum = "0",
     .maximum = "1",
     .role = ParameterRole::condition,
     .help = "Probability that an attempt fails, at a random point of its input."});
const Parameter lost_nodes_parameter(
    {.name = "faults.lost_nodes",
     .kind = Kind::whole,
     .fallback = "0",
     .minimum = "0",
     .maximum = "60000",
     .role = ParameterRole::condition,
     .help = "Number of random workers that fail permanently, losing their tasks and data."});

bool has_stragglers(const Settings& settings) {
  return settings.get_number(stragglers_parameter) > 0;
}

bool has_node_failures(const Settings& settings) {
  return settings.get_number(lost_nodes_parameter) > 0;
}

bool can_attempts_fail(const Settings& settings) {
  return settings.get_number(task_failures_parameter) > 0 || has_node_failures(settings);
}

const ParameterTable<FaultConfig> fault_table{
    {&FaultConfig::straggler_probability, stragglers_parameter},
    {&FaultConfig::straggler_slowdown,
     {.name = "faults.slowdown",
      .fallback = "5",
      .minimum = "1",
      .maximum = "1000",
      .role = ParameterRole::condition,
      .help = "Factor by which a straggler's compute time grows."},
     has_stragglers},
    {&FaultConfig::task_failure_probability, task_failures_parameter},
    {&FaultConfig::max_task_failures,
     {.name = "faults.attempts",
      .kind = Kind::whole,
      .fallback = "4",
      .minimum = "1",
      .maximum = "100",
      .help = "Number of failures of one task at which its job fails."},
     can_attempts_fail},
    {&FaultConfig::node_failure_count, lost_nodes_parameter},
    {&FaultConfig::first_failure_time,
     {.name = "faults.first_loss",
      .dimension = Dimension::time,
      .fallback = "1 min",
      .minimum = "0",
      .maximum = "365 d",
      .role = ParameterRole::condition,
      .help = "Time from the first job submission to the first node failure."},
     has_node_failures},
    {&FaultConfig::failure_interval,
     {.name = "faults.loss_interval",
      .dimension = Dimension::time,
      .fallback = "1 min",
      .minimum = "0",
      .maximum = "365 d",
      .role = ParameterRole::condition,
      .help = "Time between two node failures."},
     has_node_failures},
    {&FaultConfig::node_timeout,
     {.name = "faults.node_timeout",
      .dimension = Dimension::time,
      .fallback = "10 min",
      .minimum = "0",
      .maximum = "365 d",
      .help = "Time without heartbeats after which a node's tasks run again. Its blocks are re-replicated 30 "
              "s later."},
     has_node_failures},
    {&FaultConfig::fetch_timeout,
     {.name = "faults.fetch_timeout",
      .dimension = Dimension::time,
      .fallback = "3 min",
      .minimum = "0",
      .maximum = "365 d",
      .help = "Time from an unanswered fetch until the failed node's maps run again."},
     has_node_failures}};

}  // namespace

Parameters get_fault_parameters(const Settings* settings) {
  return fault_table.get_parameters(settings);
}

const Parameter& get_lost_nodes_parameter() {
  return lost_nodes_parameter;
}

FaultConfig read_fault_config(const Settings& settings) {
  return fault_table.read(settings);
}

InjectedFault::InjectedFault(const FaultConfig& faults, RandomKey attempt_key) {
  if ((attempt_key / 0).uniform_real() < faults.straggler_probability)
    speed_factor = 1 / faults.straggler_slowdown;
  if ((attempt_key / 1).uniform_real() < faults.task_failure_probability)
    failure_fraction = (attempt_key / 2).uniform_real();
}

}  // namespace pherosweep
