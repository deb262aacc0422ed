#include "traces/formats/sls_trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/string_utils.hpp"

namespace pherosweep {
namespace {

void add_warning_once(Trace& trace, const std::string& warning) {
  if (!std::ranges::contains(trace.warnings, warning)) trace.warnings.push_back(warning);
}

std::string read_keyword(const JsonObject& object, std::string_view key) {
  return to_lower_case(trim(object.get_string(key)));
}

/// Hadoop treats a count below 1 as 1.
double read_count(const JsonObject& object, std::string_view key) {
  return std::max(1.0, std::floor(object.get_number(key).value_or(1)));
}

Seconds read_duration(const JsonObject& task) {
  for (const char* key : {"container.duration.ms", "duration.ms"}) {
    if (const std::optional<Seconds> duration = read_milliseconds(task, key)) return *duration;
  }
  if (!task.contains("container.start.ms") && !task.contains("container.end.ms"))
    throw InputError(
        "a task has no duration; give container.duration.ms, or container.start.ms and container.end.ms");
  const double start = task.get_required_number("container.start.ms");
  const double end = task.get_required_number("container.end.ms");
  if (end < start)
    throw InputError(fmt::format("container.end.ms ({}) is before container.start.ms ({})", end, start));
  return from_milliseconds(end - start);
}

/// Hadoop 2 reads container.memory, and Hadoop 3 container.memory-mb.
Resources read_task_resources(const JsonObject& task) {
  const char* memory_key = task.contains("container.memory-mb") ? "container.memory-mb" : "container.memory";
  return apply_container_defaults(read_resources(task, "container.vcores", memory_key));
}

TaskKind read_task_kind(const JsonObject& task) {
  const std::string type = read_keyword(task, "container.type");
  if (!type.empty() && type != "map" && type != "reduce")
    throw InputError(fmt::format("container.type is {}; allowed: map, reduce", quote(type)));
  return type == "reduce" ? TaskKind::reduce : TaskKind::map;
}

void add_sls_task(Trace& trace, const JsonObject& task, TaskKind kind, RecordedJob& job) {
  RecordedAttempt attempt{.kind = kind, .outcome = AttemptOutcome::succeeded};
  attempt.start = read_milliseconds(task, "container.start.ms").value_or(job.submit_time);
  attempt.end = attempt.reported_end = attempt.start + read_duration(task);
  if (!task.get_string("container.host").empty())
    attempt.node = trace.get_or_add_node(task.get_string("container.host"));
  const Resources resources = read_task_resources(task);
  Resources& container = job.containers[kind];
  if (job.task_counts[kind] > 0 && resources != container)
    add_warning_once(trace, "a job's containers of one type differ in size; all get the largest");
  container = {std::max(container.vcpus, resources.vcpus), std::max(container.memory, resources.memory)};
  if (read_keyword(task, "container.execution.type") == "opportunistic")
    add_warning_once(trace, "container.execution.type is not used; all containers are guaranteed");
  for (auto remaining_count = static_cast<std::size_t>(read_count(task, "count")); remaining_count > 0;
       --remaining_count) {
    attempt.task_index = static_cast<std::uint32_t>(job.task_counts[kind]++);
    job.attempts.push_back(attempt);
    if (kind == TaskKind::map) job.replica_nodes.emplace_back(attempt.node ? 1 : 0, attempt.node.value_or(0));
  }
}

/// Returns whether the application master requests each container independently, with no map and reduce
/// phases.
bool has_independent_tasks(const JsonObject& object) {
  // Hadoop 3 looks the type up under the name of its configuration property.
  const std::string type =
      read_keyword(object, object.contains("yarn.sls.am.type") ? "yarn.sls.am.type" : "am.type");
  if (type == "stream")
    throw InputError("am.type is 'stream', which is not supported; allowed: mapreduce, dag");
  return type == "dag";
}

/// A job has a single request delay, its setup time, so a DAG becomes one job per distinct delay.
std::map<Seconds, RecordedJob> read_jobs_by_delay(Trace& trace, const JsonObject& object) {
  RecordedJob empty_job;
  empty_job.queue = trim(object.get_string("job.queue.name"));
  empty_job.status = JobStatus::succeeded;
  empty_job.submit_time = from_milliseconds(object.get_required_number("job.start.ms"));
  empty_job.finish_time = read_milliseconds(object, "job.end.ms").value_or(empty_job.submit_time);
  const bool is_dag = has_independent_tasks(object);
  std::map<Seconds, RecordedJob> jobs;
  double task_count = 0;
  for (const JsonObject& task : object.get_objects("job.tasks")) {
    task_count += read_count(task, "count");
    trace.check_attempt_limit(task_count * read_count(object, "job.count"));
    const Seconds delay = read_milliseconds(task, "container.request.delay").value_or(Seconds{});
    RecordedJob& job = jobs.try_emplace(is_dag ? delay : Seconds{}, empty_job).first->second;
    if (!job.attempts.empty() && delay != job.setup_duration)
      add_warning_once(trace,
                       "a MapReduce job's tasks differ in container.request.delay; all get the shortest");
    job.setup_duration = job.attempts.empty() ? delay : std::min(job.setup_duration, delay);
    add_sls_task(trace, task, is_dag ? TaskKind::map : read_task_kind(task), job);
  }
  return jobs;
}

}  // namespace

void add_sls_jobs(Trace& trace, const JsonObject& object) {
  std::map<Seconds, RecordedJob> jobs = read_jobs_by_delay(trace, object);
  if (jobs.empty()) return add_warning_once(trace, "jobs without job.tasks are ignored, as in SLS");
  if (jobs.size() > 1)
    add_warning_once(trace, "a DAG runs as one job for each of its values of container.request.delay");
  if (object.contains("am.memory") || object.contains("am.memory-mb") || object.contains("am.vcores"))
    add_warning_once(trace, "am.memory, am.memory-mb and am.vcores are not used; set yarn.master_memory");
  if (object.contains("job.label.expression")) add_warning_once(trace, "job.label.expression is not used");
  const double count = read_count(object, "job.count");
  for (auto remaining_count = static_cast<std::size_t>(count); remaining_count > 0; --remaining_count) {
    for (auto& [delay, job] : jobs) {
      job.id = count == 1 && object.contains("job.id") ? std::string(object.get_string("job.id"))
                                                       : std::to_string(trace.recorded_jobs.size());
      trace.add_job(job);
    }
  }
}

}  // namespace pherosweep
