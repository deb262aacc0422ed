#include <gmock/gmock.h>

#include "policies/ordered_scheduler.hpp"
#include "support/run_invariants.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

using testing::HasSubstr;

/// Declines every offer before `start_time`.
class DelayedScheduler : public OrderedScheduler {
 public:
  DelayedScheduler(const View& view, Seconds start_time) : OrderedScheduler(view), start_time_(start_time) {}
  std::optional<Grant> offer(VmId vm) override {
    return view().now < start_time_ ? std::nullopt : OrderedScheduler::offer(vm);
  }

 private:
  Seconds start_time_;
};

double get_delayed_makespan(Seconds start_time) {
  Scenario scenario = make_scenario(single_vm_cluster, {"yarn.heartbeat=1 ms"});
  scenario.make_scheduler = [=](const View& view, PolicyServices&) {
    return std::make_unique<DelayedScheduler>(view, start_time);
  };
  return simulate_with_budget(scenario, 1).metrics.makespan;
}

TEST(StallDetector, AllowsAYearOfWaitingAndAddsUpToATenthOfAPercent) {
  constexpr double task_time = 6.1;
  EXPECT_NEAR(get_delayed_makespan({5}), 5 + task_time, 0.003);
  for (const double wait_seconds : {600.0, 365 * 86'400.0}) {
    const double makespan = get_delayed_makespan({wait_seconds});
    EXPECT_GE(makespan, wait_seconds + task_time);
    EXPECT_LE(makespan, wait_seconds * 1.001 + task_time + 0.003);
  }
}

TEST(StallDetector, FailsASchedulerThatNeverGrants) {
  EXPECT_THAT([] { get_delayed_makespan(infinite_time); },
              testing::ThrowsMessage<std::logic_error>(
                  HasSubstr("no task after 0.0 s of simulated time, with 1 job unfinished")));
}

}  // namespace
}  // namespace pherosweep
