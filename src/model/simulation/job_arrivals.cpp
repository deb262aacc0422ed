#include "model/simulation/job_arrivals.hpp"

namespace pherosweep {

void JobArrivals::start_round() {
  round_start_time_ = view_.now;
  next_job_index_ = 0;
  schedule_next_job();
}

void JobArrivals::on_job_submitted() {
  if (!is_chained()) schedule_next_job();
}

/// A later round starts with its first job, and keeps the workload's gaps between submissions.
void JobArrivals::schedule_next_job() {
  const IdVector<JobId, JobSpec>& specs = workload_.jobs;
  if (next_job_index_ == specs.size()) return;
  const std::uint32_t index = next_job_index_++;
  const Seconds nominal_time = specs[JobId{index}].submit_time;
  Seconds time = jobs_.get_round_index() == 0
                     ? nominal_time
                     : round_start_time_ + (nominal_time - specs.front().submit_time);
  if (view_.config.arrival_process == ArrivalProcess::poisson && index > 0) {
    const Seconds mean_gap = nominal_time - specs[JobId{index - 1}].submit_time;
    time = view_.now + mean_gap * RandomStream(key_ / index).exponential();
  }
  if (is_chained() && index > 0) time = view_.now;
  events_.schedule(time, {Event::Kind::job_submit, JobId{jobs_.get_submitted_job_count()}});
}

}  // namespace pherosweep
