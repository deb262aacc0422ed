#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <array>
#include <ctime>
#include <random>

#include "support/trace_helpers.hpp"

namespace pherosweep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string format_submit_column(const std::vector<std::string>& cells, const char* heading = "submit") {
  return fmt::format("{};input\n{};1\n", heading, fmt::join(cells, ";1\n"));
}

/// Returns the submit times that `cells` parse to, in row order.
std::vector<double> read_submit_times(const std::vector<std::string>& cells, const char* heading = "submit") {
  std::vector<double> times;
  for (const JobSpec& job : parse_trace_text(format_submit_column(cells, heading)).job_specs)
    times.push_back(job.submit_time.value);
  return times;
}

TEST(SubmitTimes, ParsesEveryStrftimeDateFormat) {
  std::mt19937 generator(3);
  for (const char* format :
       {"%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S.000Z", "%Y/%m/%d %H:%M:%S", "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M:%S %p", "%m/%d/%y %H:%M", "%d-%m-%y %H:%M", "%d.%m.%Y %H:%M:%S,0", "%d-%b-%y %H:%M",
        "%B %d, %Y at %I:%M %p", "%a %b %e %H:%M:%S UTC %Y", "%a, %d %b %Y %H:%M:%S +0000",
        "%Y年%m月%d日 %H:%M"}) {
    constexpr std::time_t start = 1'703'980'800;  // 2023-12-31, so that the day cannot be a month
    std::vector<std::string> cells;
    std::vector<double> expected;
    for (std::time_t offset = 0; cells.size() < 50;
         offset += 60 * static_cast<std::time_t>(generator() % 5000)) {
      const std::time_t time = start + offset;
      std::array<char, 64> text{};
      cells.emplace_back(text.data(), std::strftime(text.data(), text.size(), format, std::gmtime(&time)));
      expected.push_back(static_cast<double>(offset));
    }
    EXPECT_EQ(read_submit_times(cells), expected) << format;
  }
}

TEST(SubmitTimes, ParsesUnambiguousColumns) {
  EXPECT_THAT(read_submit_times({"1714559400.25", "1714559490.35"}), ElementsAre(0, 90.1));
  EXPECT_THAT(read_submit_times({"1714559400000000", "1714559490000000"}), ElementsAre(0, 90));
  EXPECT_THAT(read_submit_times({"1714559490000", "1714559400000"}, "submit (epoch ms)"), ElementsAre(90, 0));
  EXPECT_THAT(read_submit_times({"45413,4375", "45414,4480324074"}, "submit (days)"), ElementsAre(0, 87310));
  EXPECT_THAT(read_submit_times({"45413", "45500"}, "submit (s)"), ElementsAre(45413, 45500));
  EXPECT_THAT(read_submit_times({"0", "45413"}), ElementsAre(0, 45413));
  EXPECT_THAT(read_submit_times({"12:30 AM", "12:30 PM", "11:59 p.m."}), ElementsAre(1800, 45000, 86340));
  EXPECT_THAT(read_submit_times({"23:58:00", "24:01:00"}), ElementsAre(86280, 86460));
  EXPECT_THAT(read_submit_times({"00:10", "01:30"}, "submit (mm:ss)"), ElementsAre(10, 90));
  EXPECT_THAT(read_submit_times({"01.05.2024", "02.05.2024"}), ElementsAre(0, 86400));
  EXPECT_THAT(read_submit_times({"14/05/24", "15/05/24"}), ElementsAre(0, 86400));
  EXPECT_THAT(read_submit_times({"2024-05-01 10:30-04:00", "2024-05-01 16:45+0200"}), ElementsAre(0, 900));
}

TEST(SubmitTimes, RejectsAmbiguousColumnsWithTheCause) {
  const auto get_error = [](const std::vector<std::string>& cells) {
    return get_trace_error(format_submit_column(cells));
  };
  EXPECT_THAT(get_error({"5/1/2024 10:30", "5/2/2024 10:30"}),
              HasSubstr("day/month/year or month/day/year; write them with the year first"));
  EXPECT_THAT(get_error({"24/05/01", "24/05/02"}), HasSubstr("or year/month/day"));
  EXPECT_THAT(get_error({"13/5/2024", "5/14/2024"}),
              HasSubstr("trace:3: submit: '5/14/2024' has day and month in another order"));
  EXPECT_THAT(get_error({"00:01", "23:59", "23:58"}), HasSubstr("pass midnight"));
  EXPECT_THAT(get_error({"45413", "45420"}), HasSubstr("'submit (days)' for serial dates"));
  EXPECT_THAT(get_error({"20240501", "20240502"}), HasSubstr("YYYYMMDD"));
  EXPECT_THAT(get_error({"1.71456E+12", "1.71456E+12"}), HasSubstr("rounded to six digits"));
  for (const char* cell :
       {"30:00.0", "2024-05-01 10:30 CEST", "2024年5月1日 午後1:30", "13:30 PM", "2024-02-30"})
    EXPECT_THAT(get_error({cell}), HasSubstr("submit: ")) << cell;
}

}  // namespace
}  // namespace pherosweep
