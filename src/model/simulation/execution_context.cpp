#include "model/simulation/execution_context.hpp"

#include <fmt/format.h>

#include "core/clock.hpp"
#include "model/yarn/policy_validation.hpp"

namespace pherosweep {

Tour ExecutionContext::solve(const AssignmentProblem& problem, const AcoOptions& options) {
  validate_aco_input(problem, options);
  charge_search_budget(options.get_max_tour_count());
  AcoResult result =
      run_aco(problem, options, next_random_key(), execution_.thread_count, execution_.stop_token);
  throw_if_stop_requested();
  metrics_.aco_time += result.elapsed.value;
  metrics_.aco_choices += static_cast<double>(result.choice_count);
  metrics_.cpu_time += result.helper_cpu_time.value;
  observer_.on_aco_finished(result.history);
  return std::move(result.best_tour);
}

void ExecutionContext::measure_planning_time(const std::function<void()>& plan) {
  const Seconds start = get_thread_cpu_time();
  plan();
  metrics_.planning_time += (get_thread_cpu_time() - start).value;
}

void ExecutionContext::charge_search_budget(double tour_count) {
  tour_count_ += tour_count;
  if (tour_count_ > execution_.budget.max_tours) throw_budget_exceeded(execution_.budget.max_tours, "tours");
  throw_if_stop_requested();
}

void ExecutionContext::throw_budget_exceeded(double budget, const char* budget_name) const {
  throw std::runtime_error(
      fmt::format("the run exceeded its budget of {:.0f} {} at {:.1f} s of simulated time; raise budget.{}",
                  budget, budget_name, view_.now.value, budget_name));
}

}  // namespace pherosweep
