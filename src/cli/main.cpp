#include <CLI/CLI.hpp>
#include <csignal>

#include "cli/commands.hpp"
#include "cli/messages.hpp"
#include "core/errors.hpp"
#include "scenario/provenance.hpp"

namespace pherosweep {

ExitStatus run_and_report_errors(const std::function<ExitStatus()>& command) {
  try {
    const ExitStatus status = command();
    flush_standard_output();
    return status;
  } catch (const std::exception& error) {
    print_error("pherosweep: {}\n", error.what());
    return dynamic_cast<const InputError*>(&error) == nullptr ? ExitStatus::failure : ExitStatus::bad_input;
  }
}

namespace {

void add_set_option(CLI::App& command, std::vector<std::string>& overrides, const std::string& help) {
  command.add_option("--set", overrides, help)->type_name("NAME=VALUE")->allow_extra_args(false);
}

const std::string set_option_help = "Fix a parameter, an axis of cases, the seed, repeats or a budget";

CLI::App& add_run_command(CLI::App& app, RunRequest& request) {
  CLI::App& command = *app.add_subcommand("run", "Run or resume a sweep: alone, under mpirun or under srun");
  command.add_option("sweep", request.sweep, "The sweep file (YAML)")->required();
  command.add_option("-o,--output", request.output, "The results file (HDF5); finished runs in it are kept")
      ->required();
  add_set_option(command, request.overrides, set_option_help);
  command.add_flag("--overwrite", request.overwrite, "Discard the existing contents of the output");
  command.add_flag("--rerun-stale", request.rerun_stale,
                   "Replace the runs whose code or input files have changed");
  command
      .add_option("--threads", request.thread_count, "Threads of each rank (default: its share of the cores)")
      ->check(CLI::Range(1, 4096));
  return command;
}

CLI::App& add_plan_command(CLI::App& app, PlanRequest& request) {
  CLI::App& command =
      *app.add_subcommand("plan", "Check and count a sweep's runs, and estimate their time and memory");
  command.add_option("sweep", request.sweep, "The sweep file (YAML)")->required();
  command.add_option("-o,--output", request.output,
                     "The results file, whose finished runs are excluded; it is not modified");
  add_set_option(command, request.overrides, set_option_help);
  command.add_option("--seconds", request.pilot_seconds, "Time limit for the pilot runs")
      ->capture_default_str()
      ->check(CLI::Range(0.01, 1e6));
  command
      .add_option("--cores", request.core_count,
                  "Cores for the sbatch line (default: enough for ten minutes)")
      ->check(CLI::Range(1, 1'000'000));
  return command;
}

CLI::App& add_export_command(CLI::App& app, ExportRequest& request) {
  CLI::App& command = *app.add_subcommand("export", "Write a table of the results as CSV");
  command.add_option("results", request.results, "A results file")->required();
  command.add_option("-o,--output", request.output, "The CSV file (default: standard output)");
  command.add_option("--table", request.table, "runs, per_job or per_round")->capture_default_str();
  command.add_flag("--with-journal", request.with_journal, "Include the runs that are only in the journal");
  return command;
}

CLI::App& add_replay_command(CLI::App& app, ReplayRequest& request) {
  CLI::App& command = *app.add_subcommand("replay", "Simulate one row again, and write all of its events");
  command.add_option("results", request.results, "A results file")->required();
  command.add_option("--run", request.row, "The row index")->required()->check(CLI::Range(0, INT_MAX));
  command
      .add_option("-o,--output", request.output_directory, "The directory for the CSV files and the timeline")
      ->required();
  add_set_option(command, request.overrides, "Change a parameter or a budget of the row");
  return command;
}

CLI::App& add_calibrate_command(CLI::App& app, CalibrateRequest& request) {
  CLI::App& command = *app.add_subcommand(
      "calibrate", "Fit a cluster's constants to its job histories, and test them on held-out jobs");
  command.add_option("sweep", request.sweep, "A sweep file whose base describes the cluster")->required();
  command.add_option("histories", request.histories, "Job histories, directories of them, or Rumen traces")
      ->required();
  command
      .add_option("-o,--output", request.output, "The file for the constants (YAML), for a sweep's include")
      ->required();
  add_set_option(command, request.overrides, "Change a parameter of the cluster");
  return command;
}

ExitStatus run_command_line(int argc, char** argv) {
  CLI::App app("Parameter sweeps of simulated Hadoop clusters, in parallel.", "pherosweep");
  app.set_version_flag("--version", fmt::format("pherosweep {} {}", get_version(), get_commit()));
  app.footer("Exit status: 0 done, 1 some runs failed, 2 bad input, 3 stopped early (run again to resume).");
  app.require_subcommand(0, 1);

  RunRequest run_request;
  const CLI::App& run_app = add_run_command(app, run_request);
  PlanRequest plan_request;
  const CLI::App& plan_app = add_plan_command(app, plan_request);
  std::filesystem::path results_path;
  bool as_json = false;
  CLI::App& status_app =
      *app.add_subcommand("status", "Count the rows that are done, failed and left, even during a sweep");
  status_app.add_option("results", results_path, "A results file")->required();
  status_app.add_flag("--json", as_json, "Print one JSON object");
  ExportRequest export_request;
  const CLI::App& export_app = add_export_command(app, export_request);
  ReplayRequest replay_request;
  const CLI::App& replay_app = add_replay_command(app, replay_request);
  std::filesystem::path trace_path;
  CLI::App& inspect_app =
      *app.add_subcommand("inspect", "Summarise a trace, a job history, a directory of them, or a topology");
  inspect_app.add_option("trace", trace_path, "The file or directory")->required();
  inspect_app.add_flag("--json", as_json, "Print one JSON object, with every job");
  CalibrateRequest calibrate_request;
  const CLI::App& calibrate_app = add_calibrate_command(app, calibrate_request);
  bool as_markdown = false;
  CLI::App& params_app = *app.add_subcommand("params", "List every parameter, policy and metric");
  params_app.add_flag("--markdown", as_markdown, "Print Markdown tables");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::success : ExitStatus::bad_input;
  }
  if (run_app.parsed()) return execute_run_command(run_request);
  if (plan_app.parsed()) return execute_plan_command(plan_request);
  if (status_app.parsed()) return execute_status_command(results_path, as_json);
  if (export_app.parsed()) return execute_export_command(export_request);
  if (replay_app.parsed()) return execute_replay_command(replay_request);
  if (inspect_app.parsed()) return execute_inspect_command(trace_path, as_json);
  if (calibrate_app.parsed()) return execute_calibrate_command(calibrate_request);
  if (params_app.parsed()) return execute_params_command(as_markdown);
  print_error("{}", app.help());
  return ExitStatus::bad_input;
}

}  // namespace
}  // namespace pherosweep

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // Exceeding the file size limit then fails the write, as a full disk does.
  return static_cast<int>(
      pherosweep::run_and_report_errors([&] { return pherosweep::run_command_line(argc, argv); }));
}
