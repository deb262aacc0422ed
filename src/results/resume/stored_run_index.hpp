#pragma once

#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "results/journal/journal.hpp"
#include "results/resume/orphaned_runs.hpp"

namespace pherosweep {

/// Matches the runs stored in an output and its journal against a sweep, and finds the orphaned runs. It
/// modifies neither file.
class StoredRunIndex {
 public:
  explicit StoredRunIndex(const RunIndex& runs) : runs_(runs) {}

  /// Must be called for each record of the journal, in order. Returns the record's run if the sweep has it
  /// and the record improves its status (from pending, or from failed to ok).
  std::optional<std::size_t> add_journal_record(const RunRecord& record);
  /// Must be called after the last add_journal_record(). Throws InputError if `output` is not a results file,
  /// or if it is damaged and the journal has no record to rebuild it from.
  void read_output(const std::filesystem::path& output);

  /// Returns a description of the damage if the output must be rebuilt from the journal, or an empty string.
  const std::string& get_output_damage() const { return output_damage_; }
  /// Returns the reader of the output, or nothing if the output is absent, empty or damaged.
  const std::optional<ResultsReader>& get_file() const { return file_; }
  const OrphanedRuns& get_orphaned_runs() const { return orphaned_runs_; }
  /// Returns pending, ok or failed.
  RunStatus get_status(std::size_t run) const {
    return statuses_.empty() ? RunStatus::pending : statuses_[run];
  }
  /// Returns the runs whose status in the output is ok or failed.
  const std::vector<std::uint32_t>& get_finished_runs() const { return finished_runs_; }
  /// Returns the rows of the output whose records the journal lacks, in ascending order.
  const std::vector<std::uint32_t>& get_rows_to_import() const { return rows_to_import_; }

  std::optional<std::size_t> find_run(SimulationId simulation);

 private:
  void open_output(const std::filesystem::path& output);
  bool update_status(std::size_t run, RunStatus status);

  const RunIndex& runs_;
  /// Sorted; built by the first find_run().
  std::vector<std::pair<SimulationId, std::uint32_t>> runs_by_simulation_;
  std::vector<RunStatus> statuses_;
  /// The successful simulations in the journal that are not in the sweep.
  std::vector<SimulationId> unmatched_simulations_;
  std::optional<ResultsReader> file_;
  std::vector<std::uint32_t> finished_runs_;
  std::vector<std::uint32_t> rows_to_import_;
  OrphanedRuns orphaned_runs_;
  bool has_journal_records_ = false;
  std::string output_damage_;
};

/// Returns the number of runs in `output` if it stores exactly this sweep, every required run is ok, and it
/// has no journal. Takes no lock, and is much faster than building a StoredRunIndex.
std::optional<std::size_t> count_runs_if_complete(const std::filesystem::path& output, const RunIndex& runs);

}  // namespace pherosweep
