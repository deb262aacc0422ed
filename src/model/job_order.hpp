#pragma once

#include "model/view.hpp"

namespace pherosweep {

/// Assigns job priorities, under any scheduler. The scheduler's own rule orders jobs of equal priority.
class JobOrder {
 public:
  virtual ~JobOrder() = default;

  /// Returns the priority of `job`, which must not be NaN. Lower values are scheduled first. Called once, at
  /// submission, after the job's splits and deadline are set.
  virtual double get_priority(const Job& job) const = 0;
};

}  // namespace pherosweep
