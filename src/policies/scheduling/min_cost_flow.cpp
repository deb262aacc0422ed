#include "aco/min_cost_flow_solver.hpp"
#include "policies/common/planning_scheduler.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// IDLACO with an exact solver in place of ACO. Scheduling as a minimum-cost flow comes from Quincy (Isard
/// and others, SOSP 2009). Departures from Quincy: each job has its own flow problem, and no task is
/// preempted.
class MinCostFlowScheduler : public PlanningScheduler {
 public:
  explicit MinCostFlowScheduler(const SchedulerInputs& inputs) : PlanningScheduler(inputs, true) {}

 private:
  std::vector<std::uint16_t> choose_vms(const Job& /*job*/, const MapAssignmentProblem& assignment) override {
    return solve_min_cost_flow(assignment.problem).choices;
  }
};

SchedulerPolicy describe_policy() {
  return {{.name = "min_cost_flow",
           .help = "Like idlaco, but solves the map assignment exactly, as a minimum-cost flow."},
          make_scheduler<MinCostFlowScheduler>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
