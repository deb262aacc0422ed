#include "engine/flow_network.hpp"

#include <algorithm>

#include "engine/branchless_select.hpp"

namespace pherosweep {
namespace {

/// A horizon so large that the projected byte error depends only on `excess_rate`.
constexpr double unbounded_horizon = 1e30;
/// A long flow may be early or late by this fraction of its duration, if that exceeds the time tolerance.
constexpr double duration_tolerance_fraction = 0.0005;

}  // namespace

FlowNetwork::FlowNetwork(std::span<const Rate> capacities, Seconds time_tolerance)
    : time_tolerance_(time_tolerance.value),
      loads_(capacities.size()),
      resources_(capacities.size()),
      unbalanced_queue_(capacities.size() + 1) {
  for (const ResourceId id : resources_.get_ids()) {
    resources_[id].capacity = capacities[id.value].value;
    loads_[id].excess_rate = -resources_[id].capacity;
    update_error_limits(id);
  }
}

FlowId FlowNetwork::start_flow(const Path& path, Bytes bytes, Rate rate_cap) {
  const FlowId id = flows_.acquire();
  if (id.value == flow_positions_.size()) flow_positions_.emplace_back();
  Flow& flow = flows_[id];
  FlowPositions& flow_positions = flow_positions_[id];
  flow.bytes_intercept = flow.size = bytes.to_double();
  flow.rate = 0;
  flow.rate_cap = rate_cap.value;
  flow.path_length = static_cast<std::uint32_t>(path.size());
  for (std::size_t path_index = 0; path_index < path.size(); ++path_index) {
    std::vector<FlowRef>& flow_refs = resources_[path[path_index]].flow_refs;
    flow.path[path_index] = path[path_index];
    flow_positions.positions[path_index] = static_cast<std::uint32_t>(flow_refs.size());
    flow_refs.push_back({id, static_cast<std::uint32_t>(path_index)});
  }
  reassign_bottleneck(id, compute_rate_limit(flow), 0);
  return id;
}

Bytes FlowNetwork::get_remaining_bytes(FlowId id) const {
  if (std::ranges::contains(finished_flows_, id)) return {};
  return round_to_bytes(std::max(0.0, flows_[id].bytes_intercept - flows_[id].rate * now_));
}

Bytes FlowNetwork::cancel_flow(FlowId id) {
  const Bytes remaining_bytes = get_remaining_bytes(id);
  if (std::erase(finished_flows_, id) == 0) remove_flow(id);
  flows_.release(id);
  return remaining_bytes;
}

Bytes FlowNetwork::truncate_flow(FlowId id, Bytes max_bytes) {
  constexpr double byte_epsilon = 1e-4;
  if (std::ranges::contains(finished_flows_, id)) return {};
  Flow& flow = flows_[id];
  const Bytes truncated_bytes = std::min(
      max_bytes,
      round_to_bytes(std::floor(std::max(0.0, flow.bytes_intercept - flow.rate * now_) + byte_epsilon)));
  flow.bytes_intercept -= truncated_bytes.to_double();
  const double finish_time = std::max(now_, flow.bytes_intercept / flow.rate);
  if (flow.bottleneck == rate_cap_bottleneck) {
    timers_.set_timer(get_timer_slot(id), finish_time);
  } else if (finish_time < resources_[flow.bottleneck].timer_expiry) {
    set_timer(flow.bottleneck, finish_time);
  }
  return truncated_bytes;
}

void FlowNetwork::set_capacity(ResourceId id, Rate capacity) {
  const double capacity_decrease = resources_[id].capacity - capacity.value;
  resources_[id].capacity = capacity.value;
  loads_[id].is_probed = false;
  loads_[id].excess_rate += capacity_decrease;
  loads_[id].error_offset += capacity_decrease * now_;
  update_error_limits(id);
  enqueue_if_unbalanced(id);
}

Seconds FlowNetwork::compute_next_event_time() {
  if (queued_count_ > 0) update_rates();
  return {finished_flows_.empty() ? timers_.get_next_time() : now_};
}

std::optional<FlowId> FlowNetwork::pop_finished() {
  while (finished_flows_.empty() && timers_.get_next_time() <= now_ + time_epsilon) {
    const std::uint32_t slot = timers_.get_next_slot();
    if (slot < resources_.size()) {
      complete_due_flows(ResourceId{slot});
    } else {
      const FlowId id{slot - resources_.size()};
      finished_flows_.push_back(id);
      remove_flow(id);
    }
  }
  if (finished_flows_.empty()) return std::nullopt;
  const FlowId finished_id = finished_flows_.back();
  finished_flows_.pop_back();
  flows_.release(finished_id);
  return finished_id;
}

void FlowNetwork::remove_flow(FlowId id) {
  Flow& flow = flows_[id];
  for (std::uint32_t path_index = 0; path_index < flow.path_length; ++path_index) {
    std::vector<FlowRef>& flow_refs = resources_[flow.path[path_index]].flow_refs;
    const std::uint32_t position = flow_positions_[id].positions[path_index];
    const FlowRef last_ref = flow_refs.back();
    flow_refs[position] = last_ref;
    flow_refs.pop_back();
    flow_positions_[last_ref.flow].positions[last_ref.path_index] = position;
  }
  change_rate(flow, 0, 0);
  clear_bottleneck(id);
}

/// Finishes the complete flows whose bottleneck is resource `id`, and sets its timer for the next completion.
void FlowNetwork::complete_due_flows(ResourceId id) {
  const double fair_share_rate = loads_[id].fair_share_rate;
  double min_bytes_intercept = infinity;
  for (const auto [flow_id, path_index] : resources_[id].flow_refs) {
    const double bytes_intercept =
        branchless_select(flows_[flow_id].bottleneck == id, flows_[flow_id].bytes_intercept, infinity);
    if (bytes_intercept / fair_share_rate <= now_ + time_epsilon) {
      finished_flows_.push_back(flow_id);
    } else {
      min_bytes_intercept = std::min(min_bytes_intercept, bytes_intercept);
    }
  }
  set_timer(id, min_bytes_intercept / fair_share_rate);
  for (const FlowId finished_id : finished_flows_) remove_flow(finished_id);
  update_error_limits(id);
  enqueue_if_unbalanced(id);
}

void FlowNetwork::set_bottleneck(FlowId id, ResourceId bottleneck) {
  Flow& flow = flows_[id];
  flow.bottleneck = bottleneck;
  const double finish_time = std::max(now_, flow.bytes_intercept / flow.rate);
  if (bottleneck == rate_cap_bottleneck) {
    timers_.set_timer(get_timer_slot(id), finish_time);
    return;
  }
  ResourceLoad& load = loads_[bottleneck];
  double& min_flow_size = resources_[bottleneck].min_flow_size;
  min_flow_size = load.bottlenecked_count == 0 ? flow.size : std::min(min_flow_size, flow.size);
  // A positive byte error left by earlier flows must still be corrected; unused capacity is not carried over.
  if (load.bottlenecked_count++ == 0)
    load.error_offset =
        time_tolerance_ > 0 ? std::min(load.error_offset, load.excess_rate * now_) : load.excess_rate * now_;
  if (finish_time < resources_[bottleneck].timer_expiry) set_timer(bottleneck, finish_time);
  update_error_limits(bottleneck);
  enqueue_if_unbalanced(bottleneck);
}

void FlowNetwork::clear_bottleneck(FlowId id) {
  const ResourceId bottleneck = flows_[id].bottleneck;
  if (bottleneck == rate_cap_bottleneck) {
    timers_.set_timer(get_timer_slot(id), TimerTree::disabled);
    return;
  }
  if (--loads_[bottleneck].bottlenecked_count == 0) set_timer(bottleneck, TimerTree::disabled);
  update_error_limits(bottleneck);
  enqueue_if_unbalanced(bottleneck);
}

void FlowNetwork::update_error_limits(ResourceId id) {
  ResourceLoad& load = loads_[id];
  const Resource& resource = resources_[id];
  if (load.bottlenecked_count > 0 && time_tolerance_ > 0) {
    load.error_horizon = resource.timer_expiry;
    load.max_byte_error = std::clamp(time_tolerance_ * load.fair_share_rate,
                                     duration_tolerance_fraction * resource.min_flow_size,
                                     max_relative_error * resource.min_flow_size) *
                          load.bottlenecked_count;
  } else {
    load.error_horizon = unbounded_horizon;
    load.max_byte_error = rounding_tolerance * resource.capacity * unbounded_horizon;
  }
  load.min_byte_error = -load.max_byte_error;
  if (load.bottlenecked_count == 0) {
    load.fair_share_rate = resource.capacity;
    load.min_byte_error = -infinity;
  }
}

void FlowNetwork::set_timer(ResourceId id, double time) {
  if (time == resources_[id].timer_expiry) return;
  resources_[id].timer_expiry = time;
  timers_.set_timer(id.value, time);
}

/// Sets the rate of flow `id` to `rate_limit`, and makes its tightest limit its bottleneck. The rate cap wins
/// a tie.
void FlowNetwork::reassign_bottleneck(FlowId id, double rate_limit, double byte_correction) {
  Flow& flow = flows_[id];
  const auto path = flow.get_resources();
  const auto bottleneck_it = std::ranges::min_element(path, [&](ResourceId lhs, ResourceId rhs) {
    return loads_[lhs].fair_share_rate < loads_[rhs].fair_share_rate;
  });
  change_rate(flow, rate_limit, byte_correction);
  set_bottleneck(id, rate_limit == flow.rate_cap ? rate_cap_bottleneck : *bottleneck_it);
}

}  // namespace pherosweep
