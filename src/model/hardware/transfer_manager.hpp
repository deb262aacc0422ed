#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/flow_network.hpp"
#include "model/cluster/cluster.hpp"
#include "model/hardware/cpu_model.hpp"
#include "model/observer.hpp"

namespace pherosweep {

/// Runs transfers as flows of the FlowNetwork.
///
/// A computation is a transfer that computes as it reads. Its rate is limited by its CPU share, which changes
/// with interference and as other tasks on an overcommitted host start and stop computing. It may also have
/// bandwidth reserved for a time. So it runs as a sequence of segments: one flow for as long as both stay the
/// same.
class TransferManager {
 public:
  struct Completion {
    AttemptId attempt;
    TransferType type;
    Bytes bytes;
    std::uint32_t tag;
  };
  struct Cancellation : Completion {
    Bytes transferred_bytes;  ///< the part of `bytes` transferred before the cancellation
  };
  /// The use of the hardware over one round.
  struct UsageCounters {
    IdVector<ResourceId, double> bytes_by_resource;
    double reserved_bytes = 0;
    double dynamic_energy = 0;
  };

  TransferManager(const Cluster& cluster, bool is_exact, Observer& observer);

  void start(const Transfer& transfer) { start_flow(transfer, false); }
  /// Starts a computation, whose speed on uncontended cores is `transfer.max_rate`. An attempt has one
  /// computation at a time, and must register its vCPUs with change_busy_vcpus(). `reservation` is ignored if
  /// the path lacks the reservable bandwidth. The flows move `cost` bytes for each byte of `transfer`.
  void start_computing(const Transfer& transfer, const Attempt& attempt, Reservation reservation = {},
                       double cost = 1);
  /// Called when `attempt` starts (`sign` is 1) or stops (-1) computing. `startup_threads` is 0 except in its
  /// start-up phase.
  void change_busy_vcpus(const Attempt& attempt, int sign, double startup_threads);
  /// Returns the bytes processed so far by the current computation of `attempt`, or 0 if it has none.
  Bytes get_processed_bytes(AttemptId attempt) const;
  std::vector<Cancellation> cancel_if(const std::function<bool(const Transfer&)>& should_cancel);

  /// Call before any transfer starts if set_available_cpu() will be called, or if the tasks of a VM may need
  /// more vCPUs than it has.
  void enable_dynamic_cpu_shares() { has_dynamic_cpu_shares_ = true; }
  void set_available_cpu(HostId host, double fraction);
  /// Releases the reservations on `resource` that no longer fit in `capacity`.
  void set_capacity(ResourceId resource, Rate capacity);
  Rate get_load(ResourceId resource) const {
    return network_.get_load(resource) + bandwidth_[resource].reserved_rate;
  }

  Seconds get_next_event_time() { return network_.compute_next_event_time(); }
  void advance_to(Seconds time) {
    now_ = time;
    network_.advance_to(time);
  }
  std::optional<Completion> pop_finished();

  std::int64_t get_flow_count() const { return flow_count_; }
  /// Returns the totals since the last call, with the finished part of each background flow. No task may run.
  UsageCounters take_counters();

 private:
  struct alignas(64) ActiveFlow {
    Transfer transfer;
    Seconds start_time = infinite_time;  ///< infinite_time once the flow has ended
    bool is_segment = false;
    bool is_reserved = false;  ///< if so, the flow has an empty path in the network
  };

  struct alignas(64) Computation {
    std::optional<FlowId> segment_flow;
    CpuModel::CpuBinding binding;
    std::int64_t vcpus = 0;
    Rate full_speed;
    Bytes logical_bytes;
    Bytes flow_bytes;       ///< `logical_bytes` times the cost; the other fields use this scale
    Bytes remaining_bytes;  ///< not yet assigned to a segment
    bool is_truncated = false;
    Rate reserved_rate{};
    Seconds reserved_until{};

    Bytes to_logical_bytes(Bytes transferred_bytes) const {
      return flow_bytes == logical_bytes
                 ? transferred_bytes
                 : round_to_bytes(std::floor(logical_bytes.to_double() * (transferred_bytes / flow_bytes)));
    }
  };

  struct Bandwidth {
    Rate capacity;
    Rate reserved_rate;  ///< an integer, so that sums are exact
    bool can_reserve(Rate rate) const { return reserved_rate + rate <= capacity * reservable_fraction; }
  };

  FlowId start_flow(const Transfer& transfer, bool is_reserved);
  /// `segment` must have the path and type of `computation`.
  void start_segment(Computation& computation, Transfer segment);
  /// Ends the current segment after the byte that is in flight.
  void truncate_segment(Computation& computation);
  void truncate_host_segments(HostId host);
  /// Ends the transfer whose last flow is `active_flow`.
  Completion finish_transfer(const ActiveFlow& active_flow, Bytes untransferred_bytes);
  void close_flow(ActiveFlow& active_flow);
  void change_reserved_rate(const Path& path, Rate delta);
  void release_reservation(Computation& computation, const Path& path);
  void apply_bandwidth(ResourceId resource);

  Observer& observer_;
  FlowNetwork network_;
  CpuModel cpu_model_;
  Seconds now_;
  IdVector<FlowId, ActiveFlow> active_flows_;
  IdVector<AttemptId, Computation> computations_;
  IdVector<HostId, std::vector<AttemptId>> computing_attempts_by_host_;  ///< only with dynamic CPU shares
  IdVector<ResourceId, Bandwidth> bandwidth_;
  UsageCounters counters_;
  std::int64_t flow_count_ = 0;
  bool has_dynamic_cpu_shares_;
};

}  // namespace pherosweep
