#include "traces/formats/job_history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/string_utils.hpp"
#include "traces/io/avro_binary.hpp"
#include "traces/io/json_object.hpp"

namespace pherosweep {
namespace {

/// The counters of a job or an attempt. Hadoop omits a counter whose value is zero.
class Counters {
 public:
  explicit Counters(const std::optional<JsonObject>& counters) {
    for (const JsonObject& group : counters ? counters->get_objects("groups") : std::vector<JsonObject>()) {
      for (const JsonObject& counter : group.get_objects("counts"))
        values_[counter.get_string("name")] = counter.get_number("value").value_or(0);
    }
  }

  std::optional<double> find(std::string_view name) const {
    const auto it = values_.find(name);
    return it == values_.end() ? std::nullopt : std::optional(it->second);
  }
  double operator[](std::string_view name) const { return find(name).value_or(0); }

  /// Returns the largest counter with `suffix` of any non-local file system: HDFS_BYTES_READ, S3A_BYTES_READ
  /// and so on. Falls back to the input or output format's own counter, which some formats leave at zero.
  Bytes get_dfs_bytes(std::string_view suffix) const {
    double max_value = 0;
    for (const auto& [name, value] : values_) {
      if (name.ends_with(suffix) && name != suffix && !name.starts_with("FILE_"))
        max_value = std::max(max_value, value);
    }
    return round_to_bytes(max_value > 0 ? max_value : (*this)[suffix]);
  }

 private:
  std::map<std::string_view, double> values_;
};

/// The model launches every application master in `default_master_launch_time`. Half of the deviation of
/// `launch_time` from that is attributed to the job, such as to localizing its files, and half to chance.
/// Time beyond `max_launch_time` is assumed to be queueing delay.
Seconds estimate_job_launch_offset(Seconds launch_time) {
  constexpr Seconds max_launch_time{5};
  return (std::min(launch_time, max_launch_time) - default_master_launch_time) * 0.5;
}

class HistoryReader {
 public:
  explicit HistoryReader(Trace& trace) : trace_(trace) {}

  void read_event(const JsonObject& wrapper) {
    const std::string_view type = wrapper.get_string("type");
    const std::optional<JsonObject> event = wrapper.get_object("event");
    if (!event) throw InputError("is not an event of a job history");
    if (type.starts_with("JOB_") || type == "AM_STARTED") return read_job_event(type, *event);
    if (type == "TASK_STARTED") return read_task(*event);
    if (!type.starts_with("MAP_ATTEMPT_") && !type.starts_with("REDUCE_ATTEMPT_")) return;
    if (is_duplicate_attempt(type, *event)) return;
    RecordedAttempt& attempt =
        get_attempt(*event, type.starts_with("MAP") ? TaskKind::map : TaskKind::reduce);
    type.ends_with("STARTED") ? read_attempt_start(attempt, *event) : read_attempt_end(attempt, type, *event);
  }

  /// Returns the job, without the attempts that never started.
  RecordedJob finish() && {
    if (!submit_time_) throw InputError("ends before its job is submitted");
    job_.submit_time = *submit_time_;
    job_.ready_time = ready_time_.value_or(job_.submit_time);
    const Seconds master_start = master_start_.value_or(job_.ready_time);
    job_.setup_duration =
        std::max(Seconds{}, job_.ready_time - master_start +
                                estimate_job_launch_offset(master_start - job_.submit_time));
    std::erase_if(job_.attempts, [](const RecordedAttempt& attempt) { return attempt.start.value == 0; });
    if (!ready_time_) job_.task_counts = {task_counts_.map, task_counts_.reduce};
    job_.replica_nodes.resize(task_counts_.map);
    return std::move(job_);
  }

