#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/messages.hpp"
#include "cli/progress_display.hpp"
#include "cli/sweep_summary.hpp"
#include "core/string_utils.hpp"
#include "dispatch/master.hpp"
#include "dispatch/signals.hpp"
#include "dispatch/worker.hpp"
#include "results/io/output_guard.hpp"
#include "results/io/path_utils.hpp"
#include "results/result_store.hpp"
#include "sweep/parser/sweep_file.hpp"
#include "sweep/planning/ineffective_axes.hpp"

namespace pherosweep {
namespace {

Sweep load_sweep(const RunRequest& request) {
  return read_sweep(load_sweep_source(request.sweep, request.overrides));
}

void print_start_message(const ValidatedSweep& runs, const ResultStore& store, const RunQueue& run_queue,
                         const Communicator& communicator, std::size_t thread_count) {
  std::vector<std::string> notes;
  const auto add_note = [&](std::size_t count, const char* label) {
    if (count > 0) notes.push_back(fmt::format("{} {}", count, label));
  };
  add_note(store.get_tracker().count_runs(RunStatus::ok), "already done");
  add_note(store.get_stale_count(), "stale");
  add_note(store.get_tracker().count_runs(RunStatus::failed), "failed before");
  print_error("{}: {}{} to simulate{} on {}, {}\n", format_count(runs.get_sweep().get_row_count(), "row"),
              runs.get_sweep().is_adaptive() && !run_queue.is_complete() ? "at least " : "",
              format_count(run_queue.get_remaining_count(), "run"),
              notes.empty() ? "" : fmt::format(" ({})", fmt::join(notes, ", ")),
              format_count(static_cast<std::size_t>(communicator.size()), "rank"),
              format_count(thread_count, "thread"));
}

/// Prints the errors of the first few failed runs, and returns `failure` if any run failed.
ExitStatus report_failures(const ValidatedSweep& runs, const RunTracker& tracker,
                           const ResultsReader& results) {
  constexpr std::size_t max_printed_failures = 5;
  const std::size_t failed_count = tracker.count_runs(RunStatus::failed);
  if (failed_count == 0) return ExitStatus::success;
  for (std::size_t row = 0, printed_count = 0; printed_count < std::min(failed_count, max_printed_failures);
       ++row) {
    if (runs.get_run(row) != row || tracker.get_row_status(row) != RunStatus::failed) continue;
    print_error("Run {} failed: {}\n", row, replace_control_characters(results.read_record(row).error));
    ++printed_count;
  }
  print_error("{} failed; see the column 'error'. Running again retries them.\n",
              format_count(failed_count, "run"));
  return ExitStatus::failure;
}

DiscardPolicy get_discard_policy(const RunRequest& request) {
  if (request.overwrite) return DiscardPolicy::all;
  return request.rerun_stale ? DiscardPolicy::stale : DiscardPolicy::none;
}

ExitStatus run_master(const RunRequest& request, Communicator& communicator, ThreadConfig thread_config) {
  Master master(communicator, thread_config);
  const Sweep sweep = load_sweep(request);
  print_warnings(sweep.warnings);
  InputFileCache inputs;
  const ScanOptions scan_options{thread_config.count, throw_if_stop_requested};
  RunIndex unvalidated_runs(sweep, inputs, scan_options);
  const Paths input_paths = list_input_paths(sweep, inputs);
  check_output_is_not_input(request.output, input_paths);
  if (request.output.has_filename())
    check_output_is_not_input(get_journal_path(resolve_path(request.output)), input_paths);
  print_warnings(find_unread_axes(unvalidated_runs));
  if (const auto finished_count =
          request.overwrite ? std::nullopt : count_runs_if_complete(request.output, unvalidated_runs)) {
    print_error("{}: 0 runs to simulate ({} already done)\n", format_count(sweep.get_row_count(), "row"),
                *finished_count);
    print_summary(unvalidated_runs, ResultsReader(request.output));
    fmt::print("{} is complete\n", request.output.string());
    return ExitStatus::success;
  }
  const ValidatedSweep runs(std::move(unvalidated_runs), scan_options);
  const std::size_t total_thread_count = master.wait_for_workers();
  ResultStore store(request.output, runs, get_discard_policy(request), throw_if_stop_requested,
                    print_warning);

  RunQueue run_queue(runs, store.get_tracker());
  print_start_message(runs, store, run_queue, communicator, total_thread_count);
  if (thread_config.prefers_colony_parallelism && thread_config.count > 1) {
    print_error(
        "With OMP_NUM_THREADS set, runs with ant colonies execute one at a time; "
        "unset it for a faster sweep.\n");
  }
  ProgressDisplay progress(run_queue);
  const auto has_reached_max_failures = [&] {
    return sweep.max_failures && progress.get_failure_count() >= *sweep.max_failures;
  };
  master.run(runs, run_queue,
             [&](std::span<const std::size_t> finished_runs, std::span<const RunRecord> records) {
               store.add_records(finished_runs, records);
               progress.update(records);
               return !has_reached_max_failures();
             });
  progress.finish(total_thread_count);
  store.finish();
  if (!run_queue.is_complete() && has_reached_max_failures()) {
    report_failures(runs, store.get_tracker(), ResultsReader(request.output));
    print_error(
        "Stopped with {} left, since {} failed and max_failures is {}. The finished runs are saved in {}.\n",
        format_count(run_queue.get_remaining_count(), "run"), progress.get_failure_count(),
        sweep.max_failures.value_or(0), request.output.string());
    return ExitStatus::failure;
  }
  if (!run_queue.is_complete()) {
    print_error("Stopped with {} left and {} saved in {}. Run the same command{} to resume.\n",
                format_count(run_queue.get_remaining_count(), "run"),
                store.get_tracker().count_runs(RunStatus::ok), request.output.string(),
                request.overwrite ? " without --overwrite" : "");
    return ExitStatus::stopped;
  }
  const ResultsReader results(request.output);
  print_summary(runs, results);
  fmt::print("Wrote {} to {}\n", format_count(sweep.get_row_count(), "row"), request.output.string());
  return report_failures(runs, store.get_tracker(), results);
}

ExitStatus run_master_until_stopped(const RunRequest& request, Communicator& communicator,
                                    ThreadConfig thread_config) try {
  return run_master(request, communicator, thread_config);
} catch (const StopRequested&) {
  print_error("Stopped before the first run.\n");
  return ExitStatus::stopped;
} catch (const std::system_error& error) {
  print_error("\npherosweep: {}. The runs saved so far are kept; run again{} to resume.\n", error.what(),
              request.overwrite ? " without --overwrite" : "");
  return ExitStatus::stopped;
}

}  // namespace

ExitStatus execute_run_command(const RunRequest& request) {
  install_stop_signal_handlers();
  Communicator communicator;
  const ThreadConfig thread_config = choose_thread_config(communicator, request.thread_count);
  if (communicator.get_rank() != 0) {
    run_worker(communicator, thread_config, [&] { return load_sweep(request); });
    return ExitStatus::success;
  }
  // Errors are printed before MPI_Finalize, after which the launcher may discard output.
  return run_and_report_errors(
      [&] { return run_master_until_stopped(request, communicator, thread_config); });
}

}  // namespace pherosweep
