#include "traces/job_selection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/parameter_table.hpp"
#include "traces/formats/job_columns.hpp"
#include "traces/profiling/job_profiler.hpp"

namespace pherosweep {
namespace {

const ParameterTable<JobSelection> job_selection_table{
    {&JobSelection::from,
     {.name = "trace.from",
      .dimension = Dimension::time,
      .fallback = "0",
      .minimum = "0",
      .maximum = "3650 d",
      .role = ParameterRole::condition,
      .help = "Only jobs submitted at or after this time run. In histories, Rumen and SLS traces, and tables "
              "with dates, time 0 is the first submission."}},
    {&JobSelection::until,
     {.name = "trace.until",
      .dimension = Dimension::time,
      .minimum = "0",
      .maximum = "3650 d",
      .null_keyword = "end",
      .role = ParameterRole::condition,
      .help = "Only jobs submitted before this time run."}},
    {&JobSelection::size_scale,
     {.name = "trace.scale",
      .fallback = "1",
      .minimum = "0.000001",
      .maximum = "1000",
      .role = ParameterRole::condition,
      .help = "Multiplies each job's data sizes, and so its map and reducer counts."}},
    {&JobSelection::rate_scale,
     {.name = "trace.rate",
      .fallback = "1",
      .minimum = "0.001",
      .maximum = "1000000",
      .role = ParameterRole::condition,
      .help = "Multiplies the rate at which jobs arrive."}}};

constexpr double max_scaled_blocks = 2e7;

Bytes scale_bytes(Bytes bytes, double scale) {
  if (bytes.to_double() * scale > max_bytes_per_job.to_double())
    throw InputError("with trace.scale a job is larger than the limit of 1 PiB");
  return round_to_bytes(bytes.to_double() * scale);
}

std::size_t scale_count(std::size_t count, double scale) {
  return std::max<std::size_t>(1, static_cast<std::size_t>(std::llround(static_cast<double>(count) * scale)));
}

/// Resamples the recorded maps at even intervals, repeating or skipping some, and resizes them to compensate
/// for the rounding of their count.
void scale_maps(JobSpec& job, double scale) {
  const std::vector<JobProfile::Block>& blocks = job.recorded_profile->blocks;
  auto profile = std::make_shared<JobProfile>(JobProfile{{}, job.recorded_profile->reducers});
  const std::size_t block_count = scale_count(blocks.size(), scale);
  const double size_factor = scale * static_cast<double>(blocks.size()) / static_cast<double>(block_count);
  job.input_bytes = {};
  for (std::size_t index = 0; index < block_count; ++index) {
    JobProfile::Block& block = profile->blocks.emplace_back(blocks[index * blocks.size() / block_count]);
    job.input_bytes += block.bytes = std::max(Bytes{1}, scale_bytes(block.bytes, size_factor));
    block.cpu_time = block.cpu_time * size_factor;
  }
  job.recorded_profile = std::move(profile);
}

void scale_job(JobSpec& job, double scale, Trace::Format format) {
  job.input_bytes = scale_bytes(job.input_bytes, scale);
  job.shuffle_bytes = scale_bytes(job.shuffle_bytes, scale);
  job.output_bytes = scale_bytes(job.output_bytes, scale);
  if (format == Trace::Format::swim) {
    job.reducer_count = get_default_reducer_count(job.shuffle_bytes);
  } else if (job.reducer_count > 0) {
    job.reducer_count = static_cast<int>(
        std::min<std::size_t>(scale_count(static_cast<std::size_t>(job.reducer_count), scale), 100'000));
  }
  if (job.recorded_profile) scale_maps(job, scale);
}

}  // namespace

const Parameters& get_job_selection_parameters() {
  static const Parameters parameters = [] {
    Parameters result = job_selection_table.get_parameters();
    result.append_range(get_recorded_cluster_parameters());
    return result;
  }();
  return parameters;
}

JobSelection read_job_selection(const Settings& settings) {
  JobSelection selection = job_selection_table.read(settings);
  selection.recorded_cluster = read_recorded_cluster(settings);
  return selection;
}

Workload select_jobs(const Trace& trace, const JobSelection& selection) {
  if (trace.format == Trace::Format::topology)
    throw InputError("is a topology, which belongs in cluster.topology");
  if (!trace.truncation_errors.empty()) throw InputError(trace.truncation_errors.front());
  const std::vector<JobSpec> profiled_jobs = profile_jobs(trace, selection.recorded_cluster);
  std::vector<JobSpec> jobs;
  double block_count = 0;
  Seconds last_submit;
  for (const JobSpec& job : trace.recorded_jobs.empty() ? trace.job_specs : profiled_jobs) {
    last_submit = std::max(last_submit, job.submit_time);
    if (job.submit_time < selection.from || job.submit_time >= selection.until) continue;
    jobs.push_back(job);
    jobs.back().submit_time = (job.submit_time - selection.from) * (1 / selection.rate_scale);
    if (selection.size_scale == 1) continue;
    if (job.recorded_profile)
      block_count += static_cast<double>(job.recorded_profile->blocks.size()) * selection.size_scale;
    if (block_count > max_scaled_blocks)
      throw InputError(
          fmt::format("with trace.scale there are more than the limit of {:.0f} maps", max_scaled_blocks));
    scale_job(jobs.back(), selection.size_scale, trace.format);
  }
  if (jobs.empty())
    throw InputError(fmt::format(
        "no job is submitted between trace.from and trace.until; the last is at {} s", last_submit.value));
  if (trace.recorded_jobs.empty()) return Workload(std::move(jobs));
  auto nodes = std::make_shared<Workload::RecordedNodes>();
  for (const Node& node : trace.nodes) nodes->names.push_back(node.name);
  nodes->count =
      selection.recorded_cluster.node_count > 0 ? selection.recorded_cluster.node_count : trace.nodes.size();
  return Workload(std::move(jobs), std::move(nodes));
}

}  // namespace pherosweep
