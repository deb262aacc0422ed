#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "policies/registry.hpp"
#include "support/policies/constant_interference.hpp"
#include "support/policies/scripted_placement.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {

/// Drives a scheduler on a cluster that is small enough to compute by hand: four equal VMs, each on its own
/// host and with capacity for two maps. VMs 0 and 2 share one rack, and VMs 1 and 3 the other.
class Arena : private PolicyServices {
 public:
  /// `policy_settings` sets parameters that are not in the parameter registry.
  explicit Arena(const SchedulerPolicy& policy, const Assignments& assignments = {},
                 const SettingList& policy_settings = {});

  /// Submits the default job, with reducer containers as large as its map containers, after applying
  /// `modify_job`. Block i has its replicas on the VMs in `replicas_by_block[i]`; all blocks must have the
  /// same number of replicas. Advances the time by one second.
  void submit(const std::vector<std::vector<int>>& replicas_by_block, int requested_reducer_count = 0,
              const std::function<void(Job&)>& modify_job = {});
  /// Offers `vm` to the scheduler and applies any grant. Returns a description such as "job 0 map 2", "job 0
  /// map 2 on 3", "job 1 reduce" or "pass".
  std::string offer(int vm);
  const Grant& get_last_grant() const { return last_grant_; }
  /// Advances the time by `seconds` and runs the reviews that become due. Returns the last non-empty orders.
  Orders advance_time(double seconds);
  /// Returns the attempts that have been granted.
  std::vector<RunningAttempt>& get_running_tasks() { return running_tasks_; }
  Scheduler& get_scheduler() { return *scheduler_; }
  /// Sets the free resources of `vm` to zero.
  void fill_vm(int vm) { view_.free_resources[VmId{static_cast<std::size_t>(vm)}] = {}; }
  const Cluster& get_cluster() const { return cluster_; }
  View& get_view() { return view_; }
  Job& get_job(std::size_t job_index) { return jobs_.at(job_index); }
  /// Applies `policy` to the first job. Returns each split's blocks and preferred VMs, such as "0 5 on 0; 3 4
  /// on 0 1 2".
  std::string format_splits(const GroupingPolicy& policy);
  template <class Interface>
  std::unique_ptr<Interface> make_policy(const PolicyDescriptor<Interface>& policy) {
    return policy.make({view_, settings_, *this});
  }

 private:
  Tour solve(const AssignmentProblem& problem, const AcoOptions& options) override;

  Settings settings_;
  SimulationConfig config_;
  Cluster cluster_;
  View view_;
  std::deque<JobSpec> job_specs_;
  std::deque<Job> jobs_;
  std::vector<RunningAttempt> running_tasks_;
  Grant last_grant_{};
  std::unique_ptr<Scheduler> scheduler_;
};

}  // namespace pherosweep
