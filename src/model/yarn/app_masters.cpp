#include "model/yarn/app_masters.hpp"

#include <algorithm>
#include <ranges>

#include "model/yarn/policy_validation.hpp"

namespace pherosweep {
namespace {

bool is_starved(const JobState& job) {
  return job.waiting_maps.count() > 0 && job.running_counts.map == 0 && job.running_counts.reduce > 0;
}

/// A job whose reducers have all finished does not wait for maps that are being re-executed.
bool is_complete(const JobState& job) {
  return job.reducer_count > 0
             ? job.completed_counts.reduce == job.reducer_count
             : static_cast<std::size_t>(job.completed_counts.map) == job.get_required_map_count();
}

}  // namespace

void AppMasters::submit_job(JobId id) {
  if (launcher_.submit_job(id)) start_job(id);
}

void AppMasters::start_job(JobId id) {
  jobs_.get_job(id).start_time = view_.now;
  notify_job_updated(id);
  on_heartbeat(id);
}

void AppMasters::on_heartbeat(JobId id) {
  if (!is_active(id)) return;
  JobState& job = jobs_.get_job(id);
  const Seconds now = view_.now;
  job.is_heartbeat_scheduled = false;
  const std::pair previous_counts(job.running_counts.reduce, job.requested_reducer_count);
  if (is_starved(job)) {
    job.starved_since = std::min(job.starved_since, now);
    preempt_reducers(job, count_reducers_to_preempt(get_job_progress(job), now - job.starved_since));
    schedule_heartbeat(id, now + view_.config.heartbeat_interval);
  }
  const bool should_request = !job.is_preempting && !job.pending_reducers.empty();
  job.requested_reducer_count =
      should_request
          ? static_cast<int>(count_reducers_to_request(get_job_progress(job), view_.config.slowstart))
          : 0;
  if (std::pair(job.running_counts.reduce, job.requested_reducer_count) != previous_counts)
    notify_job_updated(id);
}

void AppMasters::run_speculation(JobId id) {
  if (!is_active(id)) return;
  JobState& job = jobs_.get_job(id);
  Speculator::Decision decision = speculator_.scan_job(id);
  validate_speculation(decision, job);
  if (decision.next_scan_delay != infinite_time)
    events_.schedule(view_.now + decision.next_scan_delay, {Event::Kind::speculation, id});
  const bool had_requests = !job.speculative_requests.map.empty() || !job.speculative_requests.reduce.empty();
  job.speculative_requests = std::move(decision.requests);
  // A speculative reducer would take the container that was freed for a map.
  if (job.is_preempting) job.speculative_requests.reduce.clear();
  if (had_requests || !job.speculative_requests.map.empty() || !job.speculative_requests.reduce.empty())
    notify_job_updated(id);
}

void AppMasters::reexecute_maps(JobId id, VmId vm, bool counts_as_failure) {
  if (!is_active(id)) return;
  const std::vector<TaskId> maps = jobs_.get_job(id).map_outputs.invalidate_vm(vm);
  for (const TaskId map : maps) {
    if (!attempts_.invalidate_map_output(id, map, counts_as_failure))
      return abort_job(id, &JobMetrics::failed);
  }
  if (!maps.empty()) update_job(id);
}

void AppMasters::on_container_granted(Grant& grant, VmId vm) {
  schedule_heartbeat(grant.job, attempts_.start_attempt(grant, vm));
  notify_job_updated(grant.job);
  if (!std::exchange(jobs_.get_job(grant.job).has_speculation_started, true)) run_speculation(grant.job);
}

void AppMasters::on_attempt_succeeded(AttemptId id) {
  const JobId job = jobs_.get_attempt(id).job;
  attempts_.complete_attempt(id);
  update_job(job);
}

void AppMasters::on_attempt_failed(AttemptId id) {
  const JobId job = jobs_.get_attempt(id).job;
  attempts_.fail_attempt(id) ? update_job(job) : abort_job(job, &JobMetrics::failed);
}

void AppMasters::kill_attempt(AttemptId id) {
  const JobId job = jobs_.get_attempt(id).job;
  attempts_.kill_attempt(id);
  update_job(job);
}

void AppMasters::shed_maps(JobId id, std::size_t map_count) {
  JobState& job = jobs_.get_job(id);
  for (TaskId map{job.input.get_split_count() - 1}; map_count > 0 && map.value > 0; --map.value) {
    if (!job.waiting_maps.contains(map) || job.task_records.map[map].attempt_count > 0) continue;
    job.waiting_maps.remove(map);
    job.shed_bytes += job.input.get_split_size(map);
    metrics_.shed_bytes += job.input.get_split_size(map).to_double();
    ++job.shed_map_count;
    --map_count;
  }
  if (job.waiting_maps.count() == 0) job.is_preempting = false;
  reducers_.notify_waiting_fetchers(job);
  update_job(id);
}

void AppMasters::abort_job(JobId id, double JobMetrics::* reason) {
  jobs_.get_job(id).metrics.failed = 0;
  jobs_.get_job(id).metrics.*reason = 1;
  begin_job_cleanup(id);
}

void AppMasters::notify_job_updated(JobId id) {
  containers_.update_demand(jobs_.get_job(id));
  scheduler_.on_job_changed(id);
}

void AppMasters::update_job(JobId id) {
  const JobState& job = jobs_.get_job(id);
  if (is_complete(job)) return begin_job_cleanup(id);
  schedule_heartbeat(id, get_next_tick(view_.now, job.start_time, view_.config.heartbeat_interval));
  notify_job_updated(id);
}

void AppMasters::begin_job_cleanup(JobId id) {
  JobState& job = jobs_.get_job(id);
  for (const TaskKind kind : task_kinds) {
    while (!job.running_attempts[kind].empty()) attempts_.kill_attempt(job.running_attempts[kind].back());
  }
  while (job.waiting_maps.count() > 0) job.waiting_maps.remove(job.waiting_maps.get_first());
  job.requested_reducer_count = 0;
  notify_job_updated(id);
  scheduler_.on_job_finished(id);
  speculator_.on_job_finished(id);
  view_.active_jobs[id] = nullptr;
  if (job.actual_spec->cleanup_time.value == 0) return end_job(id);
  events_.schedule(view_.now + job.actual_spec->cleanup_time, {Event::Kind::job_end, id});
}

void AppMasters::end_job(JobId id) {
  JobState& job = jobs_.get_job(id);
  launcher_.release_container(job);
  job.metrics.finish = view_.now.value;
  job.metrics.latency = (view_.now - job.submit_time).value;
  if (job.dataset.value >= job_metrics_.size()) job_metrics_.resize(job.dataset.value + 1);
  job_metrics_[job.dataset] = job.metrics;
  hdfs_.release_input(job, jobs_.get_round_index() + 1 < view_.config.round_count);
  jobs_.remove_job(id);
}

/// Kills the reducers that have fetched the fewest bytes. Ties go to the latest grant.
void AppMasters::preempt_reducers(JobState& job, std::int64_t count) {
  const std::vector<AttemptId>& running_reducers = job.running_attempts.reduce;
  for (; count > 0; --count) {
    attempts_.kill_attempt(
        *std::ranges::min_element(std::views::reverse(running_reducers), [&](AttemptId lhs, AttemptId rhs) {
          return jobs_.get_attempt(lhs).reduce.fetched_bytes < jobs_.get_attempt(rhs).reduce.fetched_bytes;
        }));
    job.is_preempting = true;
    job.speculative_requests.reduce.clear();
  }
}

void AppMasters::schedule_heartbeat(JobId id, Seconds time) {
  JobState& job = jobs_.get_job(id);
  if (job.is_heartbeat_scheduled || (job.pending_reducers.empty() && !is_starved(job))) return;
  job.is_heartbeat_scheduled = true;
  events_.schedule(time, {Event::Kind::master_heartbeat, id});
}

JobProgress AppMasters::get_job_progress(const JobState& job) const {
  const Resources headroom = scheduler_.get_headroom(job, view_);
  validate_headroom(headroom, job.id);
  return {.completed_map_count = job.completed_counts.map,
          .running_map_count = job.running_counts.map,
          .pending_map_count = static_cast<std::int64_t>(job.waiting_maps.count()),
          .running_reducer_count = job.running_counts.reduce,
          .pending_reducer_count = std::ssize(job.pending_reducers),
          .map_container = job.map_container,
          .reduce_container = job.reduce_container,
          .headroom = headroom};
}

}  // namespace pherosweep
