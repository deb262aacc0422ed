#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/ids.hpp"
#include "core/object_pool.hpp"
#include "core/units.hpp"
#include "engine/flow_path.hpp"
#include "engine/timer_tree.hpp"

namespace pherosweep {

/// A fluid model of flows that share resources with max-min fairness.
///
/// Each resource has a *fair-share rate*: the highest rate that it allows a flow. A flow runs at the lowest
/// fair-share rate on its path, or at its rate cap, and whichever sets its rate is its *bottleneck*. A change
/// unbalances only the resources that it touches. They are rebalanced in order of increasing fair-share rate,
/// as in progressive filling, and each propagates the change through the flows whose bottleneck it is.
///
/// Saturated uplinks couple all flows, so exact rates require visiting most of the network at each event.
/// With a positive `time_tolerance`, a resource stays unbalanced while its flows are at most about
/// `time_tolerance` early or late. The resource tracks the surplus or deficit of bytes that it has moved, its
/// *byte error*, and its next rebalancing corrects its flows by that amount. Errors therefore do not
/// accumulate, and the cost of an event is independent of the network size.
class FlowNetwork {
 public:
  /// With this tolerance, 99% of flows finish within 1% of their duration, or 10 ms, of their exact time.
  static constexpr Seconds default_time_tolerance{0.002};
  /// Approximate limit on a flow's byte error as a fraction of its size, however short the flow is.
  static constexpr double max_relative_error = 0.01;

  /// A `time_tolerance` of 0 gives exact max-min rates at every event.
  FlowNetwork(std::span<const Rate> capacities, Seconds time_tolerance);

  /// `rate_cap` must be finite if `path` is empty.
  FlowId start_flow(const Path& path, Bytes bytes, Rate rate_cap);
  /// Removes an unfinished flow, and returns its remaining bytes.
  Bytes cancel_flow(FlowId id);
  /// Shortens a flow so that it finishes with the byte in transit, but by at most `max_bytes`. Returns the
  /// bytes removed.
  Bytes truncate_flow(FlowId id, Bytes max_bytes);
  /// `capacity` must be positive.
  void set_capacity(ResourceId id, Rate capacity);

  /// Updates the rates, and returns the next time at which a flow may finish.
  Seconds compute_next_event_time();
  /// `time` must not be later than compute_next_event_time().
  void advance_to(Seconds time) { now_ = time.value; }

  /// Removes and returns one flow that is complete at the current time, or nullopt if there is none.
  std::optional<FlowId> pop_finished();

  /// Flow `id` must not have been popped.
  Bytes get_remaining_bytes(FlowId id) const;
  /// Valid only after compute_next_event_time().
  Rate get_rate(FlowId id) const { return {flows_[id].rate}; }
  /// Returns the total rate of the flows on resource `id`. It may be stale until compute_next_event_time().
  Rate get_load(ResourceId id) const {
    return {std::max(0.0, resources_[id].capacity + loads_[id].excess_rate)};
  }

 private:
  static constexpr ResourceId rate_cap_bottleneck{0xffffffff};
  static constexpr double infinity = infinite_rate.value;
  /// A relative difference between load and capacity below this value is treated as rounding error.
  static constexpr double rounding_tolerance = 1e-11;
  /// Flows that finish within this many seconds of each other finish together.
  static constexpr double time_epsilon = 1e-10;

  struct alignas(64) Flow {
    double bytes_intercept;  ///< the remaining bytes at time t are bytes_intercept - rate * t
    double rate;
    double rate_cap;
    double size;
    ResourceId bottleneck;
    std::uint32_t path_length;
    std::array<ResourceId, max_path_length> path;
    std::span<const ResourceId> get_resources() const { return {path.data(), path_length}; }
  };

  /// Per-flow data that is needed only to start or remove a flow.
  struct alignas(64) FlowPositions {
    /// The flow's index in `flow_refs` of each resource on its path.
    std::array<std::uint32_t, max_path_length> positions;
  };

  /// The per-resource data that every rate change accesses, in one cache line.
  struct alignas(64) ResourceLoad {
    double excess_rate = 0;    ///< load minus capacity
    double error_offset = 0;   ///< the byte error at time t is excess_rate * t - error_offset
    double error_horizon = 0;  ///< the time at which the byte error must be within the two limits below
    double max_byte_error = 0;
    double min_byte_error = 0;
    double fair_share_rate = 0;
    std::uint32_t bottlenecked_count = 0;
    bool is_queued = false;
    bool is_probed = false;  ///< unchanged since a trial rebalancing computed `probed_rate`
    bool is_unbalanced() const {
      const double byte_error = excess_rate * error_horizon - error_offset;
      return (byte_error > max_byte_error) | (byte_error < min_byte_error);
    }
  };

