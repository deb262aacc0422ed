#pragma once

#include <filesystem>
#include <vector>

#include "traces/io/text_stream.hpp"
#include "traces/trace.hpp"

namespace pherosweep {

// These functions detect the format from the contents, and throw InputError with the file, the line and the
// cause.

Trace read_trace(const std::filesystem::path& path);
/// Reads all `paths` as one trace, recorded on one cluster.
Trace read_traces(const std::vector<std::filesystem::path>& paths);
/// Adds the jobs or nodes of `stream` to `trace`.
void append_from_stream(Trace& trace, TextStream& stream);

}  // namespace pherosweep
