#include <algorithm>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <numeric>

#include "cli/commands.hpp"
#include "cli/messages.hpp"
#include "core/string_utils.hpp"
#include "core/text_file.hpp"
#include "model/simulation/simulation.hpp"
#include "results/io/atomic_file.hpp"
#include "results/io/output_guard.hpp"
#include "results/io/path_utils.hpp"
#include "scenario/scenario_builder.hpp"
#include "sweep/parser/overrides.hpp"
#include "sweep/parser/sweep_file.hpp"
#include "sweep/planning/running_statistics.hpp"
#include "traces/profiling/calibration.hpp"
#include "traces/trace_reader.hpp"

namespace pherosweep {
namespace {

constexpr std::size_t holdout_stride = 3;
constexpr std::uint64_t prediction_repeat_count = 10;
constexpr std::string_view constants_file_header =
    "# Constants from pherosweep calibrate. A sweep file takes them with include.";

/// Returns the indices of the jobs of `trace` in submission order, which is their order in a Workload.
std::vector<std::size_t> sort_jobs_by_submit_time(const Trace& trace) {
  std::vector<std::size_t> jobs(trace.recorded_jobs.size());
  std::ranges::iota(jobs, 0);
  std::ranges::stable_sort(jobs, [&](std::size_t lhs, std::size_t rhs) {
    return trace.recorded_jobs[lhs].submit_time < trace.recorded_jobs[rhs].submit_time;
  });
  return jobs;
}

/// Returns the indices of every third successful job, in submission order.
std::vector<std::size_t> select_holdout_jobs(const Trace& trace) {
  std::vector<std::size_t> jobs = sort_jobs_by_submit_time(trace);
  std::erase_if(jobs,
                [&](std::size_t job) { return trace.recorded_jobs[job].status != JobStatus::succeeded; });
  if (jobs.size() < holdout_stride || trace.format == Trace::Format::sls)
    throw InputError(fmt::format(
        "calibrating needs the histories or Rumen traces of at least {} successful jobs", holdout_stride));
  std::vector<std::size_t> holdout_jobs;
  for (std::size_t index = holdout_stride - 1; index < jobs.size(); index += holdout_stride)
    holdout_jobs.push_back(jobs[index]);
  return holdout_jobs;
}

/// Returns the fitted constants as "name=value". A constant with too few samples is omitted, with a message,
/// so that it keeps the sweep's value.
std::vector<std::string> format_assignments(const Calibration& calibration) {
  std::vector<std::string> assignments;
  const auto add_assignments = [&](std::initializer_list<const char*> names, std::optional<double> value,
                                   Dimension dimension) {
    for (const char* name : names) {
      if (value)
        assignments.push_back(
            fmt::format("{}={}", name, format_quantity(round_to_significant_digits(*value, 3), dimension)));
      if (!value) fmt::print("{} is not calibrated: the traces have too few tasks to estimate it.\n", name);
    }
  };
  const auto to_number = [](const auto& quantity) {
    return quantity ? std::optional(quantity->value) : std::nullopt;
  };
  add_assignments({"yarn.launch_delay"}, to_number(calibration.launch_delay), Dimension::time);
  add_assignments({"recorded.task_overhead"}, to_number(calibration.task_overhead), Dimension::time);
  add_assignments({"recorded.overhead_cpu"}, to_number(calibration.overhead_cpu), Dimension::time);
  add_assignments({"recorded.startup_threads", "cluster.startup_threads"}, calibration.startup_threads,
                  Dimension::none);
  add_assignments({"recorded.disk", "cluster.disk"}, to_number(calibration.disk_bandwidth), Dimension::rate);
  return assignments;
}

void write_constants(const std::vector<std::string>& assignments, const std::filesystem::path& path) try {
  check_output_file_kind(path, "a file from calibrate",
                         [](std::string_view header) { return header == constants_file_header; });
  std::string text = "base:\n";
  for (std::string assignment : assignments)
    text += "  " + assignment.replace(assignment.find('='), 1, ": ") + "\n";
  AtomicFile atomic_file(resolve_path(path));
  atomic_file.get_file().write(fmt::format("{}\n{}", constants_file_header, text));
  atomic_file.commit();
  fmt::print("Wrote {}:\n{}", replace_control_characters(path.string()), text);
} catch (const std::system_error& error) {
  throw InputError(error.what());
}

/// Prints the measured and predicted latency of each of `holdout_jobs`. All jobs are simulated with their
/// recorded arrival times, which reproduces their contention for the cluster.
void print_predictions(const Trace& trace, const std::vector<std::size_t>& holdout_jobs,
                       const Settings& settings) {
  InputFileCache inputs;
  const Scenario scenario = build_scenario(
      settings, std::make_shared<Workload>(select_jobs(trace, read_job_selection(settings))), inputs);
  std::vector<RunningStatistics> latencies(trace.recorded_jobs.size());
  const std::vector<std::size_t> submission_order = sort_jobs_by_submit_time(trace);
  for (std::uint64_t repeat = 0; repeat < prediction_repeat_count; ++repeat) {
    const RunResult result = simulate(scenario, RandomKey(repeat));
    for (std::size_t index = 0; index < result.jobs.size(); ++index)
      latencies[submission_order[index]].add(result.jobs[index].latency);
  }
  fmt::print(
      "\nJobs held out, each predicted from its own profile and these constants:\n"
      "  {:<28} {:>11} {:>11} {:>8}\n",
      "job", "measured/s", "predicted/s", "error/%");
  std::vector<double> errors;
  for (const std::size_t index : holdout_jobs) {
    const RecordedJob& job = trace.recorded_jobs[index];
    const double measured_latency = (job.finish_time - job.submit_time).value;
    const double error = measured_latency > 0 ? 100 * (latencies[index].mean / measured_latency - 1) : 0;
    fmt::print("  {:<28} {:>11.1f} {:>11.1f} {:>+8.1f}\n", replace_control_characters(job.id),
               measured_latency, latencies[index].mean, error);
    errors.push_back(std::abs(error));
  }
  const double max_error = *std::ranges::max_element(errors);
  fmt::print("The median error is {:.1f}%, and the worst {:.1f}%.\n", boost::math::statistics::median(errors),
             max_error);
}

}  // namespace

ExitStatus execute_calibrate_command(const CalibrateRequest& request) {
  const Sweep sweep = read_sweep(load_sweep_source(request.sweep, request.overrides));
  const Trace trace = read_traces(request.histories);
  if (!trace.truncation_errors.empty()) throw InputError(trace.truncation_errors.front());
  Paths input_paths = list_input_paths(sweep, InputFileCache());
  input_paths.append_range(request.histories);
  check_output_is_not_input(request.output, input_paths);
  const std::vector<std::size_t> holdout_jobs = select_holdout_jobs(trace);
  std::vector<bool> is_used(trace.recorded_jobs.size(), true);
  for (const std::size_t job : holdout_jobs) is_used[job] = false;

  Settings settings = sweep.get_fixed_settings();
  const std::vector<std::string> constants =
      format_assignments(calibrate(trace, is_used, read_recorded_cluster(settings),
                                   read_simulation_config(settings, Workload({})).heartbeat_interval));
  settings.apply(Overrides(constants, ".").parameters);
  settings.apply(Overrides({"trace.from=0", "trace.until=end", "trace.scale=1", "trace.rate=1",
                            "workload.arrivals=fixed", "workload.reducers=own"},
                           ".")
                     .parameters);
  write_constants(constants, request.output);
  print_predictions(trace, holdout_jobs, settings);
  return ExitStatus::success;
}

}  // namespace pherosweep