 private:
  void read_job_event(std::string_view type, const JsonObject& event) {
    if (type == "AM_STARTED" && !master_start_)
      master_start_ = from_milliseconds(event.get_required_number("startTime"));
    if (type == "JOB_SUBMITTED") {
      job_.id = event.get_string("jobid");
      submit_time_ = from_milliseconds(event.get_required_number("submitTime"));
    }
    if (event.contains("jobQueueName")) job_.queue = event.get_string("jobQueueName");
    if (type == "JOB_INITED") {
      ready_time_ = from_milliseconds(event.get_required_number("launchTime"));
      job_.task_counts = {static_cast<std::size_t>(event.get_number("totalMaps").value_or(0)),
                          static_cast<std::size_t>(event.get_number("totalReduces").value_or(0))};
    }
    if (type != "JOB_FINISHED" && type != "JOB_FAILED" && type != "JOB_KILLED" && type != "JOB_ERROR") return;
    job_.status = type == "JOB_FINISHED" ? JobStatus::succeeded
                  : type == "JOB_KILLED" ? JobStatus::killed
                                         : JobStatus::failed;
    job_.finish_time = from_milliseconds(event.get_required_number("finishTime"));
    const Counters totals(event.get_object("totalCounters"));
    for (const auto& [kind, counter_name] :
         {std::pair{TaskKind::map, "MILLIS_MAPS"}, {TaskKind::reduce, "MILLIS_REDUCES"}}) {
      if (totals[counter_name] < 1) continue;
      const auto compute_mean = [&, counter_name = counter_name](const char* prefix) {
        return std::llround(std::min(1e8, totals[prefix + std::string(counter_name)] / totals[counter_name]));
      };
      job_.containers[kind] = {compute_mean("VCORES_"), mebibyte * compute_mean("MB_")};
    }
  }

  std::uint32_t get_task_index(const JsonObject& event, TaskKind kind) {
    const auto [it, is_new] =
        task_index_by_id_.try_emplace({kind, std::string(event.get_string("taskid"))}, task_counts_[kind]);
    if (is_new) trace_.check_attempt_limit(++task_counts_[kind]);
    return it->second;
  }

  void read_task(const JsonObject& event) {
    const std::string_view type = event.get_string("taskType");
    if (type != "MAP" && type != "REDUCE") return;
    const std::uint32_t task = get_task_index(event, type == "MAP" ? TaskKind::map : TaskKind::reduce);
    if (type != "MAP") return;
    job_.replica_nodes.resize(task_counts_.map);
    job_.replica_nodes[task].clear();
    for (std::string_view names = event.get_string("splitLocations"); !names.empty();) {
      const std::string_view name = names.substr(0, names.find(','));
      if (!name.empty()) job_.replica_nodes[task].push_back(trace_.get_or_add_node(name));
      names.remove_prefix(std::min(names.size(), name.size() + 1));
    }
  }

  /// Two attempts cannot start in one container at the same time, so the second is a duplicate of the first
  /// under another id.
  bool is_duplicate_attempt(std::string_view type, const JsonObject& event) {
    const std::string id(event.get_string("attemptId"));
    if (type.ends_with("STARTED") && !event.get_string("containerId").empty()) {
      const std::pair launch_key(std::string(event.get_string("containerId")),
                                 event.get_required_number("startTime"));
      if (attempt_id_by_launch_.try_emplace(launch_key, id).first->second != id &&
          duplicate_attempt_ids_.insert(id).second)
        trace_.warnings.push_back(
            fmt::format("the attempt {} duplicates another, and is ignored", quote(id)));
    }
    return duplicate_attempt_ids_.contains(id);
  }

  /// Returns the attempt of `event`, and adds it only if it is new, because a history may repeat an event.
  RecordedAttempt& get_attempt(const JsonObject& event, TaskKind kind) {
    const auto [it, is_new] =
        attempt_index_by_id_.try_emplace(std::string(event.get_string("attemptId")), job_.attempts.size());
    if (is_new) {
      trace_.check_attempt_limit(static_cast<double>(attempt_index_by_id_.size()));
      job_.attempts.push_back({.kind = kind, .task_index = get_task_index(event, kind)});
    }
    return job_.attempts[it->second];
  }

