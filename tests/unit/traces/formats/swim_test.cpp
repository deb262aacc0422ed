#include <gmock/gmock.h>

#include "support/simulation_helpers.hpp"
#include "support/trace_helpers.hpp"

namespace pherosweep {
namespace {

using testing::HasSubstr;

TEST(SwimTrace, AssignsOneReducerPerShuffledGibibyteAndSortsBySubmitTime) {
  EXPECT_EQ(parse_job_summaries(
                "a\t9\t9\t5000000000\t1073741825\t7\nb\t3\t0\t0\t0\t4\nc\t9\t0\t1\t9000000000000\t0\nd\t9"
                "\t0\t1\t1\t0\n"),
            (std::vector<JobSummary>{{3, 0, 0, 4, 0},
                                     {9, 5000000000, 1073741825, 7, 2},
                                     {9, 1, 9000000000000, 0, 999},
                                     {9, 1, 1, 0, 1}}));
}

TEST(SwimTrace, AcceptsAnySeparatorAndLineEnding) {
  for (const char* text :
       {"a\t1\t1\t20\t30\t40\r\nb\t2\t1\t50\t0\t60", "a\t1\t1\t20\t30\t40\rb\t2\t1\t50\t0\t60\r",
        "a,1,1,20,30,40\n,,,,,\nb,2,1,50,0,60\n", "a,1,1,20,30,40\nb,2,1,50,0,60\nTotal,3,2,70,30,100\n",
        "\"a, b\";\"1\";1;20;30;40\nb; 2; 1; 5e1; 0; 60.0\n", "a  1 1  20 30 40\n\n  b 2 1 50 0 60\n",
        "Jobs of May 2009\n\njob,submit,gap,input,shuffle,output\na,1,1,20,30,40\nb,2,1,50,0,60\n",
        "# note\na\t1\t1\t20\t30\t40\t/in\t/out\nb\t2\t1\t50\t0\t60\t\t\n"}) {
    EXPECT_EQ(parse_job_summaries(text), (std::vector<JobSummary>{{1, 20, 30, 40, 1}, {2, 50, 0, 60, 0}}))
        << text;
  }
}

TEST(SwimTrace, RejectsInvalidRowsWithTheLineAndTheCause) {
  const auto get_error = [](const char* text) { return get_input_error([&] { parse_job_summaries(text); }); };
  EXPECT_THAT(get_error("a\t1\t1\t2\t3\t4\nb\t2\t1\t5\n"), HasSubstr("trace:2: has 4 columns"));
  EXPECT_THAT(get_error("a\t1\t1\t-2\t3\t4\n"), HasSubstr("trace:1: column 4 (input bytes) is '-2'"));
  EXPECT_THAT(get_error("a\tx\t1\t2\t3\t4\nb\t1\t1\t2\t3\t4\n"), HasSubstr("trace:1: column 2"));
  EXPECT_THAT(get_error("a;1;1;2,000;3;4\n"), HasSubstr("thousands separator"));
  EXPECT_THAT(get_error("a,1,1,2.500,3,4\n"), HasSubstr("whole number"));
  EXPECT_THAT(get_error("\"a,1,1,2,3,4\n\"c,1,1,2,3,4\n"), HasSubstr("trace:1: has a quote"));
  EXPECT_THAT(get_error("only a title\n"), HasSubstr("has no jobs"));
}

}  // namespace
}  // namespace pherosweep
