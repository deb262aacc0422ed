#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/branchless_select.hpp"
#include "engine/flow_network.hpp"

namespace pherosweep {
namespace {

constexpr int max_visits_per_pass = 4;

/// Returns the rate at which `candidates`, each capped at its `rate_limit`, use all of `capacity`, or
/// infinity if they cannot. The iteration starts from `fair_share_rate`, which must be a lower bound.
template <class Candidates>
double solve_water_level(const Candidates& candidates, double capacity, double fair_share_rate) {
  std::size_t previous_unlimited_count = candidates.size() + 1;
  while (true) {
    double remaining_capacity = capacity;
    std::size_t unlimited_count = 0;
    for (const auto& candidate : candidates) {
      const bool is_limited = candidate.rate_limit < fair_share_rate;
      remaining_capacity -= branchless_select(is_limited, candidate.rate_limit, 0);
      unlimited_count += is_limited ? 0 : 1;
    }
    if (unlimited_count == 0) return infinite_rate.value;
    if (unlimited_count >= previous_unlimited_count) return fair_share_rate;
    fair_share_rate = remaining_capacity / static_cast<double>(unlimited_count);
    previous_unlimited_count = unlimited_count;
  }
}

}  // namespace

/// Termination: with a time tolerance, each resource has `max_visits_per_pass` visits. Without one, lowering
/// a resource's fair-share rate uses up its visits, since every lower rate is final by then. Only a lowering
/// removes load from other resources, so each resource is raised at most once between two lowerings.
void FlowNetwork::update_rates() {
  ++pass_;
  while (true) {
    std::size_t unbalanced_count = 0;
    std::size_t min_index = 0;
    double min_affected_rate = infinity;
    double next_affected_rate = infinity;
    for (const ResourceId id : std::span(unbalanced_queue_.data(), queued_count_)) {
      if (!loads_[id].is_unbalanced()) {
        loads_[id].is_queued = false;
        continue;
      }
      const double affected_rate = get_min_affected_rate(id);
      next_affected_rate = std::min(next_affected_rate, std::max(affected_rate, min_affected_rate));
      if (affected_rate < min_affected_rate) min_index = unbalanced_count;
      min_affected_rate = std::min(min_affected_rate, affected_rate);
      unbalanced_queue_[unbalanced_count++] = id;
    }
    queued_count_ = unbalanced_count;
    if (unbalanced_count == 0) return;

    const ResourceId id = unbalanced_queue_[min_index];
    unbalanced_queue_[min_index] = unbalanced_queue_[--queued_count_];
    Resource& resource = resources_[id];
    if (resource.last_pass != pass_) resource.remaining_visits = max_visits_per_pass;
    resource.last_pass = pass_;
    if (candidates_.size() < resource.flow_refs.size()) candidates_.resize(resource.flow_refs.size());
    if (resource.remaining_visits == 0) {
      double delay = time_tolerance_;
      for (const auto [flow_id, path_index] : resource.flow_refs)
        delay = std::min(delay, max_relative_error * flows_[flow_id].size / flows_[flow_id].rate);
      set_timer(id,
                std::min(resource.timer_expiry, std::nextafter(now_ + 2 * time_epsilon + delay, infinity)));
    } else if (loads_[id].excess_rate > 0) {
      lower_fair_share(id, next_affected_rate);
    } else {
      raise_fair_share(id);
    }
    loads_[id].is_queued = false;
    if (loads_[id].is_probed) enqueue_if_unbalanced(id);
  }
}

/// Returns a lower bound on the flow rates that rebalancing resource `id` can change.
double FlowNetwork::get_min_affected_rate(ResourceId id) const {
  const ResourceLoad& load = loads_[id];
  const Resource& resource = resources_[id];
  if (load.excess_rate <= 0) return load.fair_share_rate;
  if (load.is_probed) return resource.probed_rate;
  const double equal_share_rate = resource.capacity / static_cast<double>(resource.flow_refs.size());
  return load.bottlenecked_count == 0
             ? equal_share_rate
             : std::max(equal_share_rate, load.fair_share_rate - load.excess_rate / load.bottlenecked_count);
}

void FlowNetwork::lower_fair_share(ResourceId id, double next_affected_rate) {
  Resource& resource = resources_[id];
  ResourceLoad& load = loads_[id];
  const double min_rate = get_min_affected_rate(id) * (1 - rounding_tolerance);
  double capacity = resource.capacity;
  std::size_t candidate_count = 0;
  for (const auto [flow_id, path_index] : resource.flow_refs) {
    const Flow& flow = flows_[flow_id];
    const bool is_candidate = flow.rate >= min_rate;
    candidates_[candidate_count] = {branchless_select(flow.bottleneck == id, infinity, flow.rate), flow_id};
    candidate_count += is_candidate ? 1 : 0;
    capacity -= branchless_select(is_candidate, 0, flow.rate);
  }
  const std::span candidates(candidates_.data(), candidate_count);
  const double fair_share_rate =
      std::min(solve_water_level(candidates, capacity, min_rate), load.fair_share_rate);
  if (time_tolerance_ == 0 && fair_share_rate > next_affected_rate && !load.is_probed) {
    load.is_probed = true;
    resource.probed_rate = fair_share_rate;
    return;
  }
  resource.remaining_visits = time_tolerance_ == 0 ? 0 : resource.remaining_visits - 1;
  apply_fair_share(id, fair_share_rate, candidates);
}

void FlowNetwork::raise_fair_share(ResourceId id) {
  Resource& resource = resources_[id];
  double capacity = resource.capacity;
  std::size_t candidate_count = 0;
  for (const auto [flow_id, path_index] : resource.flow_refs) {
    const Flow& flow = flows_[flow_id];
    const bool is_candidate = flow.bottleneck == id;
    candidates_[candidate_count].id = flow_id;
    candidate_count += is_candidate ? 1 : 0;
    capacity -= branchless_select(is_candidate, 0, flow.rate);
  }
  const std::span candidates(candidates_.data(), candidate_count);
  // Compute each flow's rate limit without this resource.
  const double old_fair_share_rate = std::exchange(loads_[id].fair_share_rate, infinity);
  for (CandidateFlow& candidate : candidates) candidate.rate_limit = compute_rate_limit(flows_[candidate.id]);
  if (time_tolerance_ > 0) --resource.remaining_visits;
  apply_fair_share(
      id, std::max(solve_water_level(candidates, capacity, old_fair_share_rate), old_fair_share_rate),
      candidates);
}

void FlowNetwork::apply_fair_share(ResourceId id, double fair_share_rate,
                                   std::span<const CandidateFlow> candidates) {
  ResourceLoad& load = loads_[id];
  const double byte_error = time_tolerance_ > 0 ? load.excess_rate * now_ - load.error_offset : 0;
  const double byte_correction = load.bottlenecked_count > 0 ? byte_error / load.bottlenecked_count : 0;
  const double residual_error = load.bottlenecked_count > 0 ? 0 : std::max(0.0, byte_error);
  double min_bytes_intercept = infinity;
  double min_flow_size = infinity;
  for (const CandidateFlow& candidate : candidates) {
    Flow& flow = flows_[candidate.id];
    const bool was_bottlenecked = flow.bottleneck == id;
    if (candidate.rate_limit >= fair_share_rate) {
      change_rate(flow, fair_share_rate, was_bottlenecked ? byte_correction : 0);
      min_bytes_intercept = std::min(min_bytes_intercept, flow.bytes_intercept);
      min_flow_size = std::min(min_flow_size, flow.size);
      if (was_bottlenecked) continue;
      clear_bottleneck(candidate.id);
      flow.bottleneck = id;
      ++load.bottlenecked_count;
    } else if (was_bottlenecked) {
      --load.bottlenecked_count;
      reassign_bottleneck(candidate.id, candidate.rate_limit, byte_correction);
    }
  }
  resources_[id].min_flow_size = min_flow_size;
  load.fair_share_rate = fair_share_rate;
  load.excess_rate = load.bottlenecked_count > 0 ? 0 : std::min(load.excess_rate, 0.0);
  load.error_offset = -residual_error;
  load.is_probed = false;
  set_timer(id,
            branchless_select(load.bottlenecked_count > 0,
                              std::max(now_, min_bytes_intercept / fair_share_rate), TimerTree::disabled));
  update_error_limits(id);
}

}  // namespace pherosweep
