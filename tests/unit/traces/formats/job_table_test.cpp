#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <ranges>

#include "support/trace_helpers.hpp"

namespace pherosweep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using TextPairs = std::initializer_list<std::pair<const char*, const char*>>;

TEST(JobTableParser, ReadsColumnsByHeadingAndUnit) {
  for (const char* text :
       {"submit,input,shuffle,output,reducers\n0,2000000000,1 GB,5 MB,7\n90,1.5 GB,0,0,\n",
        "My jobs\n\nOutput (MB);Job;Reducers;Input_GB;Shuffle Size;Arrival time "
        "(min)\r\n5;\"a;b\";7;2;1GB;0\r\n0;c;;1.5;0;1.5\r\n",
        "name\tsubmitted\tinput bytes\tshuffle\toutput\treduces\na\t2024-02-29 23:59:00\t2e9\t1e9\t5e6\t7\n"
        "b\t2024-03-01T01:00:30+01:00\t1500000000\t0\t0\t0\nTotal\t\t3500000000\n"}) {
    EXPECT_EQ(parse_job_summaries(text),
              (std::vector<JobSummary>{{0, 2000000000, 1000000000, 5000000, 7}, {90, 1500000000, 0, 0, 0}}))
        << text;
  }
  const JobSpec job =
      parse_workload_text(
          "submit,input,profile,queue,deadline,map_speed\n0:01:00,20 GiB,Kmean,prod,2 min,5 MB/s\n")
          .jobs.front();
  EXPECT_EQ(std::tuple(job.submit_time.value, job.shuffle_bytes, job.reducer_count, job.map.container.vcpus,
                       job.queue, job.deadline.value, job.map.speed.value),
            std::tuple(60.0, gibibyte * 2, 2, 2, "prod", 120.0, 5e6));
}

TEST(JobTableParser, RejectsAmbiguousOrInvalidInputWithTheLineAndTheCause) {
  EXPECT_THAT(get_trace_error("submit,input,reducrs\n0,1,2\n"),
              HasSubstr("trace:1: unknown column 'reducrs'; did you mean 'reducers'?"));
  EXPECT_THAT(get_trace_error("when,input,shuffle\n0,1,2\n"), HasSubstr("has no column 'submit'"));
  EXPECT_THAT(get_trace_error("submit,input,input (GB)\n0,1,2\n"), HasSubstr("two columns for input"));
  EXPECT_THAT(get_trace_error("submit,input\n0,1\n5,1.5\n"),
              HasSubstr("trace:3: input: '1.5' is not a whole number of bytes"));
  EXPECT_THAT(get_trace_error("submit,input\n0,1,000\n"), HasSubstr("has 3 columns"));
  EXPECT_THAT(get_trace_error("submit,input\n31/02/2024,1\n"), HasSubstr("is not a time"));
  EXPECT_THAT(get_trace_error("submit,input\n2024-01-02 10:00:00,1\n7,1\n"), HasSubstr("mixes dates"));
  EXPECT_THAT(get_trace_error("submit,input\n3,\n"), HasSubstr("has no value for input"));
}

