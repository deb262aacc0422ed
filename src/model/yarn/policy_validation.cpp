#include "model/yarn/policy_validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

namespace pherosweep {
namespace {

template <class... Arguments>
[[noreturn]] void throw_invalid_decision(const char* subject, fmt::format_string<Arguments...> format,
                                         Arguments&&... arguments) {
  throw std::logic_error(
      fmt::format("invalid {}: {}", subject, fmt::format(format, std::forward<Arguments>(arguments)...)));
}

const char* get_kind_name(TaskKind kind) {
  return kind == TaskKind::map ? "map" : "reducer";
}

bool is_finite_and_non_negative(double value) {
  return std::isfinite(value) && value >= 0;
}

void require_worker(const char* subject, VmId vm, const Cluster& cluster) {
  if (vm.value >= cluster.worker_count)
    throw_invalid_decision(subject, "VM {} is not one of the {} workers", vm.value, cluster.worker_count);
}

void require_fit(const Grant& grant, Resources container, const View& view, VmId vm) {
  if (view.free_resources[vm].can_fit(container)) return;
  throw_invalid_decision("grant", "a {} of job {} needs {}, but VM {} has {} free", get_kind_name(grant.kind),
                         grant.job.value, container.to_string(), vm.value,
                         view.free_resources[vm].to_string());
}

void validate_resume(const Grant& grant, const View& view, VmId vm) {
  const auto task = std::ranges::find(view.paused_tasks[vm], *grant.resumed, &PausedTask::id);
  if (task == view.paused_tasks[vm].end())
    throw_invalid_decision("grant", "attempt {} is not paused on VM {}", grant.resumed->value, vm.value);
  require_fit(grant, {task->vcpus, {}}, view, vm);
}

void validate_loan(const Grant& grant, const View& view, VmId vm) {
  const Job& job = view.job(grant.job);
  const VcpuLoan& loan = *grant.loan;
  require_worker("loan", loan.target_vm, view.cluster);
  if (!is_finite_and_non_negative(loan.delay.value))
    throw_invalid_decision("loan", "delay is {} s; expected a finite time of at least 0", loan.delay.value);
  if (job.uses_phase_scheduling) throw_invalid_decision("loan", "job {} is scheduled by phase", job.id.value);
  if (!view.can_move_resources(job.get_container(grant.kind), vm, loan.target_vm)) {
    throw_invalid_decision("loan", "{} cannot move from VM {} to VM {}",
                           job.get_container(grant.kind).to_string(), vm.value, loan.target_vm.value);
  }
}

void validate_map_grant(const Grant& grant, const View& view) {
  const Job& job = view.job(grant.job);
  if (grant.map.value >= job.input.get_split_count() || !job.waiting_maps.contains(grant.map))
    throw_invalid_decision("grant", "map {} of job {} is not waiting", grant.map.value, job.id.value);
  const std::size_t slice_count = job.input.get_slices(grant.map).size();
  for (const auto& [name, count] : {std::pair{"reservations", grant.reservations.size()},
                                    {"read assignments", grant.read_assignments.size()}}) {
    if (count == 0 || count == slice_count) continue;
    throw_invalid_decision("grant", "map {} of job {} has {} {}; expected none or {}", grant.map.value,
                           job.id.value, count, name, slice_count);
  }
  for (const ReadAssignment& assignment : grant.read_assignments)
    require_worker("read assignment", assignment.source, view.cluster);
  for (const auto& [rate, duration] : grant.reservations) {
    if (is_finite_and_non_negative(rate.value) && duration.value >= 0) continue;
    throw_invalid_decision("reservation",
                           "rate is {} B/s and duration is {} s; expected a finite rate, and neither below 0",
                           rate.value, duration.value);
  }
}

class ValidatedPlacement : public Placement {
 public:
  ValidatedPlacement(std::unique_ptr<Placement> policy, const Cluster& cluster)
      : policy_(std::move(policy)), cluster_(cluster), last_block_by_vm_(cluster.worker_count) {}

  void choose_targets(std::optional<VmId> writer, RandomStream& random, std::span<VmId> replicas) override {
    policy_->choose_targets(writer, random, replicas);
    ++block_count_;
    for (const VmId vm : replicas) {
      require_worker("placement", vm, cluster_);
      if (std::exchange(last_block_by_vm_[vm], block_count_) == block_count_)
        throw_invalid_decision("placement", "VM {} has two replicas of one block", vm.value);
    }
  }

  std::size_t get_max_replicas() const override {
    const std::size_t max_replicas = policy_->get_max_replicas();
    if (max_replicas == 0)
      throw_invalid_decision("placement", "get_max_replicas() is 0; expected at least 1");
    return max_replicas;
  }

  Seconds get_rebalancing_period() const override {
    const Seconds period = policy_->get_rebalancing_period();
    if (!(period.value > 0))
      throw_invalid_decision("placement", "get_rebalancing_period() is {} s; expected above 0", period.value);
    return period;
  }

