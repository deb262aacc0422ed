#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <vector>

namespace pherosweep {

/// A strongly typed index. Ids with different tags do not convert to each other.
template <class Tag>
struct Id {
  std::uint32_t value = 0;

  constexpr Id() = default;
  constexpr explicit Id(std::size_t index) : value(static_cast<std::uint32_t>(index)) {}
  constexpr auto operator<=>(const Id&) const = default;
};

/// Returns a range of the ids 0 to `count` - 1.
template <class Key>
constexpr auto make_id_range(std::size_t count) {
  return std::views::iota(std::size_t{0}, count) |
         std::views::transform([](std::size_t index) { return Key{index}; });
}

/// A vector that can be indexed only by ids of type `Key`.
template <class Key, class Item>
class IdVector : public std::vector<Item> {
  using Base = std::vector<Item>;

 public:
  using Base::Base;
  Base::reference operator[](Key id) { return Base::operator[](id.value); }
  Base::const_reference operator[](Key id) const { return Base::operator[](id.value); }
  auto get_ids() const { return make_id_range<Key>(this->size()); }

  Key add(const Item& item) {
    this->push_back(item);
    return Key{this->size() - 1};
  }
};

}  // namespace pherosweep
