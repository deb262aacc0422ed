#pragma once

#include "model/state/node_liveness.hpp"
#include "model/tasks/hdfs_writer.hpp"

namespace pherosweep {

/// Returns the number of in-memory bytes at which a reducer in `container` starts a spill.
double get_spill_threshold(Resources container);

/// Runs reduce attempts. A reducer fetches its partition of every map output, reduces it, and then writes its
/// own output to HDFS.
class ReduceRunner {
 public:
  ReduceRunner(const View& view, JobTable& jobs, const NodeLiveness& liveness, TransferManager& transfers,
               EventLoop& events, Metrics& metrics, TaskRuntime& runtime, HdfsWriter& writer)
      : view_(view),
        jobs_(jobs),
        liveness_(liveness),
        transfers_(transfers),
        events_(events),
        metrics_(metrics),
        runtime_(runtime),
        writer_(writer) {}

  void start_reducer(AttemptId id);
  /// Makes the output of the successful map `attempt` available to the reducers of its job.
  void publish_map_output(const AttemptState& attempt);
  /// Schedules the next poll of each reducer of `job` that is waiting for more maps to finish.
  void notify_waiting_fetchers(JobState& job);
  void poll_map_outputs(AttemptId id);

  void on_fetch_complete(const TransferManager::Completion& fetch);
  void on_fetch_failed(const TransferManager::Cancellation& fetch);
  void on_spill_complete(const TransferManager::Completion& spill);
  /// Starts the reduce phase of attempt `id`, whose shuffle is complete.
  void begin_reduce(AttemptId id);
  void on_reduce_complete(const TransferManager::Completion& transfer);

 private:
  /// The part of a reducer's input that a transfer processes. It is stored in Transfer::tag.
  enum ReduceSource : std::uint32_t { from_disk, from_memory };

  /// Starts whatever attempt `id` can do now: a spill, more fetches, or the reduce phase.
  void advance_shuffle(AttemptId id);
  /// Notifies the application master after faults.fetch_timeout. `reducer` does not retry `source`.
  void report_fetch_failure(const AttemptState& reducer, SourceId source);
  void start_reduce_transfer(AttemptId id, ReduceSource source);
  Rate get_reducer_speed(const AttemptState& attempt, Rate nominal_speed) const;

  const View& view_;
  JobTable& jobs_;
  const NodeLiveness& liveness_;
  TransferManager& transfers_;
  EventLoop& events_;
  Metrics& metrics_;
  TaskRuntime& runtime_;
  HdfsWriter& writer_;
};

}  // namespace pherosweep
