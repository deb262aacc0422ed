#pragma once

#include <map>
#include <set>

#include "model/view.hpp"

namespace pherosweep {

/// Finds the jobs that would lengthen the makespan if they ran last. A job's *load* is the time for which its
/// pending tasks need all vCPUs, all memory or all disks. Its *tail* is the rest of its isolated duration, in
/// which few or ill-fitting tasks leave the cluster idle. A job is critical if its tail exceeds 15% of the
/// load of all jobs, and an equal share of the cluster would let that tail start immediately.
class CriticalJobs {
 public:
  explicit CriticalJobs(const View& view);

  void update_job(const Job& job);
  void remove_job(JobId id);
  /// Returns the time for which the pending tasks of job `id` need all containers that fit them, or all
  /// disks.
  Seconds get_slot_time(JobId id) const { return estimates_.at(id).slot_time; }

  Seconds get_isolated_duration(JobId id) const { return estimates_.at(id).load + estimates_.at(id).tail; }

  /// Calls `visit` with each critical job that requests containers and uses less than an equal share of the
  /// memory, longest tail first, until `visit` returns true.
  template <class Visitor>
  void visit_jobs_below_share(Visitor visit) const {
    const Seconds min_tail = total_load_ * 0.15;
    constexpr std::size_t max_visit_count = 16;
    const auto job_count = static_cast<double>(estimates_.size());
    const double equal_share = view_.capacity.memory.to_double() / job_count;
    std::size_t visit_count = 0;
    for (const auto& [negative_tail, id] : jobs_by_tail_) {
      if (-negative_tail <= min_tail.value || ++visit_count > max_visit_count) return;
      const Estimate& estimate = estimates_.at(id);
      const bool is_critical = estimate.map_tail > min_tail || estimate.map_load * job_count <= estimate.tail;
      if (is_critical && view_.job(id).usage.memory.to_double() < equal_share && visit(id)) return;
    }
  }

 private:
  struct Estimate {
    Seconds load;
    Seconds map_load;  ///< the maps' part of `load`
    Seconds tail;
    Seconds map_tail;  ///< the maps' part of `tail`
    Seconds slot_time;
  };

  Estimate estimate_job(const Job& job) const;

  const View& view_;
  Rate disk_rate_;
  Rate nic_rate_;
  double disk_count_;
  std::map<JobId, Estimate> estimates_;
  std::set<std::pair<double, JobId>> jobs_by_tail_;  ///< (-tail, id) of the jobs that request containers
  Seconds total_load_;
};

}  // namespace pherosweep