  std::vector<BlockCopy> plan_rebalancing(std::span<const Dataset> datasets) override {
    std::vector<BlockCopy> moves = policy_->plan_rebalancing(datasets);
    std::set<DatasetBlock> moved_blocks;
    for (const auto& [block, from, to] : moves) {
      const auto dataset = std::ranges::lower_bound(datasets, block.dataset, {}, &Dataset::id);
      if (dataset == datasets.end() || dataset->id != block.dataset ||
          block.block.value >= dataset->input.get_block_count())
        throw_invalid_decision("replica move", "dataset {} has no block {}", block.dataset.value,
                               block.block.value);
      require_worker("replica move", to, cluster_);
      const std::span<const VmId> replicas = dataset->input.get_replicas(block.block);
      if (!std::ranges::contains(replicas, from) || std::ranges::contains(replicas, to)) {
        throw_invalid_decision("replica move",
                               "block {} of dataset {} must have a replica on VM {} and none on VM {}",
                               block.block.value, block.dataset.value, from.value, to.value);
      }
      if (!moved_blocks.insert(block).second)
        throw_invalid_decision("replica move", "block {} of dataset {} moves twice", block.block.value,
                               block.dataset.value);
    }
    return moves;
  }

 private:
  std::unique_ptr<Placement> policy_;
  const Cluster& cluster_;
  std::uint64_t block_count_ = 0;
  IdVector<VmId, std::uint64_t> last_block_by_vm_;  ///< `block_count_` when each VM last received a replica
};

}  // namespace

void validate_grant(const Grant& grant, const View& view, VmId offered_vm) {
  if (grant.job.value >= view.active_jobs.size() || view.active_jobs[grant.job] == nullptr ||
      view.job(grant.job).start_time == infinite_time)
    throw_invalid_decision("grant", "job {} is not running", grant.job.value);
  if (grant.resumed) return validate_resume(grant, view, offered_vm);
  const Job& job = view.job(grant.job);
  require_fit(grant,
              grant.is_speculative ? job.get_container(grant.kind) : job.get_initial_allocation(grant.kind),
              view, offered_vm);
  if (grant.loan) validate_loan(grant, view, offered_vm);
  if (grant.kind == TaskKind::map && !grant.is_speculative) return validate_map_grant(grant, view);
  if (!grant.reservations.empty() || !grant.read_assignments.empty())
    throw_invalid_decision("grant",
                           "a reducer or speculative attempt of job {} has reservations or read assignments",
                           job.id.value);
  if (grant.is_speculative) {
    if (job.find_speculative_request(grant.kind, offered_vm, view.free_resources[offered_vm]) != nullptr)
      return;
    throw_invalid_decision("grant", "job {} requests no speculative {} that may run on VM {}", job.id.value,
                           get_kind_name(grant.kind), offered_vm.value);
  }
  if (job.requested_reducer_count == 0)
    throw_invalid_decision("grant", "job {} requests no reducer", job.id.value);
  if (const Resources vm_resources = view.cluster.vms[offered_vm].resources;
      !vm_resources.can_fit(job.reduce_container)) {
    throw_invalid_decision("grant", "a reducer of job {} needs {}, but VM {} has {} in total", job.id.value,
                           job.reduce_container.to_string(), offered_vm.value, vm_resources.to_string());
  }
}

void validate_slice_swap(const Grant& grant, std::uint32_t index, const JobState& job) {
  const SliceIndex assigned_slice = grant.read_assignments[index].slice;
  for (const TaskId map : {grant.map, assigned_slice.map}) {
    if (map.value >= job.input.get_split_count() || !job.waiting_maps.contains(map) ||
        job.task_records.map[map].attempt_count > 0)
      throw_invalid_decision("read assignment", "map {} of job {} is not waiting for its first attempt",
                             map.value, job.id.value);
  }
  const std::span<const BlockSlice> slices = job.input.get_slices(assigned_slice.map);
  const Bytes expected = job.input.get_slices(grant.map)[index].bytes;
  if (assigned_slice.index >= slices.size() || slices[assigned_slice.index].bytes != expected) {
    throw_invalid_decision("read assignment", "map {} of job {} has no slice of {} bytes at index {}",
                           assigned_slice.map.value, job.id.value, expected.value, assigned_slice.index);
  }
}

void validate_orders(const Orders& orders, const JobTable& jobs) {
  const auto require_job = [&](JobId job) {
    if (job.value >= jobs.get_submitted_job_count())
      throw_invalid_decision("order", "job {} has not been submitted", job.value);
  };
  for (const AttemptId attempt : orders.preempted_attempts) {
    if (attempt.value >= jobs.get_attempt_ids().size())
      throw_invalid_decision("order", "attempt {} does not exist", attempt.value);
  }
  for (const auto& [job, map_count] : orders.shed_maps) require_job(job);
  for (const JobId job : orders.dropped_jobs) require_job(job);
  for (const auto& [job, finish] : orders.planned_finishes) {
    require_job(job);
    if (!(finish.value >= 0))
      throw_invalid_decision("order", "the planned finish of job {} is {} s", job.value, finish.value);
  }
}

void validate_review_time(Seconds review_time) {
  if (std::isnan(review_time.value)) throw_invalid_decision("review", "the review time is not a number");
}

void validate_headroom(Resources headroom, JobId job) {
  if (!headroom.can_fit({})) {
    throw_invalid_decision("headroom", "job {} has {} vCPUs and {} bytes; expected at least 0", job.value,
                           headroom.vcpus, headroom.memory.value);
  }
}

void validate_scheduler_metrics(const SchedulerMetrics& metrics) {
  const Metrics values{metrics};
  for (const auto& column : get_round_columns()) {
    if (is_finite_and_non_negative(values.*column.member)) continue;
    throw_invalid_decision("metric", "{} is {}; expected a finite value of at least 0", column.name,
                           values.*column.member);
  }
}

void validate_priority(double priority, JobId job) {
  if (std::isnan(priority))
    throw_invalid_decision("priority", "the priority of job {} is not a number", job.value);
}

void validate_speculation(const Speculator::Decision& decision, const JobState& job) {
  if (!(decision.next_scan_delay.value > 0))
    throw_invalid_decision("scan", "next_scan_delay is {} s; expected above 0",
                           decision.next_scan_delay.value);
  for (const TaskKind kind : task_kinds) {
    std::set<TaskId> tasks;
    for (const SpeculativeRequest& request : decision.requests[kind]) {
      const TaskId task = request.task;
      if (task.value >= job.task_records[kind].size() || job.task_records[kind][task].running_count != 1) {
        throw_invalid_decision("scan", "{} {} of job {} does not have exactly one running attempt",
                               get_kind_name(kind), task.value, job.id.value);
      }
      if (!tasks.insert(task).second)
        throw_invalid_decision("scan", "{} {} of job {} is listed twice", get_kind_name(kind), task.value,
                               job.id.value);
    }
  }
}

void validate_splits(std::span<const InputSplit> splits, const Job& job, const Cluster& cluster) {
  IdVector<BlockId, Bytes> covered_bytes(job.input.get_block_count());
  for (const InputSplit& split : splits) {
    if (split.slices.empty()) throw_invalid_decision("grouping", "a split of job {} is empty", job.id.value);
    for (const VmId vm : split.preferred_hosts) require_worker("location hint", vm, cluster);
    for (const auto& [block, bytes] : split.slices) {
      if (block.value >= covered_bytes.size())
        throw_invalid_decision("grouping", "job {} has no block {}", job.id.value, block.value);
      if (bytes.value <= 0 || bytes > job.input.get_block_size(block) - covered_bytes[block]) {
        throw_invalid_decision("grouping",
                               "a slice of block {} of job {} has {} bytes; expected 1 to the remaining {}",
                               block.value, job.id.value, bytes.value,
                               (job.input.get_block_size(block) - covered_bytes[block]).value);
      }
      covered_bytes[block] += bytes;
    }
  }
  for (const BlockId block : covered_bytes.get_ids()) {
    if (covered_bytes[block] == job.input.get_block_size(block)) continue;
    throw_invalid_decision("grouping", "the splits of job {} cover {} of the {} bytes of block {}",
                           job.id.value, covered_bytes[block].value, job.input.get_block_size(block).value,
                           block.value);
  }
}

void validate_aco_input(const AssignmentProblem& problem, const AcoOptions& options) {
  if (std::min({options.colony_count, options.ant_count, options.iteration_count,
                options.exchange_interval}) < 1) {
    throw_invalid_decision(
        "search", "colonies, ants, iterations and exchange are {}, {}, {} and {}; expected at least 1",
        options.colony_count, options.ant_count, options.iteration_count, options.exchange_interval);
  }
  if (problem.candidate_offsets.size() != problem.get_item_count() + 1 ||
      !std::ranges::is_sorted(problem.candidate_offsets) ||
      problem.candidate_offsets.back() != problem.candidates.size())
    throw_invalid_decision("search",
                           "AssignmentProblem::candidate_offsets does not partition the {} candidates",
                           problem.candidates.size());
  for (const Candidate& candidate : problem.candidates) {
    if (candidate.bin < problem.bin_capacities.size() && std::isfinite(candidate.heuristic) &&
        candidate.heuristic > 0)
      continue;
    throw_invalid_decision(
        "search", "a candidate has bin {} of {} and heuristic {}; expected a finite heuristic above 0",
        candidate.bin, problem.bin_capacities.size(), candidate.heuristic);
  }
}

std::unique_ptr<Placement> make_validated_placement(std::unique_ptr<Placement> placement,
                                                    const Cluster& cluster) {
  return std::make_unique<ValidatedPlacement>(std::move(placement), cluster);
}

}  // namespace pherosweep
