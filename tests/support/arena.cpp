#include "support/arena.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace pherosweep {
namespace {

const Assignments four_vm_cluster{"cluster.racks=2",
                                  "cluster.hosts_per_rack=2",
                                  "cluster.vms=4",
                                  "cluster.masters=0",
                                  "cluster.host_types={host: {frequency: 2.4 GHz, cores: 2, memory: 4 GB}}",
                                  "cluster.vm_mix=small"};

/// Returns the first randomly generated cluster in which VM i is on host i.
Cluster make_ordered_cluster(const ClusterSpec& cluster_spec) {
  for (std::uint64_t seed = 0;; ++seed) {
    Cluster cluster(cluster_spec, RandomKey(seed));
    if (std::ranges::is_sorted(cluster.vms,
                               [](const Vm& lhs, const Vm& rhs) { return lhs.host < rhs.host; })) {
      return cluster;
    }
  }
}

}  // namespace

Arena::Arena(const SchedulerPolicy& policy, const Assignments& assignments,
             const SettingList& policy_settings)
    : settings_(make_settings(four_vm_cluster, assignments)),
      config_(read_simulation_config(settings_, Workload({}))),
      cluster_(make_ordered_cluster(read_cluster_spec(settings_))),
      view_(cluster_, config_) {
  view_.get_running_attempts = [this](JobId job, TaskKind kind) {
    std::vector<RunningAttempt> matches = running_tasks_;
    std::erase_if(matches, [&](const RunningAttempt& task) { return task.job != job || task.kind != kind; });
    return matches;
  };
  settings_.apply(policy_settings);
  scheduler_ = policy.make({view_, settings_.make_restricted_copy(policy.info.parameters), *this});
}

void Arena::submit(const std::vector<std::vector<int>>& replicas_by_block, int requested_reducer_count,
                   const std::function<void(Job&)>& modify_job) {
  ScriptedPlacement placement(replicas_by_block);
  JobSpec& spec = job_specs_.emplace_back(make_default_job());
  spec.input_bytes = config_.block_size * std::ssize(replicas_by_block);
  spec.reducer_count = requested_reducer_count;
  spec.reduce.container = spec.map.container;
  Job& job = jobs_.emplace_back();
  job.id = view_.active_jobs.add(&job);
  job.spec = &spec;
  job.submit_time = job.start_time = view_.now;
  job.map_container = job.reduce_container = spec.map.container;
  job.input =
      InputFile(spec.input_bytes, config_, replicas_by_block.empty() ? 1 : replicas_by_block.front().size(),
                placement, RandomKey());
  job.waiting_maps = PendingMaps(job.input, cluster_);
  job.reducer_count = job.requested_reducer_count = requested_reducer_count;
  job.pending_reducers.resize(static_cast<std::size_t>(requested_reducer_count));
  job.stages = StageEstimator(cluster_, config_).estimate_stages(spec, job.input.get_split_count());
  if (modify_job) modify_job(job);
  scheduler_->on_job_changed(job.id);
  view_.now += Seconds{1};
}

std::string Arena::offer(int vm) {
  const VmId id{static_cast<std::size_t>(vm)};
  const std::optional<Grant> grant = scheduler_->offer(id);
  if (!grant) return "pass";
  last_grant_ = *grant;
  Job& job = jobs_[grant->job.value];
  if (grant->resumed) return fmt::format("job {} resume", job.id.value);
  if (grant->kind == TaskKind::map) {
    for (std::uint32_t index = 0; index < grant->read_assignments.size(); ++index)
      job.input.swap_slices({grant->map, index}, grant->read_assignments[index].slice);
    job.waiting_maps.remove(grant->map);
  } else {
    --job.requested_reducer_count;
    job.pending_reducers.pop_back();
  }
  const Resources container = job.get_container(grant->kind);
  ++job.running_counts[grant->kind];
  job.usage += container;
  view_.free_resources[id] -= container;
  view_.headroom -= container;
  const Attempt attempt{job.id,    grant->kind, grant->map, 0, grant->loan ? grant->loan->target_vm : id,
                        container, view_.now,   id};
  running_tasks_.push_back({attempt, AttemptId{running_tasks_.size()}, view_.now, 0, false});
  scheduler_->on_attempt_started(attempt);
  scheduler_->on_job_changed(job.id);
  return fmt::format("job {} {}{}", job.id.value,
                     grant->kind == TaskKind::map ? fmt::format("map {}", grant->map.value) : "reduce",
                     grant->loan ? fmt::format(" on {}", attempt.vm.value) : "");
}

Orders Arena::advance_time(double seconds) {
  const Seconds end_time = view_.now + Seconds{seconds};
  Orders last_orders;
  while (scheduler_->get_next_review_time() <= end_time) {
    view_.now = std::max(view_.now, scheduler_->get_next_review_time());
    Orders orders = scheduler_->run_review();
    if (orders.preempted_attempts.size() + orders.shed_maps.size() + orders.dropped_jobs.size() +
            orders.planned_finishes.size() >
        0)
      last_orders = std::move(orders);
  }
  view_.now = end_time;
  return last_orders;
}

std::string Arena::format_splits(const GroupingPolicy& policy) {
  InputFile& input = jobs_.front().input;
  input.replace_splits(policy.make({view_, settings_, *this})->create_splits(jobs_.front()));
  std::vector<std::string> splits;
  for (const TaskId map : make_id_range<TaskId>(input.get_split_count())) {
    std::string& description = splits.emplace_back();
    for (const BlockSlice& slice : input.get_slices(map))
      description += fmt::format("{} ", slice.block.value);
    description += "on";
    for (const VmId vm : input.hints(map)) description += fmt::format(" {}", vm.value);
  }
  return fmt::to_string(fmt::join(splits, "; "));
}

Tour Arena::solve(const AssignmentProblem& problem, const AcoOptions& options) {
  return run_aco(problem, options, RandomKey(), 1).best_tour;
}

}  // namespace pherosweep
