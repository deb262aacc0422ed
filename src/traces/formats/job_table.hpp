#pragma once

#include "traces/io/text_stream.hpp"
#include "traces/trace.hpp"

namespace pherosweep {

/// Adds the jobs of a table to `trace`: a CSV file whose header names its columns, or else a trace of SWIM,
/// the workload suite of Yanpei Chen and others.
void read_job_table(Trace& trace, TextStream& stream);

}  // namespace pherosweep
