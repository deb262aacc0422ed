#pragma once

#include <vector>

#include "model/scheduler.hpp"

namespace pherosweep {

/// Decides which blocks form each split of a job.
class Grouping {
 public:
  virtual ~Grouping() = default;

  /// Returns the splits of `job`, which must be non-empty and cover each input byte exactly once. An empty
  /// result keeps the current splits, initially in file order. Called when a job with any input is first
  /// submitted, and in a later round if any of its replicas has moved.
  virtual std::vector<InputSplit> create_splits(const Job& job) = 0;
};

}  // namespace pherosweep
