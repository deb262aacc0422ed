#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/settings.hpp"
#include "model/cluster/resources.hpp"
#include "model/ids.hpp"
#include "model/workload/job_profile.hpp"

namespace pherosweep {

struct TaskProfile {
  Resources container;
  Rate speed;              ///< input processed per second
  Seconds startup_time{};  ///< compute time that is independent of the input size
};

struct JobSpec {
  Seconds submit_time;
  Bytes input_bytes;
  Bytes shuffle_bytes;  ///< total map output for the reducers
  Bytes output_bytes;
  int reducer_count = 0;
  TaskProfile map;
  TaskProfile reduce;
  Seconds deadline = infinite_time;  ///< relative to the submission
  std::string queue{};               ///< empty if the job names no queue
  Rate merge_speed = infinite_rate;  ///< rate at which a reducer sorts fetched data
  Seconds setup_time{};              ///< until the application master requests containers
  Seconds cleanup_time{};            ///< from the end of the last task to the end of the job
  bool ends_in_failure = false;      ///< the recorded job failed
  std::shared_ptr<const JobProfile> recorded_profile{};

  /// Returns the profile of reducer `task`, or null unless the job was recorded with `reducer_count`
  /// reducers.
  const JobProfile::Reducer* find_recorded_reducer(TaskId task) const {
    return recorded_profile && std::ssize(recorded_profile->reducers) == reducer_count
               ? &recorded_profile->reducers[task.value]
               : nullptr;
  }

  const TaskProfile& get_task_profile(TaskKind kind) const { return kind == TaskKind::map ? map : reduce; }
  /// Returns the bytes that the maps write: to their local disks if there are reducers, and otherwise to
  /// HDFS.
  Bytes get_map_output_bytes() const {
    return shuffle_bytes.value > 0 || reducer_count > 0 ? shuffle_bytes : output_bytes;
  }
};

/// The jobs in submission order, with the aggregates that validation needs, so that a long trace is scanned
/// only once.
struct Workload {
  /// The nodes that stored the recorded blocks.
  struct RecordedNodes {
    std::vector<std::string> names;
    std::size_t count = 0;  ///< nodes in the recorded cluster, named or not
  };

  explicit Workload(std::vector<JobSpec> unsorted_jobs,
                    std::shared_ptr<const RecordedNodes> recorded_nodes = {});

  IdVector<JobId, JobSpec> jobs;
  std::shared_ptr<const RecordedNodes> nodes;
  std::vector<Resources> map_containers;  ///< distinct sizes, in ResourcesOrder
  std::vector<Resources> reduce_containers;
  std::set<std::string> queue_names;  ///< the queues that the jobs name
  bool has_startup_times = false;
  Bytes max_file_size;  ///< the largest input or output of any job
};

inline constexpr std::size_t max_job_count = 1'000'000;
inline constexpr Bytes max_bytes_per_job{std::int64_t{1} << 50};

Parameters get_workload_parameters();
const Parameter& get_trace_parameter();

/// Returns the default job with no data. Traces that record only sizes use its containers and speeds.
JobSpec make_default_job();

/// Returns workload.job, whose `fields` are those of a job entry and whose `choices` are the built-in
/// profiles.
const Parameter& get_job_parameter();
/// Returns the job that the workload.job entry `record` describes. Its input size is `default_input` unless
/// `record` sets one.
JobSpec read_job_spec(const Record& record, Bytes default_input);

/// Returns the jobs that workload.job and workload.input describe.
Workload read_listed_jobs(const Settings& settings);

/// Returns `workload` with workload.reducers, if that is set, as the reducer count of every job that has
/// shuffle data or reducers.
std::shared_ptr<const Workload> override_reducer_count(std::shared_ptr<const Workload> workload,
                                                       const Settings& settings);

}  // namespace pherosweep
