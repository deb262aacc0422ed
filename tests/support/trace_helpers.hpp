#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "support/simulation_helpers.hpp"
#include "traces/job_selection.hpp"
#include "traces/trace_reader.hpp"

namespace pherosweep {

/// A job's submission time, its bytes of input, shuffle and output, and its reducers.
using JobSummary = std::tuple<double, std::int64_t, std::int64_t, std::int64_t, int>;

inline Trace parse_trace_text(const std::string& text) {
  Trace trace;
  TextStream stream(text, "trace");
  append_from_stream(trace, stream);
  return trace;
}

inline Workload parse_workload_text(const std::string& text, const Assignments& assignments = {}) {
  return select_jobs(parse_trace_text(text), read_job_selection(make_settings(assignments)));
}

inline std::string get_trace_error(const std::string& text) {
  return get_input_error([&] { parse_workload_text(text); });
}

inline std::vector<JobSummary> parse_job_summaries(const std::string& text,
                                                   const Assignments& assignments = {}) {
  const Workload workload = parse_workload_text(text, assignments);
  std::vector<JobSummary> jobs;
  for (const JobSpec& job : workload.jobs) {
    jobs.emplace_back(job.submit_time.value, job.input_bytes.value, job.shuffle_bytes.value,
                      job.output_bytes.value, job.reducer_count);
  }
  return jobs;
}

}  // namespace pherosweep
