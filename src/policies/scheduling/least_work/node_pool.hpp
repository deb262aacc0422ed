#pragma once

#include <optional>

#include "model/scheduler.hpp"

namespace pherosweep {

/// Tracks which workers accept tasks. Ready nodes begin on standby, where they serve blocks but run no tasks.
class NodePool {
 public:
  /// The ready nodes are spread evenly over the workers, which are sorted by size. At least one worker is not
  /// a ready node.
  NodePool(const View& view, double ready_fraction, Seconds start_delay);

  /// Returns whether tasks may be queued at `vm`, which may still be starting.
  bool is_in_service(VmId vm) const {
    return nodes_[vm].state == State::in_service && view_.lost_vms[vm] == 0;
  }
  bool can_run(VmId vm) const { return is_in_service(vm) && view_.now >= nodes_[vm].start_time; }
  Seconds get_start_time(VmId vm) const { return nodes_[vm].start_time; }
  /// Returns the ready nodes that are in service.
  const std::vector<VmId>& get_activated_nodes() const { return activated_nodes_; }
  bool has_inactive_node() const { return activated_nodes_.size() < ready_nodes_.size(); }
  /// Returns the part of View::get_headroom(`container`) that is on nodes out of service.
  Resources get_standby_headroom(Resources container) const;

  /// Puts in service, and returns, the first inactive ready node in which `container` fits, if any.
  std::optional<VmId> activate_node(Resources container);
  /// Stops assigning tasks to `vm`. The node is on standby once mark_standby() is called.
  void drain_node(VmId vm);
  void mark_standby(VmId vm);

  /// Starts counting standby time. Only the first call in each round has an effect.
  void begin_round();
  /// Ends the round, and writes the pool's metrics for that round to `metrics`.
  void end_round(SchedulerMetrics& metrics);

 private:
  enum class State { in_service, draining, standby };
  struct Node {
    State state = State::in_service;
    Seconds start_time;
  };

  void update_standby_count(int delta);

  const View& view_;
  Seconds start_delay_;
  IdVector<VmId, Node> nodes_;
  std::vector<VmId> ready_nodes_;
  std::vector<VmId> activated_nodes_;
  int standby_count_ = 0;
  std::optional<Seconds> last_accounting_time_;
  SchedulerMetrics metrics_;
};

}  // namespace pherosweep
