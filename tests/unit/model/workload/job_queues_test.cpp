#include <gmock/gmock.h>

#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

TEST(JobQueues, AssignsJobsByNameOrElseByInputSize) {
  const RecordingObserver run(
      make_scenario(
          single_vm_cluster,
          {"yarn.queues={small: {largest_input: 100 MB}, prod: {largest_input: 0}, rest: {weight: 1}}",
           "workload.job=[{input: 100 MB}, {input: 101 MB}, {queue: Prod}]"}),
      1);
  EXPECT_EQ(run.result.jobs[0].queue, 0);
  EXPECT_EQ(run.result.jobs[1].queue, 2);
  EXPECT_EQ(run.result.jobs[2].queue, 1);
  EXPECT_THAT(get_input_error(
                  [] { make_scenario({"yarn.queues={prod: {weight: 1}}", "workload.job={queue: prd}"}); }),
              testing::HasSubstr("did you mean 'prod'"));
  EXPECT_THAT(get_input_error([] { make_scenario({"yarn.queues={a: {minimum: 0.6, maximum: 0.5}}"}); }),
              testing::HasSubstr("above its maximum"));
}

}  // namespace
}  // namespace pherosweep
