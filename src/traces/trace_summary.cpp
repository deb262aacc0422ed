#include "traces/trace_summary.hpp"

#include <algorithm>

#include "core/enum_names.hpp"

namespace pherosweep {
namespace {

using Summary = nlohmann::ordered_json;

constexpr auto job_status_names = make_enum_names<JobStatus>({{JobStatus::succeeded, "succeeded"},
                                                              {JobStatus::failed, "failed"},
                                                              {JobStatus::killed, "killed"},
                                                              {JobStatus::truncated, "cut_off"}});
constexpr auto trace_format_names = make_enum_names<Trace::Format>({{Trace::Format::swim, "swim"},
                                                                    {Trace::Format::csv, "csv"},
                                                                    {Trace::Format::rumen, "rumen"},
                                                                    {Trace::Format::sls, "sls"},
                                                                    {Trace::Format::history, "history"},
                                                                    {Trace::Format::topology, "topology"}});

/// Returns `number` as an exact integer below 2^63, and as a double from there on.
Summary to_json_integer(long double number) {
  return number < 0x1p63L ? Summary(static_cast<std::int64_t>(number)) : Summary(static_cast<double>(number));
}

double round_to_milliseconds(Seconds time) {
  return std::round(time.value * 1000) / 1000;
}

struct TraceTotals {
  ByKind<long double> task_counts;
  long double input_bytes = 0;
  long double shuffle_bytes = 0;
  long double output_bytes = 0;
  Seconds task_time;
  std::array<std::size_t, 4> outcome_counts{};
  std::array<std::size_t, 3> locality_counts{};

  void add(const RecordedJob& job, const Trace& trace) {
    for (const TaskKind kind : task_kinds)
      task_counts[kind] += static_cast<long double>(job.task_counts[kind]);
    for (const RecordedAttempt& attempt : job.attempts) {
      const bool has_ended = job.status != JobStatus::truncated || attempt.reported_end.value > 0;
      outcome_counts[static_cast<std::size_t>(attempt.outcome)] += has_ended ? 1 : 0;
      if (attempt.outcome != AttemptOutcome::succeeded && attempt.outcome != AttemptOutcome::reexecuted)
        continue;
      if (const auto locality = get_map_locality(attempt, job, trace))
        ++locality_counts[static_cast<std::size_t>(*locality)];
      if (!attempt.has_succeeded()) continue;
      input_bytes += attempt.kind == TaskKind::map || trace.format == Trace::Format::history
                         ? attempt.read_bytes.value
                         : 0;
      shuffle_bytes += attempt.kind == TaskKind::reduce ? attempt.shuffled_bytes.value : 0;
      output_bytes += attempt.written_bytes.value;
      task_time += attempt.end - attempt.start;
    }
  }

  void add(const JobSpec& job) {
    task_counts.map += std::ceil(job.input_bytes / (mebibyte * 128));
    task_counts.reduce += job.reducer_count;
    input_bytes += job.input_bytes.value;
    shuffle_bytes += job.shuffle_bytes.value;
    output_bytes += job.output_bytes.value;
  }

  std::size_t get_count(AttemptOutcome outcome) const {
    return outcome_counts[static_cast<std::size_t>(outcome)];
  }
  std::size_t get_count(Locality locality) const {
    return locality_counts[static_cast<std::size_t>(locality)];
  }

  Summary summarize_sizes() const {
    return {{"maps", to_json_integer(task_counts.map)},
            {"reduces", to_json_integer(task_counts.reduce)},
            {"input_bytes", to_json_integer(input_bytes)},
            {"shuffle_bytes", to_json_integer(shuffle_bytes)},
            {"output_bytes", to_json_integer(output_bytes)}};
  }

  Summary summarize_attempts() const {
    return {{"task_seconds", round_to_milliseconds(task_time)},
            {"attempts",
             {{"succeeded", get_count(AttemptOutcome::succeeded) + get_count(AttemptOutcome::reexecuted)},
              {"killed", get_count(AttemptOutcome::killed)},
              {"failed", get_count(AttemptOutcome::failed)}}},
            {"map_locality",
             {{"node", get_count(Locality::node)},
              {"rack", get_count(Locality::rack)},
              {"off_rack", get_count(Locality::off_rack)}}}};
  }
};

void add_recorded_jobs(Summary& summary, const Trace& trace, const TraceTotals& totals) {
  Summary jobs = Summary::array();
  for (const RecordedJob& job : trace.recorded_jobs) {
    Summary job_summary{{"id", job.id},
                        {"outcome", job_status_names.get_name(job.status)},
                        {"submit", round_to_milliseconds(job.submit_time)},
                        {"duration", nullptr}};
    if (job.finish_time > job.submit_time)
      job_summary["duration"] = round_to_milliseconds(job.finish_time - job.submit_time);
    TraceTotals job_totals;
    job_totals.add(job, trace);
    job_summary.update(job_totals.summarize_sizes());
    job_summary.update(job_totals.summarize_attempts());
    jobs.push_back(std::move(job_summary));
  }
  for (const JobStatus status : {JobStatus::failed, JobStatus::killed, JobStatus::truncated}) {
    summary[job_status_names.get_name(status) + std::string("_jobs")] =
        std::ranges::count(trace.recorded_jobs, status, &RecordedJob::status);
  }
  summary.update(totals.summarize_attempts());
  summary["nodes"] = trace.nodes.size();
  summary["racks"] = trace.racks.size();
  summary["per_job"] = std::move(jobs);
}

}  // namespace

std::optional<Locality> get_map_locality(const RecordedAttempt& map, const RecordedJob& job,
                                         const Trace& trace) {
  if (map.kind != TaskKind::map || !map.node || job.replica_nodes[map.task_index].empty())
    return std::nullopt;
  Locality best_locality = Locality::off_rack;
  for (const std::uint32_t replica_node : job.replica_nodes[map.task_index]) {
    if (replica_node == *map.node) return Locality::node;
    // A job history gives the racks of only those nodes on which tasks ran.
    const RackId rack = trace.nodes[replica_node].rack;
    if (rack == trace.nodes[*map.node].rack || (rack.value == UINT32_MAX && trace.racks.size() == 1))
      best_locality = Locality::rack;
  }
  return best_locality;
}

Summary summarize_trace(const Trace& trace) {
  Summary summary{{"format", trace_format_names.get_name(trace.format)},
                  {"jobs", trace.job_specs.size() + trace.recorded_jobs.size()}};
  TraceTotals totals;
  Seconds first_submit = infinite_time;
  Seconds last_submit = infinite_time * -1;
  const auto update_submit_range = [&](Seconds submit) {
    first_submit = std::min(first_submit, submit), last_submit = std::max(last_submit, submit);
  };
  for (const JobSpec& job : trace.job_specs) totals.add(job), update_submit_range(job.submit_time);
  for (const RecordedJob& job : trace.recorded_jobs)
    totals.add(job, trace), update_submit_range(job.submit_time);
  if (trace.format == Trace::Format::topology) {
    summary.update({{"nodes", trace.nodes.size()}, {"racks", trace.racks.size()}});
  } else {
    summary.update(totals.summarize_sizes());
    summary.update({{"first_submit", round_to_milliseconds(first_submit)},
                    {"submit_span", round_to_milliseconds(last_submit - first_submit)}});
  }
  if (!trace.recorded_jobs.empty()) add_recorded_jobs(summary, trace, totals);
  summary["notes"] = trace.warnings;
  return summary;
}

}  // namespace pherosweep
