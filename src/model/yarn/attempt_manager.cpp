#include "model/yarn/attempt_manager.hpp"

#include <algorithm>
#include <utility>

#include "model/yarn/policy_validation.hpp"

namespace pherosweep {
namespace {

void cancel_speculative_request(JobState& job, TaskKind kind, TaskId task) {
  std::erase_if(job.speculative_requests[kind],
                [&](const SpeculativeRequest& request) { return request.task == task; });
}

void swap_assigned_slices(JobState& job, const Grant& grant) {
  for (std::uint32_t index = 0; index < grant.read_assignments.size(); ++index) {
    const SliceIndex current_slice{grant.map, index};
    const SliceIndex assigned_slice = grant.read_assignments[index].slice;
    if (assigned_slice == current_slice) continue;
    validate_slice_swap(grant, index, job);
    job.input.swap_slices(current_slice, assigned_slice);
  }
}

InjectedFault sample_injected_fault(const Attempt& attempt, const JobState& job, const FaultConfig& faults) {
  if (faults.straggler_probability == 0 && faults.task_failure_probability == 0) return {};
  return {faults, job.key / (attempt.kind == TaskKind::map ? "map fates" : "reducer fates") /
                      attempt.task.value / static_cast<std::uint64_t>(attempt.attempt_number)};
}

}  // namespace

TaskId AttemptManager::dequeue_task(JobState& job, const Grant& grant, VmId vm) {
  if (grant.is_speculative) {
    const TaskId task = job.find_speculative_request(grant.kind, vm, view_.free_resources[vm])->task;
    cancel_speculative_request(job, grant.kind, task);
    ++metrics_.backup_attempts;
    return task;
  }
  if (grant.kind == TaskKind::map) {
    swap_assigned_slices(job, grant);
    job.waiting_maps.remove(grant.map);
    job.starved_since = infinite_time;
    job.is_preempting = false;
    return grant.map;
  }
  const TaskId task = job.pending_reducers.back();
  job.pending_reducers.pop_back();
  --job.requested_reducer_count;
  return task;
}

Seconds AttemptManager::start_attempt(Grant& grant, VmId vm) {
  JobState& job = jobs_.get_job(grant.job);
  const SimulationConfig& config = view_.config;
  const Seconds now = view_.now;
  const TaskId task = dequeue_task(job, grant, vm);
  TaskRecord& record = job.task_records[grant.kind][task];
  // A hot-plug into a VM that has stopped fails, so the task runs where it was offered.
  const bool is_loaned = grant.loan && !liveness_.is_stopped(grant.loan->target_vm);
  const AttemptId id = jobs_.acquire_attempt();
  AttemptState& attempt = jobs_.get_attempt(id);
  static_cast<Attempt&>(attempt) = {
      .job = grant.job,
      .kind = grant.kind,
      .task = task,
      .attempt_number = static_cast<int>(record.attempt_count++),
      .vm = is_loaned ? grant.loan->target_vm : vm,
      .container = job.get_container(grant.kind),
      .grant_time = now,
      .source_vm = vm,
      .is_speculative = grant.is_speculative,
      .thread_count = job.actual_spec->get_task_profile(grant.kind).container.vcpus};
  attempt.serial = ++last_serial_;
  attempt.running_index = job.running_attempts[grant.kind].size();
  attempt.phase = Phase::launch;
  attempt.phase_start_time = now;
  attempt.injected_fault = sample_injected_fault(attempt, job, config.faults);
  attempt.processed_bytes = {};
  attempt.active_transfer_count = 0;
  attempt.output = {};
  attempt.map.reservations = std::move(grant.reservations);
  attempt.map.read_assignments = std::move(grant.read_assignments);
  if (grant.kind == TaskKind::reduce) attempt.reduce = {};
  ++record.running_count;
  ++job.running_counts[grant.kind];
  job.running_attempts[grant.kind].push_back(id);
  containers_.set_allocation(attempt, job.get_initial_allocation(grant.kind));
  if (is_loaned) ++metrics_.vcpu_moves;

  const Seconds notification_time =
      get_next_tick(grant.loan ? now + grant.loan->delay : now, job.start_time, config.heartbeat_interval);
  attempt.report_time = attempt.launch_time = notification_time + config.launch_delay;
  attempt.reported_progress = 0;
  events_.schedule(attempt.launch_time, {Event::Kind::launch, grant.job, id, attempt.serial});
  scheduler_.on_attempt_started(attempt);
  return notification_time;
}

void AttemptManager::complete_attempt(AttemptId id) {
  const AttemptState& attempt = jobs_.get_attempt(id);
  JobState& job = jobs_.get_job(attempt.job);
  TaskRecord& record = job.task_records[attempt.kind][attempt.task];
  const bool is_reexecuted = std::exchange(record.has_succeeded, true);
  end_attempt(id, is_reexecuted ? AttemptOutcome::reexecuted : AttemptOutcome::succeeded);
  ++job.completed_counts[attempt.kind];
  if (attempt.is_speculative) ++metrics_.backup_wins;
  if (is_reexecuted) {
    ++metrics_.maps_redone;
  } else if (attempt.kind == TaskKind::map) {
    scheduler_.on_map_finished(collector_.record_map_success(attempt));
  } else {
    collector_.record_reduce_success(attempt);
  }
  if (attempt.kind == TaskKind::map) reducers_.publish_map_output(attempt);
  speculator_.on_task_finished(attempt, view_.now - attempt.launch_time);
  if (record.running_count == 0) return;
  const std::vector<AttemptId>& running_attempts = job.running_attempts[attempt.kind];
  end_attempt(*std::ranges::find_if(
                  running_attempts,
                  [&](AttemptId other_id) { return jobs_.get_attempt(other_id).task == attempt.task; }),
              AttemptOutcome::killed);
}

void AttemptManager::kill_attempt(AttemptId id) {
  const AttemptState& attempt = jobs_.get_attempt(id);
  end_attempt(id, AttemptOutcome::killed);
  requeue_task(attempt.job, attempt.kind, attempt.task, false);
}

bool AttemptManager::fail_attempt(AttemptId id) {
  const AttemptState& attempt = jobs_.get_attempt(id);
  end_attempt(id, AttemptOutcome::failed);
  ++metrics_.failed_attempts;
  return requeue_task(attempt.job, attempt.kind, attempt.task, true);
}

bool AttemptManager::invalidate_map_output(JobId job, TaskId map, bool counts_as_failure) {
  --jobs_.get_job(job).completed_counts.map;
  return requeue_task(job, TaskKind::map, map, counts_as_failure);
}

void AttemptManager::end_attempt(AttemptId id, AttemptOutcome outcome) {
  AttemptState& attempt = jobs_.get_attempt(id);
  JobState& job = jobs_.get_job(attempt.job);
  if (outcome == AttemptOutcome::killed) {
    runtime_.abort_attempt(id);
    ++metrics_.killed_attempts;
  }
  if (outcome != AttemptOutcome::succeeded)
    metrics_.wasted_bytes +=
        (attempt.kind == TaskKind::map ? attempt.processed_bytes : attempt.reduce.fetched_bytes).to_double();
  runtime_.set_phase(attempt, Phase::launch);
  observer_.on_attempt_ended(attempt, view_.now, outcome);

  std::vector<AttemptId>& running_attempts = job.running_attempts[attempt.kind];
  if (attempt.kind == TaskKind::map) {
    jobs_.get_attempt(running_attempts.back()).running_index = attempt.running_index;
    running_attempts[attempt.running_index] = running_attempts.back();
    running_attempts.pop_back();
  } else {
    std::erase(running_attempts, id);
    std::erase(job.waiting_fetchers, id);
    containers_.unpause_attempt(id);
  }
  --job.running_counts[attempt.kind];
  --job.task_records[attempt.kind][attempt.task].running_count;
  cancel_speculative_request(job, attempt.kind, attempt.task);
  containers_.set_allocation(attempt, {});
  attempt.serial = 0;
  jobs_.release_attempt(id);
  scheduler_.on_attempt_ended(attempt);
}

bool AttemptManager::requeue_task(JobId id, TaskKind kind, TaskId task, bool has_failed) {
  JobState& job = jobs_.get_job(id);
  TaskRecord& record = job.task_records[kind][task];
  if (has_failed && std::cmp_greater_equal(++record.failure_count, view_.config.faults.max_task_failures))
    return false;
  if (record.running_count > 0) return true;
  if (kind == TaskKind::reduce) {
    job.pending_reducers.push_back(task);
  } else if (has_failed) {
    job.waiting_maps.requeue_failed(task);
  } else {
    job.waiting_maps.requeue(task, job.input, view_.cluster);
    scheduler_.on_map_requeued(id, task);
  }
  return true;
}

}  // namespace pherosweep
