#pragma once

#include <chrono>
#include <ctime>
#include <thread>

#include "core/units.hpp"

namespace pherosweep {

/// Returns the monotonic wall-clock time, for timing columns and progress. No simulated result may depend on
/// it.
inline Seconds get_wall_time() {
  return {std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count()};
}

/// Returns the CPU time that the calling thread has used.
inline Seconds get_thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return {static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec)};
}

inline void sleep_for(Seconds duration) {
  std::this_thread::sleep_for(std::chrono::duration<double>(duration.value));
}

}  // namespace pherosweep
