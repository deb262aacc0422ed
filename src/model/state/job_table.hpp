#pragma once

#include <memory>

#include "core/object_pool.hpp"
#include "model/state/attempt_state.hpp"
#include "model/state/job_state.hpp"

namespace pherosweep {

/// Owns the jobs and the attempts of a run. Job ids continue across rounds, and attempt ids are reused.
class JobTable {
 public:
  void start_round(int round_index) {
    round_index_ = round_index;
    ended_job_count_ = 0;
  }
  int get_round_index() const { return round_index_; }

  JobState& add_job() {
    ++active_job_count_;
    JobState& job = *jobs_.emplace_back(std::make_unique<JobState>());
    job.id = JobId{jobs_.size() - 1};
    return job;
  }
  void remove_job(JobId id) {
    --active_job_count_;
    ++ended_job_count_;
    jobs_[id].reset();
  }
  /// Job `id` must not have been removed.
  JobState& get_job(JobId id) { return *jobs_[id]; }
  const JobState& get_job(JobId id) const { return *jobs_[id]; }
  /// Includes the ids of removed jobs.
  auto get_job_ids() const { return jobs_.get_ids(); }
  std::size_t get_submitted_job_count() const { return jobs_.size(); }
  std::size_t get_active_job_count() const { return active_job_count_; }
  /// Counts only the current round.
  std::size_t get_ended_job_count() const { return ended_job_count_; }

  /// The acquired attempt keeps the field values and buffers of the last attempt with the same id.
  AttemptId acquire_attempt() { return attempts_.acquire(); }
  void release_attempt(AttemptId id) { attempts_.release(id); }
  AttemptState& get_attempt(AttemptId id) { return attempts_[id]; }
  const AttemptState& get_attempt(AttemptId id) const { return attempts_[id]; }
  /// Includes the ids of released attempts, whose allocation is empty.
  auto get_attempt_ids() const { return attempts_.get_ids(); }

 private:
  IdVector<JobId, std::unique_ptr<JobState>> jobs_;
  ObjectPool<AttemptId, AttemptState> attempts_;
  int round_index_ = 0;
  std::size_t active_job_count_ = 0;
  std::size_t ended_job_count_ = 0;
};

}  // namespace pherosweep
