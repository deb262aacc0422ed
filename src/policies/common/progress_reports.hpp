#pragma once

#include <algorithm>

#include "model/view.hpp"

namespace pherosweep {

/// The interval between two scans of a speculator.
inline constexpr Seconds speculation_interval{1};

/// Returns the time from the launch of `task` to its latest progress report. After 9 s without a report,
/// returns the time up to `now`, because DefaultSpeculator then assumes a report with no new progress.
inline Seconds get_reported_runtime(const RunningAttempt& task, Seconds now) {
  constexpr Seconds report_timeout{9};
  return (now - task.report_time > report_timeout ? now : task.report_time) - task.launch_time;
}

/// Returns the time at which `task` would end at its mean progress rate so far.
inline Seconds estimate_end_time(const RunningAttempt& task, Seconds now) {
  constexpr double min_progress = 0.0001;
  return task.launch_time + get_reported_runtime(task, now) * (1 / std::max(task.progress, min_progress));
}

}  // namespace pherosweep
