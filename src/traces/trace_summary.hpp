#pragma once

#include <nlohmann/json.hpp>

#include "traces/trace.hpp"

namespace pherosweep {

/// Returns the counts and totals that `inspect` prints. docs/traces.md defines each of them.
nlohmann::ordered_json summarize_trace(const Trace& trace);

/// Returns the locality of a successful `map` relative to its split, or nullopt if the node of either is
/// unknown.
std::optional<Locality> get_map_locality(const RecordedAttempt& map, const RecordedJob& job,
                                         const Trace& trace);

}  // namespace pherosweep
