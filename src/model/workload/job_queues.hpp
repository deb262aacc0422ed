#pragma once

#include <string>

#include "model/workload/workload.hpp"

namespace pherosweep {

/// A YARN queue. `min_share` and `max_share` are fractions of the workers' memory.
struct Queue {
  std::string name;
  double weight = 1;
  double min_share = 0;
  double max_share = 1;
  double budget = std::numeric_limits<double>::infinity();
  Bytes max_input = max_bytes_per_job;
};

using JobQueues = IdVector<QueueId, Queue>;

const Parameter& get_queues_parameter();
/// Returns the queues of yarn.queues. If that is not set, returns, as FairScheduler does, a default queue and
/// one queue of equal weight for each name that a job gives.
JobQueues read_queues(const Settings& settings, const Workload& workload);

/// Returns the queue that `job` names, or else the first queue that admits its input size, or else the last
/// queue.
QueueId select_queue(const JobSpec& job, const JobQueues& queues);

}  // namespace pherosweep
