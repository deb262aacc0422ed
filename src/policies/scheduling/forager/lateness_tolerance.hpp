#pragma once

#include <algorithm>

#include "core/units.hpp"

namespace pherosweep {

/// How much later than its stage's forecast end a task may end. It starts at 0, and grows when the forecast
/// is refuted: the job has declined every offer for a round of heartbeats, and the forecast end has moved
/// with the clock. The forecast then relies on a container that no offer matches, so waiting gains nothing,
/// and the tolerance rises to admit the best declined offer.
class LatenessTolerance {
 public:
  Seconds get_value() const { return tolerance_; }
  bool is_refuted() const { return is_refuted_; }

  /// `lateness` is how long after the forecast end the declined task would have ended.
  void record_decline(Seconds lateness) { min_lateness_ = std::min(min_lateness_, lateness); }

  void record_grant() {
    min_lateness_ = infinite_time;
    reference_time_ = infinite_time;
  }

  /// Called at each renewal of the forecast, which now predicts `end`.
  void record_forecast(Seconds now, Seconds end, Seconds heartbeat) {
    // Drift over a shorter period could not be distinguished from the forecast's 1% precision.
    constexpr double min_period_fraction = 0.04;
    constexpr double min_drift_fraction = 0.75;
    if (reference_time_ != infinite_time && min_lateness_ != infinite_time) {
      const Seconds period = now - reference_time_;
      if (period < std::max(heartbeat, (reference_end_ - reference_time_) * min_period_fraction)) return;
      if (end - reference_end_ >= period * min_drift_fraction) {
        tolerance_ = std::max(tolerance_, min_lateness_);
        is_refuted_ = true;
      }
    }
    min_lateness_ = infinite_time;
    reference_time_ = end == infinite_time ? infinite_time : now;
    reference_end_ = end;
  }

 private:
  Seconds tolerance_;
  bool is_refuted_ = false;
  Seconds min_lateness_ = infinite_time;  ///< minimum over the offers declined since `reference_time_`
  Seconds reference_time_ = infinite_time;
  Seconds reference_end_;
};

}  // namespace pherosweep
