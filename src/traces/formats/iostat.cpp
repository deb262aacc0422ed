#include "traces/formats/iostat.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/string_utils.hpp"
#include "traces/formats/iostat_report.hpp"

namespace pherosweep {
namespace {

constexpr double clock_period = 12 * 3600;
/// In seconds. A longer gap between two reports indicates a clock change, or two recordings in one file.
constexpr double max_report_interval = 1800;
constexpr double max_samples = 2e7;

/// Returns the end time of each report's interval, relative to that of the first. A report of the mean since
/// boot has zero duration.
std::vector<double> compute_end_times(const std::vector<IostatReport>& reports, const std::string& file_name,
                                      std::optional<Seconds> configured_interval) {
  const auto untimed_report =
      std::ranges::find_if(reports, [](const IostatReport& report) { return !report.clock_seconds; });
  if (untimed_report != reports.end() && !configured_interval) {
    throw make_iostat_error(
        file_name, untimed_report->line,
        "this report has no time with hours, minutes and seconds; set interference.interval to "
        "the time between reports, or record with 'S_TIME_FORMAT=ISO iostat -xt 5'");
  }
  std::vector<double> end_times{0};
  for (std::size_t index = 1; index < reports.size(); ++index) {
    const IostatReport& report = reports[index];
    const double interval =
        untimed_report != reports.end()
            ? configured_interval->value
            : std::fmod(*report.clock_seconds - *reports[index - 1].clock_seconds + 2 * clock_period,
                        clock_period);
    if (interval < 0 || interval > max_report_interval) {
      throw make_iostat_error(
          file_name, report.line,
          fmt::format(
              "this report is not within {:.0f} s after the previous one; allowed: one continuous recording",
              max_report_interval));
    }
    end_times.push_back(end_times.back() + (report.is_since_boot ? 0 : interval));
  }
  return end_times;
}

std::vector<IostatReport> read_reports(std::string_view text, const std::string& file_name) {
  std::vector<IostatReport> reports = trim(text).starts_with('{') || text.contains("\"sysstat\"")
                                          ? read_iostat_json(text, file_name)
                                          : read_iostat_text(text, file_name);
  for (const IostatReport& report : reports) {
    if (report.disks.empty() || report.has_throughput) continue;
    throw make_iostat_error(
        file_name, report.line,
        "no column gives the throughput; allowed: such as rkB/s and wkB/s, or rMB/s and wMB/s");
  }
  if (std::ranges::all_of(reports, [](const IostatReport& report) { return report.disks.empty(); })) {
    throw InputError(
        fmt::format("{}: has no report on a disk; allowed: the text or JSON of sysstat's 'iostat -xt 5'",
                    replace_control_characters(file_name)));
  }
  return reports;
}

}  // namespace

HostRecording read_iostat(std::string_view text, const std::string& file_name,
                          std::optional<Seconds> interval) {
  const std::vector<IostatReport> reports = read_reports(text, file_name);
  const std::vector<double> end_times = compute_end_times(reports, file_name, interval);
  std::map<std::string, std::size_t> device_index_by_name;
  for (const IostatReport& report : reports) {
    for (const auto& disk : report.disks)
      device_index_by_name.emplace(disk.first, device_index_by_name.size());
  }
  const double period = sample_period.value;
  const auto period_count = static_cast<std::size_t>(end_times.back() / period);
  if (period_count == 0) {
    throw InputError(fmt::format(
        "{}: covers {} s after its first report, which is the mean since boot; record for at least {} s",
        replace_control_characters(file_name), end_times.back(), period));
  }
  if (static_cast<double>(period_count * device_index_by_name.size()) > max_samples) {
    throw InputError(fmt::format("{}: has more than the limit of {:.0f} five-second samples of its disks",
                                 file_name, max_samples));
  }

  HostRecording recording{
      std::vector(device_index_by_name.size(), std::vector<HostRecording::DiskUsage>(period_count)),
      std::vector<double>(period_count)};
  for (std::size_t index = 1; index < reports.size(); ++index) {
    for (auto period_index = static_cast<std::size_t>(end_times[index - 1] / period);
         period_index < period_count; ++period_index) {
      const double period_start = static_cast<double>(period_index) * period;
      const double seconds =
          std::min(end_times[index], period_start + period) - std::max(end_times[index - 1], period_start);
      if (seconds <= 0) break;
      recording.cpu_utilization[period_index] += reports[index].cpu_utilization * seconds / period;
      for (const auto& [name, usage] : reports[index].disks) {
        HostRecording::DiskUsage& sum = recording.disks[device_index_by_name[name]][period_index];
        sum.access_count += usage.access_count * seconds;
        sum.rate += usage.rate * (seconds / period);
      }
    }
  }
  return recording;
}

}  // namespace pherosweep
