#pragma once

#include <cstddef>

#include "core/units.hpp"

namespace pherosweep {

/// Distinguishes a scheduler that waits from one that never starts a task. The number of declined offers
/// cannot do that, since a valid wait may last a year with a heartbeat of 1 ms. So the limit is on simulated
/// time, and long waits are made cheap by skipping heartbeats, which lengthens a wait by at most 0.1%.
class StallDetector {
 public:
  explicit StallDetector(std::size_t worker_count) : worker_count_(worker_count) {}

  /// Called when a container is granted, or when a flow or an event ends at `now`.
  void record_activity(Seconds now) {
    idle_since_ = now;
    declined_offer_count_ = 0;
    timer_count_ = 0;
  }

  /// Returns the time until which heartbeats may be skipped, which is `now` except in a long wait.
  Seconds record_declined_offer(Seconds now) {
    ++declined_offer_count_;
    const bool should_skip = declined_offer_count_ > exact_round_count * worker_count_ &&
                             declined_offer_count_ % worker_count_ == 0;
    return should_skip ? now + get_idle_time(now) * skipped_fraction : now;
  }

  /// Counts a periodic review or a change of interference, neither of which is activity.
  void record_timer() { ++timer_count_; }

  Seconds get_idle_time(Seconds now) const { return now - idle_since_; }

  /// Applies only while no flow or event is pending.
  bool is_stalled(Seconds now) const {
    return get_idle_time(now) > (timer_count_ > max_timer_count ? timeout_with_timers : timeout);
  }

 private:
  /// Rounds of declined heartbeats before any is skipped.
  static constexpr std::size_t exact_round_count = 10'000;
  static constexpr double skipped_fraction = 0.001;
  static constexpr Seconds timeout{1e11};
  /// Timers cannot be skipped, so after many of them the timeout is twice the longest time parameter.
  static constexpr Seconds timeout_with_timers{2 * 365 * 86'400};
  static constexpr std::size_t max_timer_count = 1'000'000;

  std::size_t worker_count_;
  Seconds idle_since_;
  std::size_t declined_offer_count_ = 0;
  std::size_t timer_count_ = 0;
};

}  // namespace pherosweep
