#include <gmock/gmock.h>

#include "support/simulation_helpers.hpp"
#include "support/trace_helpers.hpp"

namespace pherosweep {
namespace {

using testing::HasSubstr;

TEST(JobSelection, SelectsATimeWindowAndScalesSizeAndRate) {
  const char* text = "a 5 5 10 0 1\nb 10 5 1000 3000000000 10\nc 30 20 10 0 4\nd 40 10 1 1 1\n";
  EXPECT_EQ(parse_job_summaries(text, {"trace.from=10", "trace.until=40", "trace.scale=0.5", "trace.rate=4"}),
            (std::vector<JobSummary>{{0, 500, 1500000000, 5, 2}, {5, 5, 0, 2, 0}}));
  EXPECT_THAT(get_input_error([&] { parse_job_summaries(text, {"trace.from=1 min"}); }),
              HasSubstr("the last is at 40 s"));
}

}  // namespace
}  // namespace pherosweep
