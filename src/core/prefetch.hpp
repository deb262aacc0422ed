#pragma once

#include <cstddef>

namespace pherosweep {

/// Prefetches all cache lines of `item` at once. A large cluster's state exceeds the CPU cache, and code that
/// branches between an item's fields would stall on each line in turn.
template <class Item>
void prefetch(const Item& item) {
  constexpr std::size_t cache_line_size = 64;
  static_assert(alignof(Item) == cache_line_size);
  const auto* bytes = reinterpret_cast<const std::byte*>(&item);
  for (std::size_t offset = 0; offset < sizeof(Item); offset += cache_line_size)
    __builtin_prefetch(bytes + offset);
}

}  // namespace pherosweep
