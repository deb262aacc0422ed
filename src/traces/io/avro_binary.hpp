#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "traces/io/text_stream.hpp"

namespace pherosweep {

/// Calls `visit` with the JSON text of each event of an Avro-Binary job history. The caller has already read
/// `schema` from `stream`.
void read_binary_events(const std::string& schema, TextStream& stream,
                        const std::function<void(std::string_view)>& visit);

}  // namespace pherosweep