TEST(JobTableParser, MatchesHeadingsInAnyOrderCaseAndSeparator) {
  // For each column, the alternative headings, each with a cell that gives the expected value under that
  // heading.
  const std::vector<std::vector<std::pair<std::string, std::string>>> columns{
      {{"submit", "90"},
       {"submitTime", "90"},
       {"SUBMITTIME", "90"},
       {"Arrival time [min]", "1.5"},
       {"submit_time_seconds", "90"},
       {"job.submit.ms", "90000"},
       {"Submitted (µs)", "90000000"}},
      {{"input", "3000000000"},
       {"inputBytes", "3000000000"},
       {"INPUTGB", "3"},
       {"Input size in megabytes", "3000"},
       {"map_input_bytes", "3e9"},
       {"GB input", "3"},
       {"input/GB", "3"},
       {"input （GB）", "3"}},
      {{"shuffle", "2 MiB"},
       {"shuffleMiB", "2"},
       {"Shuffle-Size-KiB", "2048"},
       {"bytes shuffled", "2097152"}},
      {{"output", "5000"}, {"Output (kB)", "5"}, {"reduce_output_bytes", "5000"}},
      {{"reducers", "7"}, {"numReduces", "7"}, {"# reducers", "7"}, {"Number of reduce tasks", "7"}},
      {{"priority", "4"}, {"user_id", "1001"}, {"output_dir", "/out"}, {"reduce_time", "12"}}};
  std::mt19937 generator(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<std::pair<std::string, std::string>> selected_spellings(columns.size());
    std::ranges::transform(columns, selected_spellings.begin(),
                           [&](const auto& spellings) { return spellings[generator() % spellings.size()]; });
    std::ranges::shuffle(selected_spellings, generator);
    const std::string separator(1, ",;\t|"[generator() % 4]);
    const std::string text =
        fmt::format("id{}{}\n1{}{}\n", separator, fmt::join(std::views::keys(selected_spellings), separator),
                    separator, fmt::join(std::views::values(selected_spellings), separator));
    ASSERT_THAT(parse_job_summaries(text), ElementsAre(JobSummary{90, 3000000000, 2097152, 5000, 7})) << text;
  }
}

TEST(JobTableParser, ReadsTheUnitOfEveryColumnTypeFromItsHeading) {
  const JobSpec job = parse_trace_text(
                          "submit,input,mapSpeed (Mb/s),reduce_speed_MB_s,map memory (MB),deadline,shuffle "
                          "ratio (%)\n0,1000,8,3,512,0:02:30,50\n")
                          .job_specs.at(0);
  EXPECT_EQ(std::tuple(job.map.speed.value, job.reduce.speed.value, job.map.container.memory,
                       job.deadline.value, job.shuffle_bytes.value),
            std::tuple(1e6, 3e6, mebibyte * 512, 150.0, 500));
}

TEST(JobTableParser, ReadsTheSameJobsFromEveryLayout) {
  for (const char* text :
       {"submit,input\ns,GB\n0,2\n90,3\n", "# submit input(GB)\n0 2\n90 3\n",
        "#,submit,input (GB)\n1,0,2\n2,90,3\n", "submit  input (GB)\n0  2\n90\t3\n",
        "Jobs by submit time and input size\nsubmit,input (GB)\n0,2\n90,3\n",
        "Exported,2024,5\nsep=,\nsubmit,input (GB)\n0,2\nsubmit,input (GB)\n90,3\n",
        "```\n| submit | input (GB) |\n|---|--:|\n| 0 | 2 |\n| 90 | 3 |\n```\n",
        "note,submit,input (GB)\n\"two\r\nlines, \"\"quoted\"\"\",0,2\n5\" disk,90,3\n",
        "input (GB),submit,job\n2,0,a\n3,90,b\n5,,Grand total\n",
        "date,time,input (GB)\n2024-05-01,23:59:00,2\n2024-05-02,00:00:30,3\n",
        "# job submit gap input(GB) shuffle(MB) output(MB)\na\t0\t0\t2\t200\t20\nb\t90\t90\t3\t300\t30\n"}) {
    EXPECT_THAT(parse_job_summaries(text), ElementsAre(JobSummary{0, 2000000000, 200000000, 20000000, 1},
                                                       JobSummary{90, 3000000000, 300000000, 30000000, 1}))
        << text;
  }
}

