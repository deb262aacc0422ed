#include "engine/timer_tree.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "core/random.hpp"

namespace pherosweep {
namespace {

TEST(TimerTree, ReturnsTheEarliestEnabledTimer) {
  RandomStream random{RandomKey(1)};
  TimerTree timers;
  std::vector<double> times(70, TimerTree::disabled);
  for (std::size_t step = 0; step < 3000; ++step) {
    const std::size_t slot = random.uniform_index(std::min(times.size(), step + 1));
    times[slot] =
        random.uniform_index(4) == 0 ? TimerTree::disabled : static_cast<double>(random.uniform_index(50));
    timers.set_timer(static_cast<std::uint32_t>(slot), times[slot]);
    ASSERT_EQ(timers.get_next_time(), *std::ranges::min_element(times));
    if (timers.get_next_time() == TimerTree::disabled) continue;
    ASSERT_EQ(times[timers.get_next_slot()], timers.get_next_time());
  }
}

}  // namespace
}  // namespace pherosweep
