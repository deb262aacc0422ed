#pragma once

#include "traces/io/text_stream.hpp"
#include "traces/trace.hpp"

namespace pherosweep {

/// Adds the job of a Hadoop 2 or 3 job history (.jhist) to `trace`.
void read_job_history(Trace& trace, TextStream& stream);

}  // namespace pherosweep
