#include "model/tasks/task_runtime.hpp"

#include <algorithm>
#include <utility>

namespace pherosweep {
namespace {

/// A recorded map has the start-up time of the first block of its split.
Seconds get_startup_time(const JobState& job, const Attempt& attempt) {
  const JobSpec& spec = *job.actual_spec;
  if (attempt.kind == TaskKind::map)
    return spec.recorded_profile
               ? spec.recorded_profile->blocks[job.input.get_slices(attempt.task).front().block.value]
                     .startup_time
               : spec.map.startup_time;
  const JobProfile::Reducer* recorded_reducer = spec.find_recorded_reducer(attempt.task);
  return recorded_reducer == nullptr ? spec.reduce.startup_time : recorded_reducer->startup_time;
}

}  // namespace

bool TaskRuntime::try_begin_startup(AttemptId id) {
  // Pure computation is a flow with an empty path, of one byte for each nanosecond.
  constexpr Rate nanoseconds_per_second{1e9};
  AttemptState& attempt = jobs_.get_attempt(id);
  const Seconds startup_time = get_startup_time(jobs_.get_job(attempt.job), attempt);
  if (startup_time.value == 0) return false;
  set_phase(attempt, Phase::start);
  const Bytes bytes = round_to_bytes(startup_time.value * nanoseconds_per_second.value);
  transfers_.start_computing(
      {id, TransferType::start, bytes, {}, nanoseconds_per_second * get_speed_factor(attempt)}, attempt);
  return true;
}

void TaskRuntime::set_phase(AttemptState& attempt, Phase phase) {
  observer_.on_phase_ended(attempt, {attempt.phase, attempt.phase_start_time, view_.now, attempt.allocation});
  if (attempt.phase == Phase::pause) metrics_.pause_time += (view_.now - attempt.phase_start_time).value;
  set_computing(attempt, false);
  attempt.phase = phase;
  attempt.phase_start_time = view_.now;
  set_computing(attempt, phase == Phase::start || phase == Phase::map || phase == Phase::reduce);
}

void TaskRuntime::finish_computing(AttemptId id, Phase next_phase) {
  AttemptState& attempt = jobs_.get_attempt(id);
  set_phase(attempt, next_phase);
  if (jobs_.get_job(attempt.job).uses_phase_scheduling)
    post_transition(AttemptTransition::Kind::compute_finished, id);
}

void TaskRuntime::abort_attempt(AttemptId id) {
  AttemptState& attempt = jobs_.get_attempt(id);
  attempt.serial = 0;
  for (const TransferManager::Cancellation& canceled_transfer :
       transfers_.cancel_if([&](const Transfer& transfer) { return transfer.attempt == id; })) {
    if (canceled_transfer.type == TransferType::fetch)
      metrics_.wasted_bytes += canceled_transfer.transferred_bytes.to_double();
    if (canceled_transfer.type == TransferType::read || canceled_transfer.type == TransferType::reduce)
      attempt.processed_bytes += canceled_transfer.transferred_bytes;
  }
  set_computing(attempt, false);
  std::erase(jobs_.get_job(attempt.job).waiting_fetchers, id);
}

Path TaskRuntime::prepare_write_path(const JobState& job, VmId vm, Bytes bytes, TransferType type) {
  Path disk_path{view_.cluster.vms[vm].disk};
  if (!job.is_buffered) return disk_path;
  transfers_.start({write_behind_attempt, type, bytes, disk_path});
  return {};
}

void TaskRuntime::start_transfer(Transfer transfer) {
  if (transfer.path.empty()) transfer.max_rate = std::min(transfer.max_rate, memory_bandwidth);
  transfers_.start(transfer);
}

void TaskRuntime::set_computing(AttemptState& attempt, bool is_computing) {
  if (std::exchange(attempt.is_computing, is_computing) == is_computing) return;
  transfers_.change_busy_vcpus(attempt, is_computing ? 1 : -1,
                               attempt.phase == Phase::start ? view_.config.startup_threads : 0);
}

Rate TaskRuntime::get_task_speed(const AttemptState& attempt, Rate nominal_speed,
                                 std::uint32_t item_index) const {
  const Rate base_speed = nominal_speed * get_speed_factor(attempt);
  const double skew = view_.config.skew;
  if (skew == 0) return base_speed;
  return base_speed * (1 / jobs_.get_job(attempt.job).get_cost_factor(skew, attempt.kind, item_index));
}

}  // namespace pherosweep
