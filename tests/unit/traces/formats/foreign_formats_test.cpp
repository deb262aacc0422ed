#include <gmock/gmock.h>

#include "support/trace_helpers.hpp"

namespace pherosweep {
namespace {

using testing::HasSubstr;

TEST(ForeignFormats, NamesTheUnsupportedFormatInTheError) {
  for (const auto& [text, name] : std::initializer_list<std::pair<const char*, const char*>>{
           {"1 0 12 3600 16 3550 2048 16 7200 -1 1 1 1 1 1 -1 -1 -1\n", "Standard Workload Format"},
           {"JobID|Submit|Elapsed|State\n7|2024-05-01T10:30:00|00:10:00|COMPLETED\n", "sacct"},
           {"PK\x03\x04\xFF[Content_Types].xml", "Excel workbook"},
           {"PAR1\x15\x04\xFF", "Parquet"},
           {"<?xml version=\"1.0\"?>\n<configuration></configuration>\n", "Hadoop configuration"},
           {R"({"nb_res": 4, "jobs": [], "profiles": {}})", "Batsim"},
           {"// a note\n{\"job.start.ms\": 0}\n", "JSON with a comment"},
           {"Linux 6.1 (a)\n\nDevice tps kB_read/s kB_wrtn/s kB_read kB_wrtn\nsda 9.5 200.2 31.7 900 800\n",
            "iostat"}})
    EXPECT_THAT(get_trace_error(text), HasSubstr(name));
  EXPECT_EQ(parse_job_summaries("job,submit,input\navg-cpu:,0,5\n").size(), 1);
}

}  // namespace
}  // namespace pherosweep
