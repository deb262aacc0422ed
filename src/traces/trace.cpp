#include "traces/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <ranges>
#include <set>

#include "core/errors.hpp"

namespace pherosweep {
namespace {

constexpr std::size_t max_attempts = 20'000'000;

std::string unescape_dots(std::string_view name) {
  return boost::replace_all_copy(std::string(name), "\\.", ".");
}

}  // namespace

std::uint32_t Trace::get_or_add_node(std::string_view name, std::string_view rack) {
  if (const std::size_t slash_index = name.rfind('/'); slash_index != std::string_view::npos) {
    rack = name.substr(0, slash_index);
    name.remove_prefix(slash_index + 1);
  }
  if (rack.starts_with('/')) rack.remove_prefix(1);
  const auto [node_it, is_new] = node_index_by_name_.try_emplace(unescape_dots(name), nodes.size());
  if (is_new && nodes.size() == max_vm_count)
    throw InputError(fmt::format("the limit is {} nodes", max_vm_count));
  if (is_new) nodes.push_back({node_it->first, RackId{UINT32_MAX}});
  if (Node& node = nodes[node_it->second]; node.rack.value == UINT32_MAX && !rack.empty()) {
    const auto [rack_it, is_new_rack] = rack_id_by_name_.try_emplace(unescape_dots(rack), racks.size());
    if (is_new_rack) racks.push_back(rack_it->first);
    node.rack = rack_it->second;
  }
  return node_it->second;
}

void Trace::check_attempt_limit(double additional_count) const {
  if (static_cast<double>(attempt_count_) + additional_count > max_attempts)
    throw InputError(fmt::format("the limit is {} tasks and attempts", max_attempts));
}

void Trace::add_job(RecordedJob job) {
  check_job_limit(recorded_jobs.size() + 1);
  check_attempt_limit(static_cast<double>(job.attempts.size()));
  attempt_count_ += job.attempts.size();
  // A map whose output was lost succeeds twice. Only the later attempt counts as succeeded.
  std::set<std::pair<TaskKind, std::uint32_t>> succeeded_tasks;
  ByKind<double> bytes;
  for (RecordedAttempt& attempt : std::views::reverse(job.attempts)) {
    attempt.end = std::max(attempt.start, attempt.end);
    if (attempt.has_succeeded() && !succeeded_tasks.emplace(attempt.kind, attempt.task_index).second)
      attempt.outcome = AttemptOutcome::reexecuted;
    bytes[attempt.kind] += (attempt.read_bytes + attempt.shuffled_bytes + attempt.written_bytes).to_double();
  }
  if (bytes.map + bytes.reduce > max_bytes_per_job.to_double())
    throw InputError("the job moves more than the limit of 1 PiB");
  job.finish_time = std::max(job.finish_time, job.submit_time);
  recorded_jobs.push_back(std::move(job));
}

void check_job_limit(std::size_t job_count) {
  if (job_count > max_job_count) throw InputError(fmt::format("the limit is {} jobs", max_job_count));
}

Resources apply_container_defaults(Resources container) {
  return {container.vcpus > 0 ? container.vcpus : 1,
          container.memory.value > 0 ? container.memory : gibibyte};
}

}  // namespace pherosweep
