#include "policies/ordered_scheduler.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace pherosweep {

namespace {

std::optional<Grant> find_retry_grant(JobId id, const Job& job, Resources free_resources) {
  const std::optional<TaskId> map = job.waiting_maps.get_failed_map();
  return map && job.has_map_for(free_resources) ? std::optional(Grant{id, TaskKind::map, *map})
                                                : std::nullopt;
}

Grant make_speculative_grant(JobId id, TaskKind kind) {
  return {.job = id, .kind = kind, .is_speculative = true};
}

}  // namespace

void OrderedScheduler::JobQueue::update(JobId job, const std::optional<SortKey>& sort_key) {
  if (job.value >= position_by_job_.size()) position_by_job_.resize(job.value + 1);
  auto& position = position_by_job_[job];
  if (position && sort_key == **position) return;
  auto node = position ? sort_keys.extract(*position) : std::set<SortKey>::node_type{};
  if (!sort_key) {
    position.reset();
  } else if (node) {
    node.value() = *sort_key;
    position = sort_keys.insert(std::move(node)).position;
  } else {
    position = sort_keys.insert(*sort_key).first;
  }
}

void OrderedScheduler::on_job_changed(JobId id) {
  const Job& job = view_.job(id);
  min_map_container_ = {std::min(min_map_container_.vcpus, job.map_container.vcpus),
                        std::min(min_map_container_.memory, job.map_container.memory)};
  std::optional<SortKey> sort_key;
  if (job.has_pending_requests()) sort_key = {get_queue_id(job), job.priority, rank(job), id};
  if (sort_key && std::isnan(sort_key->rank))
    throw std::logic_error(fmt::format("invalid rank: the rank of job {} is not a number", id.value));
  runnable_jobs_.update(id, sort_key);
  const bool has_other_requests = job.get_requested_count(TaskKind::reduce) > 0 ||
                                  !job.speculative_requests.map.empty() || job.waiting_maps.get_failed_map();
  jobs_with_other_requests_.update(id, has_other_requests ? sort_key : std::nullopt);
}

std::optional<Grant> OrderedScheduler::offer_to_queue(QueueId queue, VmId vm, std::size_t max_declines) {
  offer_waits_[vm].first_call_time = infinite_time;
  constexpr double negative_infinity = -std::numeric_limits<double>::infinity();
  const std::set<SortKey>& sort_keys =
      (can_choose_map(vm) ? runnable_jobs_ : jobs_with_other_requests_).sort_keys;
  for (auto it = queue.value == 0
                     ? sort_keys.begin()
                     : sort_keys.lower_bound({queue, negative_infinity, negative_infinity, JobId{0}});
       it != sort_keys.end() && it->queue == queue; ++it) {
    if (std::optional<Grant> grant = try_assign(it->job, vm)) return grant;
    if (view_.job(it->job).has_map_for(view_.free_resources[vm]) && --max_declines == 0) break;
  }
  return std::nullopt;
}

std::optional<Grant> OrderedScheduler::try_assign(JobId id, VmId vm) {
  const Job& job = view_.job(id);
  const Resources free_resources = view_.free_resources[vm];
  if (std::optional<Grant> grant = find_retry_grant(id, job, free_resources)) return grant;
  if (job.has_reducer_for(free_resources) && accept_reducer(id, vm)) return Grant{id, TaskKind::reduce};
  if (job.find_speculative_request(TaskKind::reduce, vm, free_resources) != nullptr)
    return make_speculative_grant(id, TaskKind::reduce);
  if (job.has_map_for(free_resources)) {
    if (std::optional<Grant> grant = grant_map(id, vm)) return grant;
  }
  if (job.find_speculative_request(TaskKind::map, vm, free_resources) != nullptr)
    return make_speculative_grant(id, TaskKind::map);
  return std::nullopt;
}

bool OrderedScheduler::should_wait_for(VmId vm) const {
  const Seconds timeout = view_.config.heartbeat_interval * 3;
  OfferWait& wait = offer_waits_[vm];
  if (wait.first_call_time == infinite_time || view_.now - wait.last_call_time > timeout)
    wait.first_call_time = view_.now;
  wait.last_call_time = view_.now;
  return view_.now - wait.first_call_time <= timeout;
}

std::optional<Grant> OrderedScheduler::find_retry_or_speculation(JobId id, VmId vm) const {
  const Job& job = view_.job(id);
  if (std::optional<Grant> grant = find_retry_grant(id, job, view_.free_resources[vm])) return grant;
  for (const TaskKind kind : task_kinds) {
    if (job.find_speculative_request(kind, vm, view_.free_resources[vm]) != nullptr)
      return make_speculative_grant(id, kind);
  }
  return std::nullopt;
}

std::optional<TaskId> OrderedScheduler::choose_map(JobId id, VmId vm) {
  return nearest_map(view_.job(id), vm, view_.cluster).map;
}

std::optional<Grant> OrderedScheduler::grant_map(JobId id, VmId vm) {
  const std::optional<TaskId> map = choose_map(id, vm);
  return map ? std::optional(Grant{id, TaskKind::map, *map}) : std::nullopt;
}

NearestMap nearest_map(const Job& job, VmId vm, const Cluster& cluster) {
  if (const auto map = job.waiting_maps.find_local(vm)) return {*map, Locality::node};
  if (const auto map = job.waiting_maps.find_local(cluster.vms[vm].rack)) return {*map, Locality::rack};
  return {job.waiting_maps.get_first(), Locality::off_rack};
}

}  // namespace pherosweep
