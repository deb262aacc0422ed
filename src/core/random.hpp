#pragma once

#include <array>
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/taus88.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "core/hash.hpp"

namespace pherosweep {

/// Identifies a random stream by a path of purposes and indices, so that its draws depend on nothing else in
/// the run.
class RandomKey {
 public:
  explicit RandomKey(std::uint64_t seed = 0) : hash_(seed) {}

  RandomKey operator/(std::uint64_t index) const { return RandomKey(hash_combine({hash_, index})); }
  RandomKey operator/(std::string_view purpose) const { return *this / hash_string(purpose); }

  /// Returns a uniform value in [0, 1), for a key that needs only one draw.
  double uniform_real() const { return static_cast<double>(hash_combine({hash_}) >> 11) * 0x1p-53; }

  /// Returns the three words of a taus88 state. They are hashed because adjacent raw seeds would give the
  /// same draws.
  std::array<std::uint32_t, 3> make_seed_words() const {
    const std::uint64_t first = hash_combine({hash_});
    const std::uint64_t second = hash_combine({first});
    return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(first >> 32),
            static_cast<std::uint32_t>(second)};
  }

 private:
  std::uint64_t hash_;
};

/// Maps `bits` to the open interval (0, 1).
inline double to_unit_interval(std::uint32_t bits) {
  return (bits + 0.5) * 0x1p-32;
}

class RandomStream {
 public:
  RandomStream() = default;
  explicit RandomStream(RandomKey key) {
    const auto seed_words = key.make_seed_words();
    const auto* first = seed_words.data();
    engine_.seed(first, first + seed_words.size());
  }

  std::uint32_t next_uint32() { return engine_(); }
  double uniform_real() { return to_unit_interval(next_uint32()); }

  /// Returns a uniform integer in [0, `count`).
  std::size_t uniform_index(std::size_t count) {
    const auto max_index = static_cast<std::uint32_t>(count - 1);
    return boost::random::uniform_int_distribution<std::uint32_t>(0, max_index)(engine_);
  }

  /// Returns an exponentially distributed value with mean 1.
  double exponential() { return boost::random::exponential_distribution<double>()(engine_); }

  /// Fisher-Yates shuffle. std::shuffle is not used because its result depends on the standard library.
  template <class Items>
  void shuffle(Items& items) {
    for (std::size_t remaining_count = items.size(); remaining_count > 1; --remaining_count) {
      std::swap(items.data()[remaining_count - 1], items.data()[uniform_index(remaining_count)]);
    }
  }

 private:
  boost::random::taus88 engine_;
};

}  // namespace pherosweep