  struct FlowRef {
    FlowId flow;
    std::uint32_t path_index;  ///< index of the resource in the flow's path
  };

  struct alignas(64) Resource {
    double capacity = 0;
    /// A lower bound on the finish times of the flows whose bottleneck is this resource.
    double timer_expiry = TimerTree::disabled;
    double min_flow_size = 0;  ///< lower bound on the sizes of the same flows
    std::vector<FlowRef> flow_refs;
    std::uint32_t last_pass = 0;  ///< the last update_rates() pass that rebalanced this resource
    int remaining_visits = 0;     ///< rebalancings still allowed in `last_pass`
    double probed_rate = 0;
  };

  /// A flow whose rate a rebalancing may set. `rate_limit` is the limit from its other resources and its cap.
  struct CandidateFlow {
    double rate_limit;
    FlowId id;
  };

  void remove_flow(FlowId id);
  void complete_due_flows(ResourceId id);
  void enqueue_if_unbalanced(ResourceId id);
  void change_rate(Flow& flow, double rate, double byte_correction);
  void set_bottleneck(FlowId id, ResourceId bottleneck);
  void clear_bottleneck(FlowId id);
  void update_error_limits(ResourceId id);
  void set_timer(ResourceId id, double time);
  std::uint32_t get_timer_slot(FlowId id) const {
    return static_cast<std::uint32_t>(resources_.size()) + id.value;
  }
  double compute_rate_limit(const Flow& flow) const;
  void reassign_bottleneck(FlowId id, double rate_limit, double byte_correction);

  // Defined in flow_network_solver.cpp.
  void update_rates();
  double get_min_affected_rate(ResourceId id) const;
  void lower_fair_share(ResourceId id, double next_affected_rate);
  void raise_fair_share(ResourceId id);
  void apply_fair_share(ResourceId id, double fair_share_rate, std::span<const CandidateFlow> candidates);

  double time_tolerance_;
  double now_ = 0;
  std::uint32_t pass_ = 0;
  ObjectPool<FlowId, Flow> flows_;
  IdVector<FlowId, FlowPositions> flow_positions_;
  IdVector<ResourceId, ResourceLoad> loads_;
  IdVector<ResourceId, Resource> resources_;
  /// One timer per resource, followed by one per flow, which is set while the flow runs at its rate cap.
  TimerTree timers_;
  /// The first `queued_count_` elements are the resources that may be unbalanced.
  std::vector<ResourceId> unbalanced_queue_;
  std::size_t queued_count_ = 0;
  std::vector<CandidateFlow> candidates_;
  std::vector<FlowId> finished_flows_;
};

/// Enqueues resource `id` if it has become unbalanced. Branchless, because the condition is unpredictable.
inline void FlowNetwork::enqueue_if_unbalanced(ResourceId id) {
  ResourceLoad& load = loads_[id];
  const bool should_enqueue = load.is_unbalanced() & !load.is_queued;
  load.is_queued |= should_enqueue;
  unbalanced_queue_[queued_count_] = id;
  queued_count_ += should_enqueue;
}

/// `byte_correction` is the number of bytes that were counted as transferred but that `flow` must still
/// transfer.
inline void FlowNetwork::change_rate(Flow& flow, double rate, double byte_correction) {
  const double rate_delta = rate - flow.rate;
  const double intercept_delta = rate_delta * now_ + byte_correction;
  flow.rate = rate;
  flow.bytes_intercept += intercept_delta;
  for (const ResourceId id : flow.get_resources()) {
    loads_[id].is_probed = false;
    loads_[id].excess_rate += rate_delta;
    loads_[id].error_offset += intercept_delta;
    enqueue_if_unbalanced(id);
  }
}

inline double FlowNetwork::compute_rate_limit(const Flow& flow) const {
  double rate_limit = flow.rate_cap;
  for (const ResourceId id : flow.get_resources())
    rate_limit = std::min(rate_limit, loads_[id].fair_share_rate);
  return rate_limit;
}

}  // namespace pherosweep
