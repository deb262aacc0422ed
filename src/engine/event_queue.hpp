#pragma once

#include <cstdint>
#include <queue>
#include <vector>

#include "core/units.hpp"

namespace pherosweep {

/// A priority queue of events by time. Events with equal times are popped in insertion order.
template <class Event>
class EventQueue {
 public:
  void schedule(Seconds time, Event event) { entries_.push({time, next_sequence_number_++, event}); }
  Seconds get_next_time() const { return entries_.empty() ? infinite_time : entries_.top().time; }

  Event pop() {
    const Event event = entries_.top().event;
    entries_.pop();
    return event;
  }

 private:
  struct Entry {
    Seconds time;
    std::uint64_t sequence_number;
    Event event;
    bool operator<(const Entry& rhs) const {
      return time == rhs.time ? sequence_number > rhs.sequence_number : time > rhs.time;
    }
  };

  std::priority_queue<Entry> entries_;
  std::uint64_t next_sequence_number_ = 0;
};

}  // namespace pherosweep
