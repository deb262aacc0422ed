#include "model/yarn/resource_manager.hpp"

#include "model/yarn/policy_validation.hpp"

namespace pherosweep {

/// Resuming a task launches no container, so it does not count against the limit of a heartbeat.
bool ResourceManager::offer_vm(VmId vm) {
  bool has_granted = false;
  for (int granted_count = 0;
       granted_count < view_.config.containers_per_heartbeat && heartbeats_.can_serve(vm);) {
    std::optional<Grant> grant = scheduler_.offer(vm);
    if (!grant) break;
    validate_grant(*grant, view_, vm);
    has_granted = true;
    if (grant->resumed) {
      resume_attempt(*grant->resumed);
    } else {
      app_masters_.on_container_granted(*grant, vm);
      ++granted_count;
    }
  }
  return has_granted;
}

void ResourceManager::resume_attempt(AttemptId id) {
  AttemptState& attempt = jobs_.get_attempt(id);
  containers_.unpause_attempt(id);
  reducers_.begin_reduce(id);
  containers_.set_allocation(attempt, attempt.container);
  app_masters_.notify_job_updated(attempt.job);
}

void ResourceManager::run_scheduler_review() {
  const Orders orders = scheduler_.run_review();
  validate_orders(orders, jobs_);
  for (const auto& [job, finish] : orders.planned_finishes) {
    if (app_masters_.is_active(job)) jobs_.get_job(job).metrics.planned_finish = finish.value;
  }
  for (const AttemptId id : orders.preempted_attempts) {
    if (jobs_.get_attempt(id).allocation == Resources{}) continue;
    ++metrics_.preempted_attempts;
    app_masters_.kill_attempt(id);
  }
  for (const auto& [job, map_count] : orders.shed_maps) {
    if (app_masters_.is_active(job)) app_masters_.shed_maps(job, map_count);
  }
  for (const JobId job : orders.dropped_jobs) {
    if (app_masters_.is_active(job)) app_masters_.abort_job(job, &JobMetrics::dropped);
  }
}

void ResourceManager::handle_transition(const AttemptTransition& transition) {
  AttemptState& attempt = jobs_.get_attempt(transition.attempt);
  if (attempt.serial != transition.serial) return;
  const VmId vm = attempt.source_vm;
  switch (transition.kind) {
    case AttemptTransition::Kind::succeeded:
      app_masters_.on_attempt_succeeded(transition.attempt);
      break;
    case AttemptTransition::Kind::failed:
      app_masters_.on_attempt_failed(transition.attempt);
      break;
    case AttemptTransition::Kind::compute_finished:
      containers_.set_allocation(attempt, {0, attempt.container.memory});
      app_masters_.notify_job_updated(attempt.job);
      break;
    case AttemptTransition::Kind::shuffle_finished:
      containers_.pause_attempt(transition.attempt);
      break;
  }
  launcher_.retry_pending();
  // A NodeManager sends an out-of-band heartbeat when a container ends, and in this model when a phase does.
  offer_vm(vm);
}

std::vector<AttemptId> ResourceManager::find_attempts_on(VmId vm) const {
  std::vector<AttemptId> attempt_ids;
  for (const AttemptId id : jobs_.get_attempt_ids()) {
    if (jobs_.get_attempt(id).allocation != Resources{} && jobs_.get_attempt(id).vm == vm)
      attempt_ids.push_back(id);
  }
  return attempt_ids;
}

void ResourceManager::on_node_failure(VmId vm) {
  heartbeats_.stop_vm(vm);
  for (const AttemptId id : find_attempts_on(vm)) runtime_.abort_attempt(id);
}

void ResourceManager::expire_node(VmId vm) {
  containers_.mark_vm_lost(vm);
  for (const AttemptId id : find_attempts_on(vm)) app_masters_.kill_attempt(id);
  for (const JobId job : jobs_.get_job_ids()) app_masters_.reexecute_maps(job, vm, false);
  scheduler_.on_node_lost(vm);
  launcher_.retry_pending();
}

}  // namespace pherosweep
