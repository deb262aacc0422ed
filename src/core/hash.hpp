#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace pherosweep {

/// Both functions use XXH3, whose values are the same in every release and on every machine.
std::uint64_t hash_string(std::string_view text);
std::uint64_t hash_combine(std::initializer_list<std::uint64_t> values);

/// Computes hash_string() of a string that arrives in chunks.
class IncrementalHash {
 public:
  IncrementalHash();
  void update(std::string_view chunk);
  std::uint64_t get_digest() const;

 private:
  std::shared_ptr<void> state_;
};

/// Returns `hash` as 16 hexadecimal digits.
std::string format_hash(std::uint64_t hash);

}  // namespace pherosweep
