#pragma once

#include "aco/min_cost_flow_solver.hpp"
#include "model/simulation/simulation.hpp"

namespace pherosweep {

/// Simulates a scenario and records the number of non-local blocks in the scheduler's first plan, which
/// covers the whole first job, and in the optimal plan.
struct AcoOptimalityGap {
  AcoOptimalityGap(Scenario scenario, RandomKey key) {
    SolverSpy spy(*this);
    scenario.make_scheduler = [&spy, create_scheduler = scenario.make_scheduler](const View& view,
                                                                                 PolicyServices& services) {
      spy.delegate = &services;
      return create_scheduler(view, spy);
    };
    simulate(scenario, key);
  }

  std::optional<std::uint32_t> aco_cost;
  std::uint32_t optimal_cost = 0;

 private:
  struct SolverSpy : PolicyServices {
    explicit SolverSpy(AcoOptimalityGap& owner) : gap(owner) {}
    Tour solve(const AssignmentProblem& problem, const AcoOptions& options) override {
      Tour tour = delegate->solve(problem, options);
      if (gap.aco_cost) return tour;
      gap.aco_cost = tour.cost.primary;
      gap.optimal_cost = solve_min_cost_flow(problem).cost.primary;
      return tour;
    }

    AcoOptimalityGap& gap;
    PolicyServices* delegate = nullptr;
  };
};

}  // namespace pherosweep
