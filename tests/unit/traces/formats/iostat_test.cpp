#include "traces/formats/iostat.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <ranges>

#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

using testing::HasSubstr;

std::string format_iostat_report(const char* time, double idle, double megabytes) {
  return fmt::format(
      "12/31/2025 {}\navg-cpu: %user %iowait %idle\n {:.2f} 10.00 {:.2f}\n\n"
      "Device: r/s w/s rMB/s wMB/s %util\nloop0 9 9 9 9 9\nsda 3.00 1.00 {:.2f} 1.00 50\n\n",
      time, 90 - idle, idle, megabytes);
}

const std::string iostat_text =
    "Linux 5.10 (host) 12/31/2025 _x86_64_ (4 CPU)\n\n" + format_iostat_report("11:59:54 PM", 0, 999) +
    format_iostat_report("11:59:58 PM", 80, 4) + format_iostat_report("12:00:04 AM", 30, 9);

TEST(Iostat, ResamplesToFiveSecondsAndSkipsTheSinceBootReport) {
  const auto make_variant = [](const char* from, const char* to) {
    return boost::replace_all_copy(iostat_text, from, to);
  };
  for (const std::string& text :
       {iostat_text, make_variant("\n", "\r\n"), make_variant(".", ","),
        make_variant("12/31/2025 ", "2025-12-31T"), make_variant("Device:", "Device"),
        "Night of the backup\n" + iostat_text,
        iostat_text + "01/01/2026 12:00:09 AM\nDevice r/s w/s rMB/s wMB/s\nsda 3.0"}) {
    // 4 s at 5 MiB/s and 10% of the CPU, and then 6 s at 10 MiB/s and 60%.
    const HostRecording recording = read_iostat(text, "io.txt");
    ASSERT_EQ(recording.disks.size(), 1) << text;
    EXPECT_THAT(recording.cpu_utilization, testing::Pointwise(testing::DoubleEq(), {0.2, 0.6}));
    EXPECT_DOUBLE_EQ(recording.disks[0][0].rate.value, 6 * 0x1p20);
    EXPECT_DOUBLE_EQ(recording.disks[0][1].access_count, 20);
  }
  EXPECT_DOUBLE_EQ(read_iostat(make_variant("MB/s", "kB/s"), "").disks[0][1].rate.value, 10 * 1024);
  EXPECT_DOUBLE_EQ(read_iostat(make_variant("MB/s", "sec/s"), "").disks[0][1].rate.value, 10 * 512);
}

TEST(Iostat, RejectsInvalidInputWithTheLineAndTheCause) {
  const auto get_error = [](const char* from, const char* to) {
    return get_input_error([&] { read_iostat(boost::replace_all_copy(iostat_text, from, to), "io.txt"); });
  };
  EXPECT_THAT(get_error("12/31/2025 11:59:58 PM", ""), HasSubstr("io.txt:12: this report has no time"));
  EXPECT_THAT(get_error("4.00 1.00", "4.0X 1.00"), HasSubstr("io.txt:17: rmb/s is '4.0x'"));
  EXPECT_THAT(get_error("4.00 1.00", "4.00"), HasSubstr("4 values under 5 headings"));
  EXPECT_THAT(get_error("MB/s", "await"), HasSubstr("no column gives the throughput"));
  EXPECT_THAT(get_error("11:59:58", "11:59:50"), HasSubstr("one continuous recording"));
  EXPECT_THAT(get_input_error([] { read_iostat("notes", "io.txt"); }), HasSubstr("iostat -xt"));
}

/// Returns the throughput of the only disk in each sample period, in bytes per second.
std::vector<double> read_disk_rates(const std::string& text, std::optional<Seconds> interval = {}) {
  const HostRecording recording = read_iostat(text, "io.txt", interval);
  EXPECT_EQ(recording.disks.size(), 1) << text;
  std::vector<double> rates;
  for (const HostRecording::DiskUsage& sample : recording.disks.at(0)) rates.push_back(sample.rate.value);
  return rates;
}

/// Returns three reports in which the placeholder `{0}` of `tables` is 999, 1 and 2. They parse to
/// `expected_rates` if that column is in kB/s and the reports are 5 s apart.
std::string format_reports(const std::array<const char*, 3>& timestamps,
                           const char* tables = "Device r/s rkB/s\nsda 1.00 {0}.00\n") {
  std::string text = "Linux 6.1.0 (host) \t05/01/24 \t_x86_64_\t(4 CPU)\n\n";
  for (const auto& [timestamp, value] : std::views::zip(timestamps, std::array{999, 1, 2}))
    text += fmt::format("{}\n{}\n\n", timestamp, fmt::format(fmt::runtime(tables), value));
  return text;
}

const std::vector<double> expected_rates{1024, 2048};

