#pragma once

#include "model/state/event_loop.hpp"
#include "model/state/job_table.hpp"
#include "model/view.hpp"

namespace pherosweep {

/// Schedules the job_submit events of a workload, one at a time, according to workload.arrivals.
class JobArrivals {
 public:
  JobArrivals(const View& view, const Workload& workload, const JobTable& jobs, EventLoop& events,
              RandomKey key)
      : view_(view), workload_(workload), jobs_(jobs), events_(events), key_(key) {}

  /// Schedules the first job of a round that starts now.
  void start_round();
  /// Schedules the next job, unless arrivals are chained.
  void on_job_submitted();
  /// With chained arrivals, schedules the next job if its predecessor has ended.
  void continue_chain() {
    if (is_chained() && jobs_.get_ended_job_count() == next_job_index_) schedule_next_job();
  }

 private:
  bool is_chained() const { return view_.config.arrival_process == ArrivalProcess::chained; }
  void schedule_next_job();

  const View& view_;
  const Workload& workload_;
  const JobTable& jobs_;
  EventLoop& events_;
  RandomKey key_;
  Seconds round_start_time_;
  std::uint32_t next_job_index_ = 0;  ///< in the workload
};

}  // namespace pherosweep
