#pragma once

#include "core/enum_names.hpp"
#include "model/cluster/resources.hpp"
#include "model/ids.hpp"

namespace pherosweep {

/// One execution of a task, in one container.
struct Attempt {
  JobId job;
  TaskKind kind = TaskKind::map;
  TaskId task;
  int attempt_number = 0;  ///< the number of earlier attempts of the same task
  VmId vm;
  Resources container;
  Seconds grant_time;
  VmId source_vm{};             ///< the VM charged for the container: `vm`, except under a VcpuLoan
  bool is_speculative = false;  ///< started while another attempt of the task was running
  /// VCPUs that the attempt keeps busy, even if `container` does not count them.
  std::int64_t thread_count = 1;
};

/// The fraction of a map's progress that is reading, if its job has reducers. Hadoop's MapTask assigns the
/// rest to sorting.
inline constexpr double map_phase_fraction = 0.667;

/// An attempt reports its progress at this interval from its launch, as in Hadoop 2.7.
inline constexpr Seconds progress_report_interval{3};

/// An attempt as of its latest progress report.
struct RunningAttempt : Attempt {
  AttemptId id;
  Seconds launch_time;           ///< may be in the future
  double progress;               ///< from 0 to 1, as Hadoop counts it
  bool has_speculative_attempt;  ///< another attempt of the same task is running
  Seconds report_time{};         ///< when `progress` was reported; initially `launch_time`
};

/// After `launch` and optionally `start`, a map goes through `map` and then `merge`, or `write` if its job
/// has no reducers. A reducer goes through `shuffle`, optionally `pause`, `reduce` and `write`. Only `start`,
/// `map` and `reduce` use the CPU.
enum class Phase { launch, start, map, merge, shuffle, pause, reduce, write };
inline constexpr auto phase_names = make_enum_names<Phase>({{Phase::launch, "launch"},
                                                            {Phase::start, "start"},
                                                            {Phase::map, "map"},
                                                            {Phase::merge, "merge"},
                                                            {Phase::shuffle, "shuffle"},
                                                            {Phase::pause, "pause"},
                                                            {Phase::reduce, "reduce"},
                                                            {Phase::write, "write"}});

/// `reexecuted` is the success of a map whose earlier output was lost.
enum class AttemptOutcome { succeeded, reexecuted, killed, failed };
inline constexpr auto attempt_outcome_names =
    make_enum_names<AttemptOutcome>({{AttemptOutcome::succeeded, "succeeded"},
                                     {AttemptOutcome::reexecuted, "redone"},
                                     {AttemptOutcome::killed, "killed"},
                                     {AttemptOutcome::failed, "failed"}});

/// Bandwidth reserved for one read, on the disk and on every link of its path.
struct Reservation {
  Rate rate;         ///< 0 for no reservation
  Seconds duration;  ///< from the start of the read; any remaining bytes then use shared bandwidth
};

/// The maximum fraction of a disk or link that can be reserved, so that other flows do not starve.
inline constexpr double reservable_fraction = 0.9;

}  // namespace pherosweep