TEST(Iostat, ParsesTimestampsOfAnyLocale) {
  for (const std::array<const char*, 3>& timestamps : std::initializer_list<std::array<const char*, 3>>{
           {"01.05.2024 23.59.55", "02.05.2024 00.00.00", "02.05.2024 00.00.05"},
           {"2024년 05월 01일 10시 29분 55초", "2024년 05월 01일 10시 30분 00초",
            "2024년 05월 01일 10시 30분 05초"},
           {"2024年05月01日 下午 12時59分55秒 +08", "2024年05月01日 下午 01時00分00秒 +08",
            "2024年05月01日 下午 01時00分05秒 +08"},
           {"۲۴/۰۵/۰۱ ۱۰:۲۹:۵۵", "۲۴/۰۵/۰۱ ۱۰:۳۰:۰۰", "۲۴/۰۵/۰۱ ۱۰:۳۰:۰۵"},
           {"01/05/24 12:59:55 μμ", "01/05/24  1:00:00 μμ", "01/05/24  1:00:05 μμ"},
           {"Time: 10:30:00", "Time: 10:30:05", "Time: 10:30:10"},
           {"1714559400", "1714559405", "1714559410"}}) {
    EXPECT_EQ(read_disk_rates(format_reports(timestamps)), expected_rates) << timestamps[0];
    EXPECT_EQ(read_disk_rates(format_reports(timestamps), Seconds{60}), expected_rates) << timestamps[0];
  }
}

TEST(Iostat, UsesTheConfiguredIntervalIfTimestampsHaveNoSeconds) {
  for (const char* timestamp : {"", "01. mai 2024 kl. 10.30 +0200", "01/05/2024 10:30"}) {
    const std::string text = format_reports({timestamp, timestamp, timestamp});
    EXPECT_THAT(get_input_error([&] { read_disk_rates(text); }), HasSubstr("set interference.interval"));
    EXPECT_EQ(read_disk_rates(text, Seconds{5}), expected_rates);
    EXPECT_THAT(read_disk_rates(text, Seconds{10}), testing::ElementsAre(1024, 1024, 2048, 2048));
  }
}

TEST(Iostat, ParsesEveryTableLayout) {
  for (const char* tables :
       {"r/s rkB/s Device\n1.00 0.00 sda\n\nw/s wkB/s Device\n1.00 {0}.00 sda\n\nd/s dkB/s Device\n1.00 7.00 "
        "sda\n",
        "avg-cpu: %user %idle\n 10,0% 90,0%\n\nr/s rMB/s %util Device\n1,00 {0},0k 4,7% sda\n",
        "Device: tps kB_read/s kB_wrtn/s\nsda\n      1.00 {0}.00 0.00\n",
        "Device tps kB_read/s kB_w+d/s kB_read kB_w+d\npci-0000:00:10:20.2 1.00 0.00 {0}.00 77 88\n"}) {
    EXPECT_EQ(read_disk_rates(format_reports({"10:30:00", "10:30:05", "10:30:10"}, tables)), expected_rates)
        << tables;
    EXPECT_EQ(read_disk_rates(format_reports({"", "", ""}, tables), Seconds{5}), expected_rates) << tables;
  }
}

TEST(Iostat, SkipsTheSinceBootReportOfAnAppendedRecording) {
  EXPECT_THAT(read_disk_rates(format_reports({"10:30:00", "10:30:05", "10:30:10"}) +
                              format_reports({"10:31:00", "10:31:05", "10:31:10"})),
              testing::ElementsAre(1024, 2048, 1024, 2048));
}

TEST(Iostat, ParsesCompleteOrTruncatedJson) {
  std::string text = R"({"sysstat": {"hosts": [{"nodename": "a", "statistics": [)";
  for (const auto& [second, value] : {std::pair(10, 999), std::pair(15, 1), std::pair(20, 2)}) {
    text += fmt::format(R"(
{{"timestamp": "05/01/24 10:30:{}", "avg-cpu": {{"user": 20, "iowait": 30, "idle": 50}},
 "disk": [{{"disk_device": "sda", "tps": 3, "kB_read/s": {}, "kB_read": 77}}]}},)",
                        second, value);
  }
  text.pop_back();
  const std::string complete_json = text + "]}]}}\n";
  EXPECT_THAT(read_iostat(complete_json, "").cpu_utilization,
              testing::Pointwise(testing::DoubleEq(), {0.2, 0.2}));
  EXPECT_EQ(read_iostat(complete_json, "").disks[0][0].access_count, 15);
  for (std::size_t length = text.rfind("},\n{") + 1; length <= complete_json.size(); ++length)
    EXPECT_EQ(read_disk_rates(complete_json.substr(0, length)),
              length < text.size() ? std::vector{1024.0} : expected_rates);
  EXPECT_EQ(read_disk_rates(boost::replace_all_copy(complete_json, "timestamp", "other"), Seconds{5}),
            expected_rates);
  const auto get_error = [&](const char* from, const char* to) {
    return get_input_error([&] { read_disk_rates(boost::replace_all_copy(complete_json, from, to)); });
  };
  EXPECT_THAT(get_error(": 1,", ": 1,5,"), HasSubstr("io.txt:5: is not valid JSON"));
  EXPECT_THAT(get_error(": 1,", ": -1,"), HasSubstr("io.txt:4: 'kB_read/s' is not a non-negative number"));
}

}  // namespace
}  // namespace pherosweep
