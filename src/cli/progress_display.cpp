#include "cli/progress_display.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "cli/messages.hpp"
#include "core/clock.hpp"
#include "dispatch/launcher.hpp"

namespace pherosweep {
namespace {

constexpr std::size_t bar_width = 24;

bool is_stderr_terminal() {
  if (!is_launched_by_open_mpi()) return isatty(STDERR_FILENO) != 0;
  // mpirun forwards the output of its ranks, so check mpirun's standard error instead.
  std::error_code ignored_error;
  const std::string target =
      std::filesystem::read_symlink(fmt::format("/proc/{}/fd/2", getppid()), ignored_error).string();
  return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
}

Seconds get_update_interval(bool is_terminal, Seconds elapsed) {
  // The interval for a log file grows with the elapsed time, to keep the log short.
  return is_terminal ? Seconds{0.1} : std::clamp(elapsed * 0.2, Seconds{5}, Seconds{300});
}

}  // namespace

ProgressDisplay::ProgressDisplay(const RunQueue& run_queue)
    : run_queue_(run_queue),
      is_terminal_(is_stderr_terminal()),
      start_time_(get_wall_time()),
      next_update_time_(start_time_ + get_update_interval(is_terminal_, {})) {}

void ProgressDisplay::update(std::span<const RunRecord> records) {
  // Limits the overhead: the forecast is slow for a million combinations.
  constexpr double update_interval_factor = 100;
  finished_count_ += records.size();
  for (const RunRecord& record : records) {
    cpu_time_ += {record.result.metrics.cpu_time};
    if (!record.is_ok()) ++failure_count_;
  }
  const Seconds now = get_wall_time();
  if (now < next_update_time_) return;
  const std::string text = format_line();
  next_update_time_ = now + std::max(get_update_interval(is_terminal_, now - start_time_),
                                     (get_wall_time() - now) * update_interval_factor);
  print_error("{}{}", text, is_terminal_ ? "" : "\n");
}

void ProgressDisplay::finish(std::size_t thread_count) const {
  if (finished_count_ == 0 && run_queue_.is_complete()) return;
  const Seconds elapsed = get_wall_time() - start_time_;
  const double utilization_percent = 100 * (cpu_time_ / elapsed) / static_cast<double>(thread_count);
  print_error("{}{}\n", format_line(),
              run_queue_.is_complete() && elapsed > Seconds{1}
                  ? fmt::format(", threads {:.1f}% busy", utilization_percent)
                  : "");
}

std::string ProgressDisplay::format_line() const {
  const Seconds elapsed = get_wall_time() - start_time_;
  const RunQueue::Forecast remaining = run_queue_.estimate_remaining_work();
  const std::size_t total_count = std::max<std::size_t>(1, finished_count_ + remaining.run_count);
  std::string text = fmt::format("{}/{} runs ({}%) in {}", finished_count_, total_count,
                                 100 * finished_count_ / total_count, format_duration(elapsed));
  if (failure_count_ > 0) text += fmt::format(", {} failed", failure_count_);
  if (cpu_time_.value > 0 && remaining.run_count > 0 && remaining.cpu_time < infinite_time) {
    text += fmt::format(", {} left", format_duration(elapsed * (remaining.cpu_time / cpu_time_)));
  }
  if (!is_terminal_) return text;
  return fmt::format("\r[{:<{}}] {}\033[K", std::string(bar_width * finished_count_ / total_count, '#'),
                     bar_width, text);
}

}  // namespace pherosweep
