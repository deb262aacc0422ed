#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "model/observer.hpp"
#include "model/simulation/simulation.hpp"
#include "support/reference_flow_solver.hpp"

namespace pherosweep {

/// Simulates a scenario and records every observer event and the result.
struct RecordingObserver : Observer {
  struct AttemptRecord : Attempt {
    Seconds end_time;
    AttemptOutcome outcome;
  };
  struct PhaseRecord : PhaseSpan {
    Attempt attempt;
  };
  struct ReadRecord {
    Attempt map;
    BlockId block;
    Bytes bytes;
    VmId source;
    std::vector<VmId> replicas;
  };

  RecordingObserver(const Scenario& scenario, std::uint64_t seed, int thread_count = 1);

  void on_cluster_built(const Cluster& cluster, const ClusterSpec& /*spec*/) override {
    clusters.push_back(cluster);
  }
  void on_capacity_changed(ResourceId resource, Seconds time, Rate capacity) override {
    capacity_changes.push_back({time.value, resource, capacity.value});
  }
  void on_vm_lost(VmId vm, Seconds time) override { failure_time_by_vm[vm] = time; }
  void on_phase_ended(const Attempt& attempt, const PhaseSpan& span) override {
    phases.push_back({span, attempt});
  }
  void on_attempt_ended(const Attempt& attempt, Seconds end, AttemptOutcome outcome) override {
    attempts.push_back({attempt, end, outcome});
  }
  void on_block_read(const Attempt& map, const BlockRead& read) override;
  void on_transfer_ended(const Transfer& transfer, Seconds start, Seconds end) override;

  const Cluster& get_cluster() const { return clusters.front(); }
  /// Returns, for each flow, the absolute difference in seconds between its end time and that of
  /// compute_reference_end_times().
  std::vector<double> compute_flow_errors() const;
  /// Returns the attempts that ended with `outcome`, sorted by end time.
  std::vector<AttemptRecord> filter_attempts(AttemptOutcome outcome) const;
  /// Returns the finish time of each job, in submission order.
  std::vector<double> get_finish_times() const;

  std::vector<Cluster> clusters;
  std::vector<AttemptRecord> attempts;
  std::vector<PhaseRecord> phases;
  std::map<VmId, Seconds> failure_time_by_vm;
  std::vector<ReadRecord> reads;
  std::vector<FlowSpec> flows;
  std::vector<CapacityChange> capacity_changes;
  std::vector<double> flow_end_times;
  std::vector<TransferType> transfer_types;
  RunResult result;
};

}  // namespace pherosweep
