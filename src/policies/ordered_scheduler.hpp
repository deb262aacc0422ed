#pragma once

#include <optional>
#include <set>
#include <utility>

#include "policies/policy.hpp"

namespace pherosweep {

/// Returns the rank of Hadoop's FairSharePolicy with equal weights: the job that uses least memory goes
/// first.
inline double get_fair_share_rank(const Job& job) {
  return job.usage.memory.to_double();
}

/// A scheduler that offers each container to the jobs in sorted order, until one accepts it. As in Hadoop, a
/// job uses the container for a failed map, or else a requested reducer, or else another map. A speculative
/// attempt comes after the pending tasks of its kind.
class OrderedScheduler : public Scheduler {
 public:
  explicit OrderedScheduler(const View& view) : view_(view), offer_waits_(view.cluster.worker_count) {}

  void on_job_changed(JobId id) override;
  void on_job_finished(JobId /*id*/) override {}
  std::optional<Grant> offer(VmId vm) override { return offer_to_queue(QueueId{0}, vm); }

 protected:
  struct SortKey {
    QueueId queue;
    double priority;
    double rank;
    JobId job;
    auto operator<=>(const SortKey&) const = default;
  };

  const View& view() const { return view_; }
  /// Returns the jobs that request containers, in the order in which they get offers.
  const std::set<SortKey>& get_runnable_jobs() const { return runnable_jobs_.sort_keys; }
  /// Returns the component-wise minimum of the map containers of all jobs so far.
  Resources get_min_map_container() const { return min_map_container_; }
  /// Offers `vm` to the jobs of `queue` in order. Returns nullopt if none accepts, or once `max_declines`
  /// jobs have declined although they have a map that fits.
  std::optional<Grant> offer_to_queue(QueueId queue, VmId vm, std::size_t max_declines = SIZE_MAX);
  std::optional<Grant> try_assign(JobId id, VmId vm);
  /// Returns whether a job may leave a task for `vm`, which has free resources for it. The result is false
  /// once the scheduler has waited over three heartbeats for an offer of `vm`, so an unresponsive VM delays
  /// no task for longer.
  bool should_wait_for(VmId vm) const;
  /// Returns the grant of a failed map or a speculative attempt that job `id` can run on `vm`, if any.
  std::optional<Grant> find_retry_or_speculation(JobId id, VmId vm) const;

  /// Returns the sort key of `job` among jobs of equal priority. A lower rank goes first, and the lower job
  /// id wins a tie. Called whenever the job has changed.
  virtual double rank(const Job& job) const { return get_fair_share_rank(job); }
  /// Returns the map that job `id` runs on `vm`, or nullopt to decline. Called only if a map fits in `vm`.
  /// The default is nearest_map().
  virtual std::optional<TaskId> choose_map(JobId id, VmId vm);
  /// Like choose_map(), for a scheduler that also sets other fields of the Grant.
  virtual std::optional<Grant> grant_map(JobId id, VmId vm);
  /// Returns whether job `id` runs a reducer on `vm`. Called only if a reducer fits in `vm`. If the result is
  /// false, the container is offered for a map.
  virtual bool accept_reducer(JobId /*id*/, VmId /*vm*/) { return true; }

 private:
  class JobQueue {
   public:
    /// Inserts or repositions `job`, or removes it if `sort_key` is nullopt.
    void update(JobId job, const std::optional<SortKey>& sort_key);
    std::set<SortKey> sort_keys;

   private:
    IdVector<JobId, std::optional<std::set<SortKey>::iterator>> position_by_job_;
  };

  /// Returns the queue under which `job` is sorted. Only a scheduler that chooses among queues overrides
  /// this.
  virtual QueueId get_queue_id(const Job& /*job*/) const { return QueueId{0}; }
  /// If this returns false, an offer of `vm` skips the jobs that request only first attempts of maps.
  virtual bool can_choose_map(VmId vm) const { return view_.free_resources[vm].can_fit(min_map_container_); }

  /// An uninterrupted series of should_wait_for() calls since a VM's last offer.
  struct OfferWait {
    Seconds first_call_time = infinite_time;
    Seconds last_call_time;
  };

  const View& view_;
  mutable IdVector<VmId, OfferWait> offer_waits_;
  JobQueue runnable_jobs_;
  /// The jobs that request a reducer, a retry of a failed map or a speculative map.
  JobQueue jobs_with_other_requests_;
  Resources min_map_container_{INT64_MAX, {INT64_MAX}};
};

struct NearestMap {
  TaskId map;
  Locality locality;  ///< by the split's preferred hosts, which by default cover only its first block
};

/// Returns the first pending map with a preferred host on `vm`, or else in its rack, or else the first
/// pending map.
NearestMap nearest_map(const Job& job, VmId vm, const Cluster& cluster);

}  // namespace pherosweep
