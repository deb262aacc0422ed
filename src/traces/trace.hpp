#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/attempt.hpp"
#include "model/cluster/cluster_spec.hpp"
#include "model/workload/workload.hpp"

namespace pherosweep {

/// A task attempt of a trace. Times are seconds on the recording nodes' clocks, which may differ between
/// nodes.
struct RecordedAttempt {
  TaskKind kind = TaskKind::map;
  AttemptOutcome outcome = AttemptOutcome::killed;
  std::uint32_t task_index = 0;
  std::optional<std::uint32_t> node{};
  Seconds start{};
  Seconds end{};
  Seconds reported_end{};  ///< the end time on the same clock as the RecordedJob's times
  std::optional<Seconds> shuffle_end{};
  std::optional<Seconds> sort_end{};
  std::optional<Seconds> cpu_time{};
  Bytes read_bytes{};      ///< from the distributed file system
  Bytes shuffled_bytes{};  ///< emitted by a map, or fetched by a reducer
  Bytes written_bytes{};   ///< to the distributed file system

  Bytes get_input_bytes() const { return kind == TaskKind::map ? read_bytes : shuffled_bytes; }
  bool has_succeeded() const { return outcome == AttemptOutcome::succeeded; }
};

enum class JobStatus { succeeded, failed, killed, truncated };

struct RecordedJob {
  std::string id;
  std::string queue;
  JobStatus status = JobStatus::truncated;
  Seconds submit_time;
  Seconds finish_time;
  Seconds ready_time;      ///< when the job could first request containers
  Seconds setup_duration;  ///< the job's own setup time between its master's launch and `ready_time`
  ByKind<std::size_t> task_counts;
  ByKind<Resources> containers;                           ///< a component of 0 is unknown
  std::vector<std::vector<std::uint32_t>> replica_nodes;  ///< the nodes that store each map's split
  std::vector<RecordedAttempt> attempts;                  ///< at most one attempt per task has succeeded
};

/// The contents of a trace file, or of a directory of job histories.
struct Trace {
  enum class Format { swim, csv, rumen, sls, history, topology };

  Format format = Format::swim;
  std::vector<JobSpec> job_specs;          ///< for formats that give only job sizes
  std::vector<RecordedJob> recorded_jobs;  ///< for formats that give tasks
  std::vector<Node> nodes;
  std::vector<std::string> racks;
  std::vector<std::string> warnings;           ///< describe input that was ignored
  std::vector<std::string> truncation_errors;  ///< one located message per truncated job history
  std::uint64_t hash = 0;

  /// Returns the index of node `name`, and adds the node if it is new. `name` may be /rack/host, with escaped
  /// dots.
  std::uint32_t get_or_add_node(std::string_view name, std::string_view rack = {});
  void add_job(RecordedJob job);
  /// Throws InputError if `additional_count` more attempts would exceed the limit.
  void check_attempt_limit(double additional_count) const;

 private:
  std::unordered_map<std::string, std::uint32_t> node_index_by_name_;
  std::unordered_map<std::string, RackId> rack_id_by_name_;
  std::size_t attempt_count_ = 0;
};

/// The time from a job's submission until its application master runs, with a heartbeat interval of 1 s.
inline constexpr Seconds default_master_launch_time{1.5};

/// Throws InputError if a trace of `job_count` jobs would exceed the limit.
void check_job_limit(std::size_t job_count);

/// Replaces each unknown (zero) component of `container` with the default of Hadoop and SLS: 1 vCPU, 1 GiB.
Resources apply_container_defaults(Resources container);

}  // namespace pherosweep
