#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "cli/commands.hpp"
#include "cli/messages.hpp"
#include "results/format/replay_writer.hpp"
#include "results/format/results_reader.hpp"
#include "sweep/parser/overrides.hpp"
#include "sweep/parser/sweep_file.hpp"

namespace pherosweep {
namespace {

/// Prints each metric whose stored and replayed values differ bitwise, and returns whether all are identical.
bool compare_metrics(const ResultsReader& file, const Metrics& stored_metrics,
                     const Metrics& replayed_metrics) {
  bool is_identical = true;
  for (const auto& column : get_metric_columns()) {
    if (column.is_timing || !file.has_metric(column.name) ||
        std::bit_cast<std::uint64_t>(stored_metrics.*column.member) ==
            std::bit_cast<std::uint64_t>(replayed_metrics.*column.member)) {
      continue;
    }
    fmt::print("  {}: stored {}, now {}\n", column.name, stored_metrics.*column.member,
               replayed_metrics.*column.member);
    is_identical = false;
  }
  return is_identical;
}

ExitStatus compare_with_stored_run(const ResultsReader& file, const RunRecord& replayed_record,
                                   const ReplayRequest& request) {
  const RunRecord stored_record = file.read_record(request.row);
  if (!stored_record.is_ok() || std::isnan(stored_record.result.metrics.jobs)) {
    fmt::print("The file has no metrics of this run to compare with.\n");
  } else if (compare_metrics(file, stored_record.result.metrics, replayed_record.result.metrics)) {
    fmt::print("The replay reproduced the stored metrics exactly.\n");
  } else if (request.overrides.empty()) {
    fmt::print("The replay did not reproduce the stored metrics{}.\n",
               replayed_record.simulation == stored_record.simulation
                   ? ""
                   : ": the simulator or an input file has changed since the sweep ran");
    return ExitStatus::failure;
  }
  return ExitStatus::success;
}

}  // namespace

ExitStatus execute_replay_command(const ReplayRequest& request) {
  const ResultsReader file(request.results);
  Sweep sweep = read_sweep(file.get_source());
  if (request.row >= sweep.get_row_count()) {
    throw InputError(fmt::format("--run: {} is not a row of {}; allowed: 0 to {}", request.row,
                                 quote(request.results.string()), sweep.get_row_count() - 1));
  }
  const Overrides overrides(request.overrides, std::filesystem::current_path());
  for (const SharedSetting& control : overrides.sweep_options) {
    if (!control->parameter->name.starts_with("budget.")) {
      throw InputError(
          fmt::format("--set: {} applies to a whole sweep, not to one row; allowed: a parameter or a budget",
                      control->parameter->name));
    }
    sweep.option_settings.apply(control);
  }
  sweep.budget = read_sweep_options(sweep.option_settings).budget;
  Settings settings = sweep.get_settings(request.row / sweep.repeat_count);
  settings.apply(overrides.parameters);
  InputFileCache inputs;
  const PreparedScenario prepared = prepare_scenario(settings, inputs);

  std::error_code error;
  std::filesystem::create_directories(request.output_directory, error);
  if (error) {
    throw InputError(fmt::format("cannot create the directory {}: {}",
                                 quote(request.output_directory.string()), error.message()));
  }
  Paths input_paths = list_input_paths(file);
  input_paths.append_range(list_input_paths(sweep, inputs));
  ReplayWriter writer(request.output_directory, input_paths);
  const RunRecord replayed_record = execute_run(prepared, sweep, request.row, {.observer = &writer});
  writer.finish();
  fmt::print("Wrote run {} to {}\n", request.row, request.output_directory.string());
  if (replayed_record.is_ok()) return compare_with_stored_run(file, replayed_record, request);
  print_error("The run failed: {}\n", replayed_record.error);
  return ExitStatus::failure;
}

}  // namespace pherosweep
