#include "model/tasks/progress_reporter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pherosweep {
namespace {

/// Returns the time of the attempt's latest report that is not after `time`, or else of its launch.
Seconds get_latest_report_time(const AttemptState& attempt, Seconds time) {
  return attempt.launch_time +
         progress_report_interval * std::floor((time - attempt.launch_time) / progress_report_interval);
}

}  // namespace

void ProgressReporter::enable() {
  if (std::exchange(is_enabled_, true)) return;
  for (const AttemptId id : jobs_.get_attempt_ids()) {
    if (jobs_.get_attempt(id).serial != 0 && jobs_.get_attempt(id).phase != Phase::launch)
      schedule_report(id, view_.now);
  }
}

void ProgressReporter::schedule_report(AttemptId id, Seconds time) {
  const AttemptState& attempt = jobs_.get_attempt(id);
  Seconds next_report_time = get_latest_report_time(attempt, time) + progress_report_interval;
  // Rounding can put the latest report one interval early.
  if (next_report_time <= time) next_report_time += progress_report_interval;
  reports_.schedule(std::max(next_report_time, Seconds{std::nextafter(time.value, infinite_time.value)}),
                    {id, attempt.serial});
}

void ProgressReporter::record_next_report(Seconds time) {
  const Seconds due_time = reports_.get_next_time();
  const auto [id, serial] = reports_.pop();
  AttemptState& attempt = jobs_.get_attempt(id);
  if (attempt.serial != serial) return;
  attempt.report_time = std::clamp(get_latest_report_time(attempt, time), due_time, time);
  transfers_.advance_to(attempt.report_time);
  attempt.reported_progress = compute_progress(id);
  schedule_report(id, time);
}

/// As in Hadoop, the copy, sort and reduce phases each count for a third of a reducer's progress.
double ProgressReporter::compute_progress(AttemptId id) const {
  const AttemptState& attempt = jobs_.get_attempt(id);
  const JobState& job = jobs_.get_job(attempt.job);
  const auto get_fraction = [&](Bytes input) {
    return input.value == 0 ? 1 : (attempt.processed_bytes + transfers_.get_processed_bytes(id)) / input;
  };
  if (attempt.phase <= Phase::start) return 0;
  if (attempt.kind == TaskKind::map)
    return get_fraction(job.input.get_split_size(attempt.task)) *
           (job.reducer_count > 0 ? map_phase_fraction : 1);
  if (attempt.phase != Phase::shuffle) return (2 + get_fraction(attempt.reduce.fetched_bytes)) / 3;
  return static_cast<double>(attempt.reduce.fetcher.get_fetched_count()) /
         static_cast<double>(job.get_required_map_count()) / 3;
}

std::vector<RunningAttempt> ProgressReporter::get_running_attempts(JobId job, TaskKind kind) {
  enable();
  const JobState& state = jobs_.get_job(job);
  std::vector<RunningAttempt> running_attempts;
  running_attempts.reserve(state.running_attempts[kind].size());
  for (const AttemptId id : state.running_attempts[kind]) {
    const AttemptState& attempt = jobs_.get_attempt(id);
    running_attempts.push_back(
        {static_cast<const Attempt&>(attempt), id, attempt.launch_time, attempt.reported_progress,
         state.task_records[kind][attempt.task].running_count > 1, attempt.report_time});
  }
  return running_attempts;
}

}  // namespace pherosweep
