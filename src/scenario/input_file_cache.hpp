#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "model/cluster/interference.hpp"
#include "traces/job_selection.hpp"

namespace pherosweep {

/// A thread-safe cache of the input files of a sweep. Each file is read once, even if several paths refer to
/// it.
class InputFileCache {
 public:
  struct Contents {
    std::uint64_t hash;  ///< hash of the file's text
    std::shared_ptr<const Trace> trace{};
    std::shared_ptr<const HostRecording> recording{};
  };

  /// Returns the contents of the file that `parameter` names. Throws InputError if the file cannot be read.
  const Contents& get_contents(const Settings& settings, const Parameter& parameter);
  /// Returns the jobs that `settings` select from workload.trace.
  std::shared_ptr<const Workload> get_trace_workload(const Settings& settings);
  /// Returns the hash of each file read so far, by the path that the user gave.
  std::map<std::filesystem::path, std::uint64_t> get_file_hashes() const;

 private:
  struct Key {
    std::filesystem::path path;
    const Parameter* parameter;
    std::optional<Seconds> report_interval;  ///< interference.interval, for an iostat file

    auto operator<=>(const Key&) const = default;
  };
  const Contents& load_file(const Key& key);

  mutable std::mutex mutex_;
  std::map<Key, Contents> contents_by_canonical_path_;
  std::map<Key, const Contents*> contents_by_path_;
  std::map<std::pair<const Trace*, JobSelection>, std::shared_ptr<const Workload>> workload_cache_;
};

}  // namespace pherosweep
