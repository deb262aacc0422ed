#pragma once

#include <memory>
#include <span>

#include "model/hdfs/placement.hpp"
#include "model/scheduler.hpp"
#include "model/speculator.hpp"
#include "model/state/job_table.hpp"

namespace pherosweep {

// Checks of every value that a policy returns, before the model uses it. Each throws std::logic_error, which
// fails the run, with the values involved.

/// `offered_vm` is the VM whose offer `grant` answers.
void validate_grant(const Grant& grant, const View& view, VmId offered_vm);
/// Checks the swap that `grant.read_assignments[index]` requests, after the swaps of the earlier assignments.
void validate_slice_swap(const Grant& grant, std::uint32_t index, const JobState& job);
void validate_orders(const Orders& orders, const JobTable& jobs);
void validate_review_time(Seconds review_time);
void validate_headroom(Resources headroom, JobId job);
void validate_scheduler_metrics(const SchedulerMetrics& metrics);
void validate_priority(double priority, JobId job);
void validate_speculation(const Speculator::Decision& decision, const JobState& job);
void validate_splits(std::span<const InputSplit> splits, const Job& job, const Cluster& cluster);
void validate_aco_input(const AssignmentProblem& problem, const AcoOptions& options);

/// Wraps `placement` so that each of its results is checked.
std::unique_ptr<Placement> make_validated_placement(std::unique_ptr<Placement> placement,
                                                    const Cluster& cluster);

}  // namespace pherosweep
