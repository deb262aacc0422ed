#include "traces/formats/json_traces.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "traces/formats/sls_trace.hpp"
#include "traces/io/json_object.hpp"

namespace pherosweep {
namespace {

using Format = Trace::Format;

Bytes read_bytes(const JsonObject& object, std::string_view key) {
  return round_to_bytes(object.get_number(key).value_or(0));
}

RecordedAttempt read_rumen_attempt(Trace& trace, const JsonObject& record, TaskKind kind) {
  const std::string_view result = record.get_string("result");
  RecordedAttempt attempt{.kind = kind,
                          .outcome = result == "SUCCESS"  ? AttemptOutcome::succeeded
                                     : result == "FAILED" ? AttemptOutcome::failed
                                                          : AttemptOutcome::killed};
  const std::optional<Seconds> start = read_milliseconds(record, "startTime");
  const std::optional<Seconds> end = read_milliseconds(record, "finishTime");
  if (start && end && start->value > 0) {
    attempt.start = *start;
    attempt.end = *end;
  } else if (attempt.has_succeeded()) {
    throw InputError(fmt::format("the attempt {} has succeeded, but has no start or finish time",
                                 quote(record.get_string("attemptID"))));
  }
  if (!record.get_string("hostName").empty())
    attempt.node = trace.get_or_add_node(record.get_string("hostName"));
  attempt.shuffle_end = read_milliseconds(record, "shuffleFinished");
  attempt.sort_end = read_milliseconds(record, "sortFinished");
  if (const std::optional<JsonObject> usage = record.get_object("resourceUsageMetrics");
      usage && usage->get_number("cumulativeCpuUsage") > 0)
    attempt.cpu_time = read_milliseconds(*usage, "cumulativeCpuUsage");
  attempt.read_bytes = read_bytes(record, "hdfsBytesRead");
  attempt.written_bytes = read_bytes(record, "hdfsBytesWritten");
  if (kind == TaskKind::reduce) attempt.shuffled_bytes = read_bytes(record, "reduceShuffleBytes");
  return attempt;
}

void add_rumen_task(Trace& trace, const JsonObject& task, TaskKind kind, RecordedJob& job) {
  if (kind == TaskKind::map) job.replica_nodes.emplace_back();
  for (const JsonObject& location :
       kind == TaskKind::map ? task.get_objects("preferredLocations") : std::vector<JsonObject>()) {
    const std::vector<std::string_view> layers = location.get_strings("layers");
    if (!layers.empty())
      job.replica_nodes.back().push_back(
          trace.get_or_add_node(layers.back(), layers.size() > 1 ? layers[layers.size() - 2] : ""));
  }
  for (const JsonObject& record : task.get_objects("attempts")) {
    RecordedAttempt& attempt = job.attempts.emplace_back(read_rumen_attempt(trace, record, kind));
    attempt.task_index = static_cast<std::uint32_t>(job.task_counts[kind]);
    attempt.reported_end = read_milliseconds(task, "finishTime").value_or(attempt.end);
  }
  ++job.task_counts[kind];
}

void add_rumen_job(Trace& trace, const JsonObject& record) {
  RecordedJob job;
  job.id = record.get_string("jobID");
  job.queue = record.get_string("queue");
  const std::string_view outcome = record.get_string("outcome");
  job.status = outcome == "SUCCESS"  ? JobStatus::succeeded
               : outcome == "FAILED" ? JobStatus::failed
                                     : JobStatus::killed;
  job.submit_time = from_milliseconds(record.get_required_number("submitTime"));
  job.finish_time = read_milliseconds(record, "finishTime").value_or(job.submit_time);
  // Rumen does not record when the application master started. The setup time is estimated as the delay until
  // `ready_time`, minus the master's launch time, and capped to exclude queueing delay.
  constexpr Seconds max_setup_time{5};
  job.ready_time = read_milliseconds(record, "launchTime").value_or(job.submit_time);
  job.setup_duration =
      std::clamp(job.ready_time - job.submit_time - default_master_launch_time, Seconds{}, max_setup_time);
  for (const JsonObject& task : record.get_objects("otherTasks")) {
    for (const JsonObject& attempt :
         task.get_string("taskType") == "SETUP" ? task.get_objects("attempts") : std::vector<JsonObject>()) {
      const RecordedAttempt setup = read_rumen_attempt(trace, attempt, TaskKind::map);
      if (!setup.has_succeeded()) continue;
      job.setup_duration += std::max(Seconds{}, setup.end - setup.start);
      job.ready_time = read_milliseconds(task, "finishTime").value_or(setup.end);
    }
  }
  if (const std::optional<JsonObject> properties = record.get_object("jobProperties")) {
    job.containers = {
        read_resources(*properties, "mapreduce.map.cpu.vcores", "mapreduce.map.memory.mb"),
        read_resources(*properties, "mapreduce.reduce.cpu.vcores", "mapreduce.reduce.memory.mb")};
  }
  for (const JsonObject& task : record.get_objects("mapTasks"))
    add_rumen_task(trace, task, TaskKind::map, job);
  for (const JsonObject& task : record.get_objects("reduceTasks"))
    add_rumen_task(trace, task, TaskKind::reduce, job);
  trace.add_job(std::move(job));
}

Node& add_node(Trace& trace, std::string_view name, std::string_view rack) {
  const std::size_t previous_node_count = trace.nodes.size();
  const std::uint32_t node = trace.get_or_add_node(name, rack.empty() || rack == "/" ? "default-rack" : rack);
  if (trace.nodes.size() == previous_node_count)
    throw InputError(fmt::format("the node {} is listed twice", quote(name)));
  Node& new_node = trace.nodes[node];
  if (new_node.rack.value == UINT32_MAX)
    throw InputError(fmt::format("the node {} has no rack", quote(name)));
  return new_node;
}

/// Adds the leaves of the topology tree under `parent` as nodes. The parent of a leaf is its rack.
void add_rumen_nodes(Trace& trace, const JsonObject& parent) {
  for (const JsonObject& child : parent.get_objects("children")) {
    if (child.contains("children")) {
      add_rumen_nodes(trace, child);
    } else if (!child.get_string("name").empty()) {
      add_node(trace, child.get_string("name"), parent.get_string("name"));
    }
  }
}

void add_sls_nodes(Trace& trace, const JsonObject& rack) {
  for (const JsonObject& node : rack.get_objects("nodes")) {
    if (node.get_string("node").empty()) {
      trace.warnings.push_back(
          fmt::format("an entry of the rack {} names no node", quote(rack.get_string("rack"))));
    } else {
      add_node(trace, node.get_string("node"), rack.get_string("rack")).resources =
          read_resources(node, "vcores", "memory-mb");
    }
  }
}

/// Adds `object` to `trace` and returns its format, or nullopt if it only gives the size of SLS's cluster.
std::optional<Format> add_object(Trace& trace, const JsonObject& object) {
  if (object.contains("jobID") || object.contains("mapTasks"))
    return add_rumen_job(trace, object), Format::rumen;
  if (object.contains("job.tasks") || object.contains("job.start.ms"))
    return add_sls_jobs(trace, object), Format::sls;
  if (object.contains("children")) return add_rumen_nodes(trace, object), Format::topology;
  if (object.contains("nodes")) return add_sls_nodes(trace, object), Format::topology;
  if (!object.contains("num.nodes"))
    throw InputError("this object is neither a job nor a topology of Rumen or SLS");
  trace.warnings.emplace_back("num.nodes is not used; the sweep describes the cluster");
  return std::nullopt;
}

}  // namespace

void read_json_trace(Trace& trace, TextStream& stream) {
  JsonParser parser;
  std::optional<Format> format;
  while (const std::optional<std::string_view> text = stream.read_json_object()) {
    const JsonObject object = parser.parse(*text, stream);
    stream.with_error_location([&] {
      const std::optional<Format> object_format = add_object(trace, object);
      if (object_format && format && object_format != format)
        throw InputError("this object has a different format than the preceding objects");
      if (object_format) format = object_format;
    });
  }
  if (format == Format::sls && trace.recorded_jobs.empty())
    throw stream.make_error("no job of the file has job.tasks");
  if (!format || (format == Format::topology ? trace.nodes.empty() : trace.recorded_jobs.empty()))
    throw stream.make_error("the file has no jobs and no nodes");
  trace.format = *format;
}

}  // namespace pherosweep
