#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "sweep/planning/run_queue.hpp"

namespace pherosweep {

/// Tracks the runs assigned to each rank, and chooses which runs the master sends next.
///
/// Each thread has short runs queued behind its current run, so that it never waits for a message. When no
/// unassigned run remains for an idle thread, queued runs are revoked and reassigned, so a wrong time
/// estimate cannot leave runs waiting on a busy rank.
class LoadBalancer {
 public:
  /// `thread_counts` is indexed by rank.
  LoadBalancer(const ValidatedSweep& runs, RunQueue& run_queue,
               const std::vector<std::size_t>& thread_counts);

  struct DispatchPlan {
    /// Pairs of a rank and the runs to send to it.
    std::vector<std::pair<std::size_t, std::vector<std::size_t>>> batches;
    std::vector<std::size_t> ranks_to_revoke;  ///< ranks that must return their queued runs
    bool is_last = false;                      ///< no unassigned run remains
  };
  DispatchPlan assign_runs();

  /// Removes the assignment of `simulation` and returns its run, or nothing if it was not assigned to `rank`.
  std::optional<std::size_t> complete_run(std::size_t rank, SimulationId simulation);
  /// Returns `runs`, which `rank` gave up in response to a revocation, to the run queue.
  void requeue_runs(std::size_t rank, const std::vector<std::size_t>& runs);

 private:
  struct RankState {
    std::size_t thread_count;
    std::size_t assigned_count = 0;
    Seconds expected_time{};  ///< the total of the assigned runs
    bool is_revoke_pending = false;
    std::vector<std::size_t> batch{};
  };
  struct RunAssignment {
    std::size_t run;
    std::size_t rank;
    Seconds expected_time;
  };

  /// Assigns runs from `pop_run` in round-robin order to the ranks that satisfy `needs_run`. Returns whether
  /// `pop_run` was exhausted first.
  template <class Predicate, class RunSource>
  bool assign_round_robin(Predicate needs_run, RunSource pop_run);

  const ValidatedSweep& runs_;
  RunQueue& run_queue_;
  std::vector<RankState> ranks_;
  std::unordered_map<SimulationId, RunAssignment> assignments_;
};

}  // namespace pherosweep
