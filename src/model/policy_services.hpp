#pragma once

#include <functional>

#include "aco/aco_search.hpp"
#include "core/random.hpp"

namespace pherosweep {

/// Runs searches for a policy, and accounts for their cost. solve() runs ant colony optimization on the run's
/// threads.
class PolicyServices {
 public:
  virtual ~PolicyServices() = default;
  virtual Tour solve(const AssignmentProblem& problem, const AcoOptions& options) = 0;
  /// Calls `plan`, and counts its CPU time as planning_time.
  virtual void measure_planning_time(const std::function<void()>& plan) { plan(); }
  /// Returns a new random key, for a search that does not use solve().
  virtual RandomKey next_random_key() { return RandomKey(); }
  /// Charges `tour_count` candidate solutions of a search that does not use solve() to budget.tours. Throws
  /// if the budget is exceeded or the run is stopped.
  virtual void charge_search_budget(double /*tour_count*/) {}
};

}  // namespace pherosweep
