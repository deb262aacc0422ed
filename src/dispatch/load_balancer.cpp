#include "dispatch/load_balancer.hpp"

#include <algorithm>
#include <ranges>

namespace pherosweep {
namespace {

/// The estimated run time to keep queued for each thread: several times the round trip to the master.
constexpr Seconds target_queue_time{0.1};
/// Runs at least this long are not queued ahead, because the message latency is negligible for them.
constexpr Seconds long_run_threshold{2};

}  // namespace

LoadBalancer::LoadBalancer(const ValidatedSweep& runs, RunQueue& run_queue,
                           const std::vector<std::size_t>& thread_counts)
    : runs_(runs), run_queue_(run_queue) {
  for (const std::size_t thread_count : thread_counts) ranks_.push_back({thread_count});
}

template <class Predicate, class RunSource>
bool LoadBalancer::assign_round_robin(Predicate needs_run, RunSource pop_run) {
  std::vector<std::size_t> eligible_ranks;
  for (std::size_t index = 0; index < ranks_.size(); ++index) {
    if (needs_run(ranks_[index])) eligible_ranks.push_back(index);
  }
  while (!eligible_ranks.empty()) {
    for (const std::size_t index : eligible_ranks) {
      const std::optional<std::size_t> run = pop_run();
      if (!run) return true;
      const Seconds expected_time = std::min(run_queue_.estimate_run_time(*run), target_queue_time);
      assignments_.emplace(runs_.get_simulation_id(*run), RunAssignment{*run, index, expected_time});
      RankState& rank = ranks_[index];
      rank.batch.push_back(*run);
      rank.expected_time += expected_time;
      ++rank.assigned_count;
    }
    std::erase_if(eligible_ranks, [&](std::size_t index) { return !needs_run(ranks_[index]); });
  }
  return false;
}

LoadBalancer::DispatchPlan LoadBalancer::assign_runs() {
  const auto has_idle_thread = [](const RankState& rank) { return rank.assigned_count < rank.thread_count; };
  const auto has_short_queue = [](const RankState& rank) {
    return rank.assigned_count < 2 * rank.thread_count ||
           rank.expected_time < target_queue_time * static_cast<double>(rank.thread_count);
  };
  DispatchPlan plan;
  const auto pop_run = [&] {
    const std::optional<std::size_t> run = run_queue_.pop();
    plan.is_last = !run;
    return run;
  };
  const auto pop_short_run = [&]() -> std::optional<std::size_t> {
    const std::optional<std::size_t> run = pop_run();
    if (!run || run_queue_.estimate_run_time(*run) < long_run_threshold) return run;
    run_queue_.requeue(*run);
    return std::nullopt;
  };

  if (!assign_round_robin(has_idle_thread, pop_run)) {
    assign_round_robin(has_short_queue, pop_short_run);
  } else if (std::ranges::none_of(
                 ranks_, [](const RankState& rank) { return rank.assigned_count > rank.thread_count; })) {
    assign_round_robin(has_idle_thread, [&] { return run_queue_.pop_speculative(); });
  } else {
    for (std::size_t index = 0; index < ranks_.size(); ++index) {
      RankState& rank = ranks_[index];
      if (rank.assigned_count > rank.thread_count && !std::exchange(rank.is_revoke_pending, true))
        plan.ranks_to_revoke.push_back(index);
    }
  }
  for (std::size_t index = 0; index < ranks_.size(); ++index) {
    if (!ranks_[index].batch.empty())
      plan.batches.emplace_back(index, std::exchange(ranks_[index].batch, {}));
  }
  return plan;
}

std::optional<std::size_t> LoadBalancer::complete_run(std::size_t rank, SimulationId simulation) {
  const auto it = assignments_.find(simulation);
  if (it == assignments_.end() || it->second.rank != rank) return std::nullopt;
  const RunAssignment assignment = it->second;
  assignments_.erase(it);
  ranks_[rank].expected_time -= assignment.expected_time;
  --ranks_[rank].assigned_count;
  return assignment.run;
}

void LoadBalancer::requeue_runs(std::size_t rank, const std::vector<std::size_t>& runs) {
  ranks_[rank].is_revoke_pending = false;
  std::ranges::for_each(std::views::reverse(runs), [&](std::size_t run) {
    run_queue_.requeue(complete_run(rank, runs_.get_simulation_id(run)).value());
  });
}

}  // namespace pherosweep
