#include "policies/scheduling/forager/critical_jobs.hpp"

#include <algorithm>

#include "policies/common/dominant_share.hpp"

namespace pherosweep {

CriticalJobs::CriticalJobs(const View& view)
    : view_(view),
      disk_rate_(view.cluster.capacities[view.cluster.vms.front().disk]),
      nic_rate_(view.cluster.capacities[view.cluster.hosts[view.cluster.vms.front().host].nic.in]),
      disk_count_(static_cast<double>(view.cluster.select_one_worker_per(&Vm::disk).size())) {}

void CriticalJobs::update_job(const Job& job) {
  remove_job(job.id);
  const Estimate estimate = estimates_[job.id] = estimate_job(job);
  total_load_ += estimate.load;
  if (job.has_pending_requests()) jobs_by_tail_.emplace(-estimate.tail.value, job.id);
}

void CriticalJobs::remove_job(JobId id) {
  const auto entry = estimates_.extract(id);
  if (!entry) return;
  jobs_by_tail_.erase({-entry.mapped().tail.value, id});
  total_load_ = estimates_.empty() ? Seconds{} : total_load_ - entry.mapped().load;
}

CriticalJobs::Estimate CriticalJobs::estimate_job(const Job& job) const {
  const JobSpec& spec = *job.spec;
  const ByKind<double> disk_bytes{spec.input_bytes.to_double() + spec.get_map_output_bytes().to_double(),
                                  2 * spec.shuffle_bytes.to_double() + spec.output_bytes.to_double()};
  const bool is_replicated = view_.config.replication > 1;
  const ByKind<double> network_bytes{
      job.reducer_count == 0 && is_replicated ? spec.get_map_output_bytes().to_double() : 0,
      spec.shuffle_bytes.to_double() + (is_replicated ? spec.output_bytes.to_double() : 0)};
  Estimate estimate;
  for (const TaskKind kind : task_kinds) {
    const auto task_count = static_cast<double>(job.get_pending_count(kind));
    if (task_count == 0) continue;
    const Stage& stage = job.stages[kind];
    const Seconds io_time{std::max(disk_bytes[kind] / disk_rate_.value,
                                   disk_count_ > 1 ? network_bytes[kind] / nic_rate_.value : 0) /
                          stage.task_count};
    const Seconds io_load = io_time * (task_count / disk_count_);
    const double cluster_fraction = compute_dominant_share(job.get_container(kind), view_.capacity);
    const Seconds load = std::max(stage.task_time * (task_count * cluster_fraction), io_load);
    const Seconds slot_time = std::max(stage.task_time * (task_count / stage.slot_count), io_load);
    estimate.slot_time += slot_time;
    estimate.load += load;
    estimate.tail += std::max({stage.task_time, io_time, slot_time, load}) - load;
    if (kind == TaskKind::reduce) continue;
    estimate.map_load = load;
    estimate.map_tail = estimate.tail;
  }
  return estimate;
}

}  // namespace pherosweep
