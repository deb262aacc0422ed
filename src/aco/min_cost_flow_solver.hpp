#pragma once

#include "aco/assignment_problem.hpp"

namespace pherosweep {

/// Returns an optimal tour, computed as a minimum-cost flow from items to bins. Unlike an ant, the solver may
/// leave an item unassigned although one of its bins has capacity.
Tour solve_min_cost_flow(const AssignmentProblem& problem);

}  // namespace pherosweep
