#include "traces/trace_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/hash.hpp"
#include "core/string_utils.hpp"
#include "traces/formats/foreign_formats.hpp"
#include "traces/formats/job_history.hpp"
#include "traces/formats/job_table.hpp"
#include "traces/formats/json_traces.hpp"

namespace pherosweep {
namespace {

bool starts_with_json(std::string_view text) {
  text = trim(text);
  if (text.starts_with('[')) text = trim(text.substr(1));
  return text.starts_with('{');
}

std::vector<std::filesystem::path> find_history_files(const std::filesystem::path& directory) try {
  std::vector<std::filesystem::path> files;
  for (std::filesystem::recursive_directory_iterator entry(directory); entry != std::default_sentinel;
       ++entry) {
    const std::string name = to_lower_case(entry->path().filename().string());
    if (name.starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (name.ends_with(".jhist") || name.ends_with(".jhist.gz")) {
      files.push_back(entry->path());
    }
  }
  if (files.empty())
    throw InputError(fmt::format("the directory {} has no job history: a file named *.jhist or *.jhist.gz",
                                 quote(directory.string())));
  std::ranges::sort(files);
  return files;
} catch (const std::filesystem::filesystem_error& error) {
  throw InputError(fmt::format("cannot read {}: {}", quote(directory.string()), error.code().message()));
}

}  // namespace

void append_from_stream(Trace& trace, TextStream& stream) {
  const std::string prefix(stream.peek(4096));
  if (prefix.starts_with("Avro-")) return read_job_history(trace, stream);
  try {
    starts_with_json(prefix) ? read_json_trace(trace, stream) : read_job_table(trace, stream);
  } catch (const InputError&) {
    // Signatures are tested only after a failure, so that they cannot reject a valid trace.
    if (const std::optional<std::string> description = describe_foreign_format(prefix))
      throw stream.make_error_at(1, *description);
    throw;
  }
}

Trace read_trace(const std::filesystem::path& path) {
  return read_traces({path});
}

Trace read_traces(const std::vector<std::filesystem::path>& paths) {
  Trace trace;
  std::set<std::string> history_job_ids;
  for (const std::filesystem::path& path : paths) {
    std::error_code ignored_error;
    const bool is_directory = std::filesystem::is_directory(path, ignored_error);
    for (const std::filesystem::path& file : is_directory ? find_history_files(path) : std::vector{path}) {
      TextStream stream(file);
      is_directory ? read_job_history(trace, stream) : append_from_stream(trace, stream);
      trace.hash = trace.hash == 0 ? stream.get_hash() : hash_combine({trace.hash, stream.get_hash()});
      if (trace.format != Trace::Format::history ||
          history_job_ids.insert(trace.recorded_jobs.back().id).second)
        continue;
      throw stream.make_error_at(1, fmt::format("is a second history of the job {}; keep one",
                                                quote(trace.recorded_jobs.back().id)));
    }
  }
  return trace;
}

}  // namespace pherosweep
