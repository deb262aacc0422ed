#pragma once

#include <algorithm>
#include <vector>

#include "engine/event_queue.hpp"
#include "model/hardware/transfer_manager.hpp"

namespace pherosweep {

/// A timer. Each kind uses only some of the fields.
struct Event {
  enum class Kind {
    job_submit,
    job_start,
    job_end,
    master_heartbeat,
    speculation,
    launch,
    poll,
    fetch_timeout,
    node_failure,
    node_timeout,
    replication
  } kind;
  JobId job{};
  AttemptId attempt{};
  std::uint64_t serial = 0;
  VmId vm{};
};

/// A change in an attempt that changes its container, and that the ResourceManager therefore handles.
struct AttemptTransition {
  enum class Kind { succeeded, failed, compute_finished, shuffle_finished } kind;
  AttemptId attempt;
  std::uint64_t serial;
};

/// Merges the three sources of simulation events: attempt transitions, completed transfers and timers.
class EventLoop {
 public:
  explicit EventLoop(TransferManager& transfers) : transfers_(transfers) {}

  void schedule(Seconds time, const Event& event) { timers_.schedule(time, event); }
  /// Queues `transition` for the current instant, so that task code never calls back into YARN.
  void post_transition(const AttemptTransition& transition) { transitions_.push_back(transition); }

  /// Returns the time of the next transfer completion or timer, or infinite_time if there is none.
  Seconds get_next_time() { return std::min(transfers_.get_next_event_time(), timers_.get_next_time()); }

  /// Calls `handle` on everything that is due at `now`, including what `handle` itself adds. Transitions take
  /// priority over transfers, and transfers over timers. Timers keep the order in which they were scheduled.
  void process_due_events(Seconds now, auto handle) {
    while (true) {
      if (!transitions_.empty()) {
        const AttemptTransition transition = transitions_.front();
        transitions_.erase(transitions_.begin());
        handle(transition);
      } else if (const auto transfer = transfers_.pop_finished()) {
        handle(*transfer);
      } else if (timers_.get_next_time() <= now) {
        handle(timers_.pop());
      } else {
        return;
      }
    }
  }

 private:
  TransferManager& transfers_;
  EventQueue<Event> timers_;
  std::vector<AttemptTransition> transitions_;
};

}  // namespace pherosweep
