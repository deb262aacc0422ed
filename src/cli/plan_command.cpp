#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/messages.hpp"
#include "cli/sbatch_line.hpp"
#include "core/string_utils.hpp"
#include "dispatch/pilot.hpp"
#include "results/journal/record_codec.hpp"
#include "results/resume/stored_run_index.hpp"
#include "sweep/parser/sweep_file.hpp"
#include "sweep/planning/ineffective_axes.hpp"

namespace pherosweep {
namespace {

// Measurements from docs/benchmarks.md, rounded up.
constexpr Seconds dispatch_time_per_run{1e-5};
constexpr Bytes mpi_memory = mebibyte * 30;
constexpr Bytes master_memory = mebibyte * 50;
constexpr double master_bytes_per_row = 80;
constexpr double master_bytes_per_combination = 80;
constexpr double text_bytes_per_row = 110;
constexpr double compression_ratio = 0.25;

/// The unfinished runs of a sweep. With a stopping rule or a race, the actual work is between `min_work` and
/// `max_work`.
struct RemainingWork {
  struct Estimate {
    std::size_t run_count = 0;
    Seconds estimated_cost;
    Seconds estimate_cpu_time(const PilotEstimate& pilot) const {
      return estimated_cost * pilot.time_scale + dispatch_time_per_run * static_cast<double>(run_count);
    }
  };
  Estimate min_work;
  Estimate max_work;
  std::size_t finished_count = 0;
  std::vector<std::uint32_t> remaining_repeats;  ///< the maximum for each combination
};

RemainingWork compute_remaining_work(const ValidatedSweep& runs, const StoredRunIndex& stored_runs,
                                     bool is_complete) {
  const Sweep& sweep = runs.get_sweep();
  RemainingWork work;
  work.remaining_repeats.resize(sweep.get_combination_count());
  for (const std::size_t combination : runs.get_distinct_combinations()) {
    const auto add_run = [&](RemainingWork::Estimate& estimate) {
      ++estimate.run_count;
      estimate.estimated_cost += runs.get_estimated_cpu_time(combination);
    };
    for (std::size_t repeat = 0; repeat < sweep.repeat_count; ++repeat) {
      if (stored_runs.get_status(combination * sweep.repeat_count + repeat) == RunStatus::ok) {
        ++work.finished_count;
      } else if (!is_complete) {
        ++work.remaining_repeats[combination];
        add_run(work.max_work);
        if (repeat < sweep.get_min_repeats()) add_run(work.min_work);
      }
    }
  }
  return work;
}

std::string format_range(const std::string& min_text, const std::string& max_text) {
  return min_text == max_text ? max_text : fmt::format("{} to {}", min_text, max_text);
}

/// Formats `number` without an exponent, with at least two significant digits.
std::string format_approximate(double number) {
  return fmt::format("{:.{}f}", number,
                     number > 0 ? std::max(0, 1 - static_cast<int>(std::floor(std::log10(number)))) : 0);
}

std::string format_megabytes(double bytes) {
  return fmt::format("{:.0f} MB", std::ceil(bytes / 1e6));
}

void print_counts(const ValidatedSweep& runs, const RemainingWork& work, const OrphanedRuns& orphaned_runs) {
  const Sweep& sweep = runs.get_sweep();
  const std::size_t duplicate_count = sweep.get_combination_count() - runs.get_distinct_combinations().size();
  fmt::print("Rows:        {} ({} x {}{})\n", sweep.get_row_count(),
             format_count(sweep.get_combination_count(), "combination"), sweep.is_adaptive() ? "up to " : "",
             format_count(sweep.repeat_count, "repeat"));
  fmt::print("Runs:        {} to simulate",
             format_range(std::to_string(work.min_work.run_count), std::to_string(work.max_work.run_count)));
  if (work.finished_count > 0) fmt::print("; {} already done", work.finished_count);
  if (duplicate_count > 0)
    fmt::print("; {} share the simulation of another",
               format_count(duplicate_count * sweep.repeat_count, "row"));
  fmt::print("\n");
  if (orphaned_runs.stale_count > 0)
    fmt::print("Stale:       {}, since {}\n", format_count(orphaned_runs.stale_count, "stored run"),
               orphaned_runs.stale_reason);
  if (orphaned_runs.dropped_count > 0) {
    fmt::print("Refused:     this sweep would drop {}: {}\n",
               format_count(orphaned_runs.dropped_count, "stored run"), orphaned_runs.drop_reason);
  }
}

/// Prints the estimates of time, memory and disk space, and returns the memory of rank 0 in bytes.
double print_estimates(const Sweep& sweep, const RemainingWork& work, const PilotEstimate& pilot) {
  const char* bound_prefix = pilot.is_lower_bound ? "at least " : "";
  if (pilot.is_lower_bound) {
    fmt::print("Timed:       the largest run had not ended after {} s; increase --seconds\n",
               format_approximate(pilot.max_run_time.value));
  } else {
    fmt::print("Timed:       {} on this machine, the longest {} s\n", format_count(pilot.timed_count, "run"),
               format_approximate(pilot.max_run_time.value));
  }
  if (pilot.failed_count > 0)
    fmt::print("Failed:      {} of the timed runs; first error: {}\n", pilot.failed_count,
               replace_control_characters(pilot.first_failure));
  const auto format_hours = [&](const RemainingWork::Estimate& estimate) {
    return format_approximate(estimate.estimate_cpu_time(pilot).value / 3600);
  };
  fmt::print("CPU time:    {}{} core-hours ({})", bound_prefix,
             format_range(format_hours(work.min_work), format_hours(work.max_work)),
             format_range(format_duration(work.min_work.estimate_cpu_time(pilot)),
                          format_duration(work.max_work.estimate_cpu_time(pilot))));
  if (pilot.time_scale_error > 0)
    fmt::print(", standard error {:.0f}%", std::ceil(100 * pilot.time_scale_error / pilot.time_scale));

  const auto row_count = static_cast<double>(sweep.get_row_count());
  const double rank_bytes = (pilot.peak_memory + mpi_memory).to_double();
  const double master_bytes =
      rank_bytes + master_memory.to_double() + row_count * master_bytes_per_row +
      static_cast<double>(sweep.get_combination_count()) * master_bytes_per_combination;
  fmt::print("\nMemory:      {}{} per rank, {} more for each further thread; {} on rank 0\n", bound_prefix,
             format_megabytes(rank_bytes),
             format_megabytes(std::max(pilot.peak_memory - pilot.baseline_memory, mebibyte).to_double()),
             format_megabytes(master_bytes));
  const double metric_bytes =
      std::max(pilot.rounds_per_run, 1.0) * sizeof(Metrics) + pilot.jobs_per_run * sizeof(JobMetrics);
  const double file_bytes = row_count * (text_bytes_per_row + metric_bytes * compression_ratio);
  fmt::print("Disk:        about {} for the results, and {} while the sweep runs\n",
             format_megabytes(file_bytes),
             format_megabytes(2 * file_bytes + row_count * (record_header_size + metric_bytes)));
  return master_bytes;
}

}  // namespace

ExitStatus execute_plan_command(const PlanRequest& request) {
  const Sweep sweep = read_sweep(load_sweep_source(request.sweep, request.overrides));
  print_warnings(sweep.warnings);
  InputFileCache inputs;
  const ValidatedSweep runs{RunIndex(sweep, inputs)};
  print_warnings(find_unread_axes(runs));
  StoredRunIndex stored_runs(runs);
  if (!request.output.empty()) {
    const JournalScan scan =
        read_journal(request.output, [&](const RunRecord& record, RecordLocation /*location*/) {
          stored_runs.add_journal_record(record);
        });
    print_warnings(scan.describe_damage(request.output));
    stored_runs.read_output(request.output);
    if (!stored_runs.get_output_damage().empty())
      print_warning(stored_runs.get_output_damage() + "; running the sweep rebuilds it from its journal");
  }
  const RemainingWork work = compute_remaining_work(
      runs, stored_runs, sweep.is_adaptive() && count_runs_if_complete(request.output, runs));
  print_counts(runs, work, stored_runs.get_orphaned_runs());
  if (stored_runs.get_orphaned_runs().dropped_count > 0) return ExitStatus::bad_input;
  if (work.max_work.run_count == 0) return ExitStatus::success;
  std::fflush(stdout);
  const PilotEstimate pilot = run_pilot(runs, work.remaining_repeats, {request.pilot_seconds});
  const double master_bytes = print_estimates(sweep, work, pilot);
  const JobRequirements requirements{.run_count = work.max_work.run_count,
                                     .cpu_time = work.max_work.estimate_cpu_time(pilot),
                                     .max_run_time = pilot.max_run_time,
                                     .is_lower_bound = pilot.is_lower_bound,
                                     .memory_bytes = master_bytes,
                                     .has_stale_runs = stored_runs.get_orphaned_runs().stale_count > 0};
  fmt::print("\n{}\n", format_sbatch_line(request, requirements));
  return ExitStatus::success;
}

}  // namespace pherosweep
