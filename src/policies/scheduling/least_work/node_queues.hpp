#pragma once

#include <deque>
#include <optional>

#include "policies/scheduling/least_work/node_pool.hpp"

namespace pherosweep {

/// The bounded queue of sub-queries at each node, and the rule that chooses the node for a new one. An entry
/// is only a job id; the map is chosen when the entry is popped.
class NodeQueues {
 public:
  enum class Rule { least_work, round_robin, least_weight };

  NodeQueues(const View& view, const NodePool& pool, Rule rule, std::size_t max_queue_length)
      : view_(view),
        pool_(pool),
        rule_(rule),
        max_queue_length_(max_queue_length),
        nodes_(view.cluster.worker_count) {}

  /// Returns the rule's choice among the nodes that can run a map of `job`, regardless of queue length.
  std::optional<VmId> choose_node(const Job& job);
  /// Returns the least loaded node that can run a map of `job` and whose queue is not full.
  std::optional<VmId> choose_fallback_node(const Job& job) const;
  /// Returns whether `vm` is in service and `map_container` fits beside its running reducers.
  bool can_fit_map(Resources map_container, VmId vm) const;
  bool has_queue_capacity(VmId vm) const { return nodes_[vm].queue.size() < max_queue_length_; }
  const std::deque<JobId>& get_queue(VmId vm) const { return nodes_[vm].queue; }
  std::int64_t get_running_count(VmId vm) const { return nodes_[vm].running_count; }
  /// Returns the number of queued and running tasks of `vm`.
  std::int64_t get_task_count(VmId vm) const {
    return std::ssize(nodes_[vm].queue) + nodes_[vm].running_count;
  }

  /// Inserts `job` behind all entries of equal or higher priority.
  void push(const Job& job, VmId vm);
  void pop(VmId vm);
  /// Removes and returns the entries of `vm` that satisfy `should_extract`.
  template <class Predicate>
  std::vector<JobId> extract_if(VmId vm, Predicate should_extract) {
    std::vector<JobId> extracted_jobs;
    std::erase_if(nodes_[vm].queue, [&](JobId job) {
      if (!should_extract(job)) return false;
      nodes_[vm].queued_resources -= view_.job(extracted_jobs.emplace_back(job)).map_container;
      return true;
    });
    return extracted_jobs;
  }
  /// `delta` is 1 when `attempt` starts, and -1 when it ends.
  void update_running_count(const Attempt& attempt, int delta);

 private:
  struct Node {
    std::deque<JobId> queue;
    Resources queued_resources;
    std::int64_t running_count = 0;
    Resources reducer_resources;
  };

  double compute_load(VmId vm) const;
  std::optional<VmId> find_least_loaded_node(const Job& job, bool requires_queue_capacity) const;

  const View& view_;
  const NodePool& pool_;
  Rule rule_;
  std::size_t max_queue_length_;
  IdVector<VmId, Node> nodes_;
  std::size_t round_robin_index_ = 0;
};

}  // namespace pherosweep
