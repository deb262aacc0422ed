#pragma once

#include <vector>

#include "model/view.hpp"

namespace pherosweep {

/// The memory to which a job is entitled.
struct FairShare {
  JobId job;
  Bytes memory;
  bool is_starved = false;  ///< if true, other jobs' tasks are preempted for this job
};

struct PreemptionPlan {
  std::vector<AttemptId> victims;
  std::vector<std::pair<VmId, JobId>> reservations;  ///< one per container that the victims free
};

/// Selects attempts to kill so that the starved jobs can reach their fair shares: maps before reducers, and
/// the most recently granted first. As in Hadoop 3, no job is reduced below its own share, and attempts are
/// killed only if that frees a whole container on one VM.
///
/// A job with a nonzero share keeps its earliest map, or its earliest reducer if it runs no map. That
/// guarantees progress when a lack of vCPUs makes the memory shares unreachable.
PreemptionPlan plan_preemption(const std::vector<FairShare>& fair_shares, const View& view);

}  // namespace pherosweep