TEST(JobTableParser, RejectsALayoutWithUnknownColumns) {
  for (const auto& [text, message] :
       TextPairs{{"id,start,wait,read,moved,written\n1,0,0,20,2,1\n",
                  "trace:1: the header 'id, start, wait, read, moved, written' has no column 'submit'"},
                 {"Report\nid start wait read moved written\na 0 0 20 2 1\n", "trace:2: the header"},
                 {"when,size\n0,1\n", "trace:1: the header 'when, size'"},
                 {"job,submit,gap,size,shuffle,output\na,0,0,20,2,1\n", "has no column 'input'"},
                 {"job submit time gap input shuffle output\na\t0\t0\t20\t2\t1\n",
                  "has other columns than the row below"},
                 {"submit,input,shufle (GB)\n0,1,2\n", "did you mean 'shuffle'"},
                 {"submit,input,shuffle (blocks)\n0,1,2\n", "has the wrong unit"},
                 {"submit,input (GB)\ns,MB\n0,1\n", "trace:2: the unit 'MB' differs"},
                 {"0,1\nsubmit,input\n5,2\n", "trace:1: is a job above the header on line 2"},
                 {"submit,input\n0,1\n#REF!,2\n", "trace:3: submit"},
                 {"1,5,1001,21474836480,0,4\n", "column 3 (gap) is '1001'"},
                 {"0,1,2,3,4,5\na,0,0,20,2,1\n", "trace:1: column 3 (gap) is '2'"},
                 {"1,0,0,20,2,1\n2,300,7,20,2,1\n", "trace:2: column 3 (gap) is '7'"},
                 {"a,0,0,20,2,1\nb,5,1001,20,2,1\n", "add a header that names submit and input"}})
    EXPECT_THAT(get_trace_error(text), HasSubstr(message)) << text;
  EXPECT_EQ(parse_job_summaries("1,7,7,20,2,1\n2,300,293,20,2,1\n").size(), 2);
  EXPECT_EQ(parse_job_summaries("a,0,0,20,2,1\nsummary,5,5,20,2,1\n").size(), 2);
}

TEST(JobTableParser, AcceptsAnyDecimalMarkAndThousandsSeparator) {
  std::mt19937_64 generator(2);
  for (const auto& [decimal_mark, group_mark] :
       TextPairs{{".", ""}, {",", ""}, {".", ","}, {",", "."}, {",", "\u00A0"}, {".", "’"}}) {
    std::string text = "submit;input (kB)\n";
    std::vector<std::int64_t> expected;
    for (std::uint64_t limit = 1000; limit < 1'000'000'000'000'000; limit *= 10) {
      const auto bytes = expected.emplace_back(static_cast<std::int64_t>(generator() % limit));
      std::string integer = std::to_string(bytes / 1000);
      for (auto index = std::ssize(integer) - 3; index > 0; index -= 3)
        integer.insert(static_cast<std::size_t>(index), group_mark);
      text += fmt::format("0;{}{}{:03}\n", integer, decimal_mark, bytes % 1000);
    }
    std::vector<std::int64_t> inputs;
    for (const JobSpec& job : parse_trace_text(text).job_specs) inputs.push_back(job.input_bytes.value);
    EXPECT_EQ(inputs, expected) << text;
  }
  EXPECT_THAT(parse_job_summaries("a;1;1;1.762;5,3E+03;1.000.000\n"),
              ElementsAre(JobSummary{1, 1762, 5300, 1000000, 1}));
}

TEST(JobTableParser, RejectsAnAmbiguousDecimalMark) {
  EXPECT_THAT(get_trace_error("submit;input (GB)\n0;1,250\n"),
              HasSubstr("trace:2: '1,250' is ambiguous: its comma is a decimal mark or a thousands "
                        "separator; write '1.2500' or '1250'"));
  EXPECT_THAT(get_trace_error("submit;input (MB)\n0;2.000\n"), HasSubstr("write '2.0000' or '2000'"));
  EXPECT_THAT(get_trace_error("submit;input (GB)\n0.5;1,250\n1,5;2\n"), HasSubstr("is ambiguous"));
  EXPECT_EQ(parse_trace_text("submit,input (GB)\n0,1.250\n").job_specs.at(0).input_bytes.value, 1250000000);
  EXPECT_EQ(parse_trace_text("submit;input (GB)\n0,5;1,250\n").job_specs.at(0).input_bytes.value, 1250000000);
}

}  // namespace
}  // namespace pherosweep
