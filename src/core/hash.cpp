#include "core/hash.hpp"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

namespace pherosweep {

std::uint64_t hash_string(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

std::uint64_t hash_combine(std::initializer_list<std::uint64_t> values) {
  return XXH3_64bits(values.begin(), values.size() * sizeof(std::uint64_t));
}

IncrementalHash::IncrementalHash() : state_(XXH3_createState(), XXH3_freeState) {
  XXH3_64bits_reset(static_cast<XXH3_state_t*>(state_.get()));
}

void IncrementalHash::update(std::string_view chunk) {
  XXH3_64bits_update(static_cast<XXH3_state_t*>(state_.get()), chunk.data(), chunk.size());
}

std::uint64_t IncrementalHash::get_digest() const {
  return XXH3_64bits_digest(static_cast<XXH3_state_t*>(state_.get()));
}

std::string format_hash(std::uint64_t hash) {
  return fmt::format("{:016x}", hash);
}

}  // namespace pherosweep
