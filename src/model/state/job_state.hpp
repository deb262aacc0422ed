#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/job.hpp"
#include "model/metrics.hpp"
#include "model/state/map_outputs.hpp"
#include "model/workload/skew.hpp"

namespace pherosweep {

struct TaskRecord {
  std::uint32_t attempt_count = 0;
  std::uint8_t running_count = 0;
  std::uint8_t failure_count = 0;
  bool has_succeeded = false;
};

/// The full state of a job between its submission and its end. Policies see only the base class.
struct JobState : Job {
  const JobSpec* actual_spec = nullptr;  ///< what the tasks do; `spec` is the profile that policies see
  std::unique_ptr<const JobSpec> estimated_spec;  ///< owns `spec` if that differs from `actual_spec`
  DatasetId dataset;
  RandomKey key;
  RandomKey cost_key;  ///< seeds the skew, and is the same in every round
  ByKind<IdVector<TaskId, TaskRecord>> task_records;
  /// The reducers are in the order of their grants, and the maps in no particular order.
  ByKind<std::vector<AttemptId>> running_attempts;
  MapOutputs map_outputs;
  /// Reducers that know of every finished map and have no poll scheduled.
  std::vector<AttemptId> waiting_fetchers;
  Bytes shed_bytes;
  JobMetrics metrics;

  bool is_buffered = false;  ///< whether all that the tasks write fits in the page cache
  std::optional<VmId> master_vm;
  bool is_heartbeat_scheduled = false;
  bool has_speculation_started = false;
  Seconds starved_since = infinite_time;  ///< since when maps have been pending while only reducers run
  bool is_preempting = false;  ///< the job has killed reducers, and requests none until a map is granted
  ByKind<bool> has_requests;   ///< as last reported to the HeartbeatSchedule

  std::size_t get_required_map_count() const { return input.get_split_count() - shed_map_count; }

  /// Returns the factor by which `skew` scales the CPU cost of one block (for maps) or of one reducer.
  double get_cost_factor(double skew, TaskKind kind, std::uint32_t item_index) const {
    if (skew == 0) return 1;
    return sample_cost_factor(skew, cost_key / (kind == TaskKind::map ? "blocks" : "reducers") / item_index);
  }
};

}  // namespace pherosweep
