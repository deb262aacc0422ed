#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace pherosweep {

/// Serializes a nlohmann::json or ordered_json on one line. Invalid UTF-8, which file names and traces may
/// contain, is replaced with U+FFFD instead of throwing.
template <class Json>
std::string format_json(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace pherosweep
