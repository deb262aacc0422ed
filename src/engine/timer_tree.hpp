#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace pherosweep {

/// One resettable timer per slot, stored in a tournament tree. Times must not be negative.
class TimerTree {
 public:
  static constexpr double disabled = std::numeric_limits<double>::infinity();

  double get_next_time() const { return std::bit_cast<double>(times_[1]); }
  std::uint32_t get_next_slot() const { return slots_[1]; }

  void set_timer(std::uint32_t slot, double time) {
    if (slot >= leaf_count_) grow(slot);
    // Non-negative doubles have the same order as their bit patterns, and integers compare without a branch.
    auto min_time_bits = std::bit_cast<std::uint64_t>(time);
    std::size_t node = leaf_count_ + slot;
    for (; node > 1; node /= 2) {
      times_[node] = min_time_bits;
      slots_[node] = slot;
      const std::uint64_t sibling_time_bits = times_[node ^ 1];
      slot ^= (slot ^ slots_[node ^ 1]) & -static_cast<std::uint32_t>(sibling_time_bits < min_time_bits);
      min_time_bits = std::min(min_time_bits, sibling_time_bits);
    }
    times_[1] = min_time_bits;
    slots_[1] = slot;
  }

 private:
  void grow(std::uint32_t slot) {
    const std::vector<std::uint64_t> old_times(times_.begin() + static_cast<std::ptrdiff_t>(leaf_count_),
                                               times_.end());
    leaf_count_ = std::bit_ceil(std::size_t{slot} + 1);
    times_.assign(2 * leaf_count_, std::bit_cast<std::uint64_t>(disabled));
    slots_.assign(2 * leaf_count_, 0);
    std::ranges::copy(old_times, times_.begin() + static_cast<std::ptrdiff_t>(leaf_count_));
    for (std::uint32_t leaf = 0; leaf < leaf_count_; ++leaf) slots_[leaf_count_ + leaf] = leaf;
    for (std::size_t node = leaf_count_ - 1; node >= 1; --node) {
      const std::size_t min_child = 2 * node + (times_[2 * node + 1] < times_[2 * node] ? 1 : 0);
      times_[node] = times_[min_child];
      slots_[node] = slots_[min_child];
    }
  }

  std::size_t leaf_count_ = 1;
  std::vector<std::uint64_t> times_ = std::vector<std::uint64_t>(2, std::bit_cast<std::uint64_t>(disabled));
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(2, 0);
};

}  // namespace pherosweep
