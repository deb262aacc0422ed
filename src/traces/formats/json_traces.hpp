#pragma once

#include "traces/io/text_stream.hpp"
#include "traces/trace.hpp"

namespace pherosweep {

/// Adds the jobs of a Rumen or SLS trace, or the nodes of a Rumen or SLS topology, to `trace`.
void read_json_trace(Trace& trace, TextStream& stream);

}  // namespace pherosweep