  void read_attempt_start(RecordedAttempt& attempt, const JsonObject& event) {
    attempt.start = from_milliseconds(event.get_required_number("startTime"));
    if (!attempt.node && !event.get_string("trackerName").empty())
      attempt.node = trace_.get_or_add_node(event.get_string("trackerName"));
  }

  void read_attempt_end(RecordedAttempt& attempt, std::string_view type, const JsonObject& event) {
    const bool has_finished = type.ends_with("FINISHED");
    // A map whose output is lost is reported as killed or failed long after it has finished.
    if (attempt.has_succeeded() && !has_finished) return;
    attempt.outcome = has_finished               ? AttemptOutcome::succeeded
                      : type.ends_with("FAILED") ? AttemptOutcome::failed
                                                 : AttemptOutcome::killed;
    attempt.end = attempt.reported_end = from_milliseconds(event.get_required_number("finishTime"));
    if (!has_finished) return;
    if (attempt.start.value == 0)
      throw InputError(
          fmt::format("the attempt {} finishes, but has not started", quote(event.get_string("attemptId"))));
    if (!event.get_string("hostname").empty())
      attempt.node = trace_.get_or_add_node(event.get_string("hostname"), event.get_string("rackname"));
    if (const auto time = event.get_number("shuffleFinishTime"))
      attempt.shuffle_end = from_milliseconds(*time);
    if (const auto time = event.get_number("sortFinishTime")) attempt.sort_end = from_milliseconds(*time);
    const Counters counters(event.get_object("counters"));
    if (counters["CPU_MILLISECONDS"] > 0) attempt.cpu_time = from_milliseconds(counters["CPU_MILLISECONDS"]);
    attempt.read_bytes = counters.get_dfs_bytes("BYTES_READ");
    attempt.written_bytes = counters.get_dfs_bytes("BYTES_WRITTEN");
    attempt.shuffled_bytes = round_to_bytes(
        counters[attempt.kind == TaskKind::map ? "MAP_OUTPUT_MATERIALIZED_BYTES" : "REDUCE_SHUFFLE_BYTES"]);
  }

  Trace& trace_;
  RecordedJob job_;
  std::optional<Seconds> submit_time_;
  std::optional<Seconds> master_start_;
  std::optional<Seconds> ready_time_;
  ByKind<std::uint32_t> task_counts_;
  std::map<std::pair<TaskKind, std::string>, std::uint32_t> task_index_by_id_;
  std::unordered_map<std::string, std::size_t> attempt_index_by_id_;
  std::map<std::pair<std::string, double>, std::string> attempt_id_by_launch_;
  std::set<std::string> duplicate_attempt_ids_;
};

}  // namespace

void read_job_history(Trace& trace, TextStream& stream) {
  trace.format = Trace::Format::history;
  const std::string version(trim(stream.read_line().value_or("")));
  if (version != "Avro-Json" && version != "Avro-Binary")
    throw stream.make_error(
        fmt::format("begins with {}; a job history begins with Avro-Json or Avro-Binary", quote(version)));
  const std::string schema(stream.read_line().value_or(""));

  HistoryReader reader(trace);
  JsonParser parser;
  const auto read_event = [&](std::string_view text) {
    const JsonObject event = parser.parse(text, stream);
    stream.with_error_location([&] { reader.read_event(event); });
  };
  if (version == "Avro-Binary") {
    read_binary_events(schema, stream, read_event);
  } else {
    while (const std::optional<std::string_view> text = stream.read_json_object()) read_event(*text);
  }
  stream.with_error_location([&] { trace.add_job(std::move(reader).finish()); });
  if (trace.recorded_jobs.back().status != JobStatus::truncated) return;
  trace.truncation_errors.emplace_back(
      stream.make_error("the history is truncated after this event, before its job has ended").what());
}

}  // namespace pherosweep
