#pragma once

#include <stdexcept>

#include "model/scheduler.hpp"
#include "model/simulation/execution_options.hpp"

namespace pherosweep {

/// Applies the ExecutionOptions of a run: enforces the budget, checks for a stop request, and runs the ant
/// colonies on the run's threads.
class ExecutionContext : public PolicyServices {
 public:
  ExecutionContext(const View& view, Metrics& metrics, Observer& observer, RandomKey key,
                   const ExecutionOptions& execution)
      : view_(view), metrics_(metrics), observer_(observer), key_(key), execution_(execution) {}

  void count_event() {
    if (++metrics_.events > execution_.budget.max_events)
      throw_budget_exceeded(execution_.budget.max_events, "events");
    throw_if_stop_requested();
  }

  Tour solve(const AssignmentProblem& problem, const AcoOptions& options) override;
  void measure_planning_time(const std::function<void()>& plan) override;
  RandomKey next_random_key() override { return key_ / decision_count_++; }
  void charge_search_budget(double tour_count) override;

 private:
  void throw_if_stop_requested() const {
    if (execution_.stop_token.stop_requested()) throw std::runtime_error("the run was stopped");
  }
  [[noreturn]] void throw_budget_exceeded(double budget, const char* budget_name) const;

  const View& view_;
  Metrics& metrics_;
  Observer& observer_;
  RandomKey key_;
  const ExecutionOptions& execution_;
  double tour_count_ = 0;
  std::uint64_t decision_count_ = 0;
};

}  // namespace pherosweep
