#include "results/resume/status_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "core/string_utils.hpp"
#include "results/format/results_reader.hpp"
#include "results/journal/journal.hpp"

namespace pherosweep {
namespace {

ResultsReader open_results(const std::filesystem::path& output, const JournalScan& journal_scan) try {
  return ResultsReader(output);
} catch (const DamagedFileError& error) {
  if (journal_scan.record_count == 0) throw;
  throw DamagedFileError(
      fmt::format("{}. Its journal has {}; run the sweep again, without --overwrite, to rebuild it",
                  error.what(), format_count(journal_scan.record_count, "record")));
}

}  // namespace

StatusSummary read_status_summary(const std::filesystem::path& output) {
  constexpr std::size_t max_listed_failures = 5;
  std::vector<SimulationId> succeeded_simulations;
  std::unordered_map<SimulationId, std::string> errors_by_simulation;
  StatusSummary summary;
  // Read the journal first: it is removed only after the output contains all of its records.
  const JournalScan journal_scan =
      read_journal(output, [&](const RunRecord& record, RecordLocation /*location*/) {
        if (record.is_ok()) return succeeded_simulations.push_back(record.simulation);
        errors_by_simulation[record.simulation] = record.error;
      });
  summary.is_running = journal_scan.is_being_written;
  summary.warnings = journal_scan.describe_damage(output);
  if (summary.is_running && !std::filesystem::exists(output)) return summary;
  std::ranges::sort(succeeded_simulations);

  const ResultsReader file = open_results(output, journal_scan);
  const std::vector<RunStatus> statuses = file.read_statuses();
  const std::vector<SimulationId> simulations = succeeded_simulations.empty() && errors_by_simulation.empty()
                                                    ? std::vector<SimulationId>(file.get_row_count())
                                                    : file.read_simulation_ids();
  summary.row_count = file.get_row_count();
  summary.is_adaptive =
      !file.read_attribute("repeats.max").empty() || !file.read_attribute("race.metric").empty();
  for (std::size_t row = 0; row < file.get_row_count(); ++row) {
    RunStatus status = statuses[row];
    const auto error_it = errors_by_simulation.find(simulations[row]);
    if (status == RunStatus::pending && error_it != errors_by_simulation.end()) status = RunStatus::failed;
    if (status != RunStatus::dropped && std::ranges::binary_search(succeeded_simulations, simulations[row]))
      status = RunStatus::ok;
    ++summary.counts_by_status[static_cast<std::size_t>(status)];
    if (status != statuses[row]) ++summary.journal_only_count;
    if (status == RunStatus::failed && summary.first_failures.size() < max_listed_failures) {
      summary.first_failures.push_back(
          {row, error_it == errors_by_simulation.end() ? file.read_record(row).error : error_it->second});
    }
  }
  return summary;
}

}  // namespace pherosweep
