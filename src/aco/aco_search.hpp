#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "aco/aco_options.hpp"
#include "aco/assignment_problem.hpp"
#include "core/random.hpp"
#include "core/units.hpp"

namespace pherosweep {

/// The primary cost of one colony's tours in one iteration.
struct IterationRecord {
  int colony;
  int iteration;
  double best;  ///< lowest cost up to this iteration
  double mean;
};

struct AcoResult {
  Tour best_tour;
  std::vector<IterationRecord> history;
  std::int64_t choice_count = 0;
  Seconds elapsed;
  Seconds helper_cpu_time;  ///< CPU time of the threads other than the caller's
};

/// Searches for a low-cost tour by ant colony optimization (ACO). The colonies run in parallel on up to
/// `thread_count` OpenMP threads, and all adopt the overall best tour at each exchange. The result does not
/// depend on `thread_count`.
///
/// An ant selects a candidate with probability proportional to pheromone^alpha x heuristic^beta x the
/// remaining capacity of its bin. If beta is 0, only the pheromone counts, among the bins that are not full.
/// After each iteration the pheromone evaporates, and the iteration's best tour (the local update) and the
/// best tour so far (the global update) each deposit half of the new pheromone.
///
/// The search ends at the first exchange at which every item has its cheapest choice, since that tour is
/// optimal. A stop request on `stop_token` ends the search within one iteration, with an invalid result.
AcoResult run_aco(const AssignmentProblem& problem, const AcoOptions& options, RandomKey key,
                  int thread_count, const std::stop_token& stop_token = {});

}  // namespace pherosweep
