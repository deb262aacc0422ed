#include "scenario/input_file_cache.hpp"

#include <fmt/format.h>

#include "core/hash.hpp"
#include "core/string_utils.hpp"
#include "core/text_file.hpp"
#include "model/cluster/topology.hpp"
#include "traces/formats/iostat.hpp"
#include "traces/trace_reader.hpp"

namespace pherosweep {
namespace {

constexpr Bytes max_recording_size = mebibyte * 512;

}  // namespace

const InputFileCache::Contents& InputFileCache::get_contents(const Settings& settings,
                                                             const Parameter& parameter) {
  const Parameter& interval_parameter = get_report_interval_parameter();
  const bool has_interval =
      &parameter == &get_interference_parameter() && settings.has_value(interval_parameter);
  const Key key{settings.get_path(parameter), &parameter,
                has_interval ? std::optional(settings.get_seconds(interval_parameter)) : std::nullopt};
  const std::scoped_lock lock(mutex_);
  if (const auto it = contents_by_path_.find(key); it != contents_by_path_.end()) return *it->second;
  try {
    return *contents_by_path_.emplace(key, &load_file(key)).first->second;
  } catch (const InputError& error) {
    const bool is_missing = !parameter.choices.empty() && !std::filesystem::exists(key.path);
    throw settings.make_conflict_error(
        {&parameter}, is_missing
                          ? fmt::format("{}; allowed: {}", error.what(), parameter.describe_allowed_values())
                          : error.what());
  }
}

const InputFileCache::Contents& InputFileCache::load_file(const Key& key) {
  const auto& [path, parameter, report_interval] = key;
  std::error_code ignored_error;
  const Key canonical_key{std::filesystem::canonical(path, ignored_error), parameter, report_interval};
  if (const auto it = contents_by_canonical_path_.find(canonical_key);
      it != contents_by_canonical_path_.end())
    return it->second;
  if (parameter == &get_interference_parameter()) {
    const std::string text = read_text_file(path, max_recording_size);
    return contents_by_canonical_path_[canonical_key] = {
               hash_string(text),
               {},
               std::make_shared<HostRecording>(
                   read_iostat(text, path.lexically_normal().string(), report_interval))};
  }
  const auto trace = std::make_shared<Trace>(read_trace(path));
  if (parameter == &get_topology_parameter() && trace->format != Trace::Format::topology)
    throw InputError("contains jobs; expected a Rumen or SLS topology");
  return contents_by_canonical_path_[canonical_key] = {trace->hash, trace};
}

std::shared_ptr<const Workload> InputFileCache::get_trace_workload(const Settings& settings) {
  constexpr std::size_t max_cached_workloads = 16;
  const std::pair key(get_contents(settings, get_trace_parameter()).trace.get(),
                      read_job_selection(settings));
  const std::scoped_lock lock(mutex_);
  if (const auto it = workload_cache_.find(key); it != workload_cache_.end()) return it->second;
  if (workload_cache_.size() == max_cached_workloads) workload_cache_.clear();
  try {
    const auto workload = std::make_shared<const Workload>(select_jobs(*key.first, key.second));
    return workload_cache_[key] = workload;
  } catch (const InputError& error) {
    throw settings.make_conflict_error({&get_trace_parameter()}, error.what());
  }
}

std::map<std::filesystem::path, std::uint64_t> InputFileCache::get_file_hashes() const {
  const std::scoped_lock lock(mutex_);
  std::map<std::filesystem::path, std::uint64_t> hash_by_path;
  for (const auto& [key, contents] : contents_by_path_) hash_by_path[key.path] = contents->hash;
  return hash_by_path;
}

}  // namespace pherosweep
