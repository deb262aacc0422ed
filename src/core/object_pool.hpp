#pragma once

#include <cstddef>
#include <vector>

#include "core/ids.hpp"

namespace pherosweep {

/// A pool of reusable items, addressed by id. acquire() does not reset a released item, so the item keeps its
/// buffers.
template <class Key, class Item>
class ObjectPool {
 public:
  Key acquire() {
    if (free_ids_.empty()) {
      items_.emplace_back();
      return Key{items_.size() - 1};
    }
    const Key id = free_ids_.back();
    free_ids_.pop_back();
    return id;
  }
  void release(Key id) { free_ids_.push_back(id); }
  Item& operator[](Key id) { return items_[id]; }
  const Item& operator[](Key id) const { return items_[id]; }
  /// Returns the ids of all items, including the released ones.
  auto get_ids() const { return items_.get_ids(); }
  std::size_t size() const { return items_.size(); }

 private:
  IdVector<Key, Item> items_;
  std::vector<Key> free_ids_;
};

}  // namespace pherosweep
