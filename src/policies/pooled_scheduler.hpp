#pragma once

#include <map>
#include <string>
#include <vector>

#include "policies/common/preemption.hpp"
#include "policies/ordered_scheduler.hpp"

namespace pherosweep {

/// A scheduler that first chooses among the queues of yarn.queues, and then offers the container to that
/// queue's jobs. A queue gets containers while it uses less than its maximum.
class PooledScheduler : public OrderedScheduler {
 public:
  explicit PooledScheduler(const View& view)
      : OrderedScheduler(view), queue_states_(view.config.queues.size()) {}

  void on_job_changed(JobId id) override;
  void on_job_finished(JobId id) override;
  std::optional<Grant> offer(VmId vm) override;
  Resources get_headroom(const Job& job, const View& view) const override;

 protected:
  struct Allocation {
    Resources usage;
    Resources demand;
  };
  struct QueueState : Allocation {
    std::set<JobId> jobs;
  };

  /// Returns the sort key of `queue`. A lower rank goes first, and the lower queue id wins a tie.
  virtual std::pair<int, double> get_queue_rank(QueueId queue) const = 0;

  const Queue& get_queue(QueueId id) const { return view().config.queues[id]; }
  const QueueState& get_queue_state(QueueId id) const { return queue_states_[id]; }
  /// Returns the queues that have jobs.
  const std::set<QueueId>& get_active_queues() const { return active_queues_; }
  /// Converts a fraction of the cluster's memory to bytes.
  double to_memory_bytes(double cluster_fraction) const {
    return cluster_fraction * view().capacity.memory.to_double();
  }
  /// Returns the orders that preempt attempts for the starved jobs, and reserves the freed resources for
  /// them.
  Orders preempt(const std::vector<FairShare>& fair_shares);

 private:
  QueueId get_queue_id(const Job& job) const override { return job.queue; }
  /// Returns the bytes of memory that queue `id` can add before it reaches its maximum.
  double get_remaining_memory(QueueId id) const {
    return to_memory_bytes(get_queue(id).max_share) - queue_states_[id].usage.memory.to_double();
  }
  bool is_below_maximum(QueueId id) const {
    return get_queue(id).max_share == 1 || get_remaining_memory(id) > 0;
  }

  IdVector<QueueId, QueueState> queue_states_;
  IdVector<JobId, Allocation> job_allocations_;
  std::set<QueueId> active_queues_;
  std::multimap<VmId, JobId> reservations_;
  std::vector<std::pair<std::pair<int, double>, QueueId>> queue_order_;
};

}  // namespace pherosweep
