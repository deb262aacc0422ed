#pragma once

#include "model/state/hdfs_state.hpp"
#include "model/tasks/task_runtime.hpp"

namespace pherosweep {

/// Writes the output of attempts to HDFS, one block at a time, each through a pipeline of its replicas.
class HdfsWriter {
 public:
  HdfsWriter(const View& view, JobTable& jobs, HdfsState& hdfs, TaskRuntime& runtime)
      : view_(view), jobs_(jobs), hdfs_(hdfs), runtime_(runtime) {}

  /// Starts writing `bytes` for attempt `id`, which succeeds when the last block is written.
  void write_output(AttemptId id, Bytes bytes);
  void on_write_complete(AttemptId id);

 private:
  void write_next_block(AttemptId id);
  void write_block(AttemptId id, Bytes bytes);

  const View& view_;
  JobTable& jobs_;
  HdfsState& hdfs_;
  TaskRuntime& runtime_;
};

}  // namespace pherosweep
