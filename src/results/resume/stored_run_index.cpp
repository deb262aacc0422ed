#include "results/resume/stored_run_index.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/io/output_guard.hpp"
#include "results/io/path_utils.hpp"

namespace pherosweep {
namespace {

/// Returns the first of `rows` for each simulation, in ascending order.
std::vector<std::uint32_t> deduplicate_rows(std::vector<std::uint32_t> rows,
                                            const std::vector<SimulationId>& simulations) {
  const auto get_simulation = [&](auto row) { return simulations[row]; };
  std::ranges::stable_sort(rows, {}, get_simulation);
  rows.erase(std::ranges::unique(rows, {}, get_simulation).begin(), rows.end());
  std::ranges::sort(rows);
  return rows;
}

}  // namespace

std::optional<std::size_t> StoredRunIndex::find_run(SimulationId simulation) {
  if (runs_by_simulation_.empty()) {
    const std::size_t repeat_count = runs_.get_sweep().repeat_count;
    runs_by_simulation_.reserve(runs_.get_distinct_combinations().size() * repeat_count);
    for (const std::size_t combination : runs_.get_distinct_combinations()) {
      for (std::size_t run = combination * repeat_count; run < (combination + 1) * repeat_count; ++run)
        runs_by_simulation_.emplace_back(runs_.get_simulation_id(run), run);
    }
    std::ranges::sort(runs_by_simulation_);
  }
  const auto it = std::ranges::lower_bound(runs_by_simulation_, std::pair(simulation, std::uint32_t{0}));
  return it != runs_by_simulation_.end() && it->first == simulation ? std::optional(it->second)
                                                                    : std::nullopt;
}

bool StoredRunIndex::update_status(std::size_t run, RunStatus status) {
  statuses_.resize(runs_.get_sweep().get_row_count());
  if (statuses_[run] == RunStatus::ok || statuses_[run] == status) return false;
  statuses_[run] = status;
  return true;
}

std::optional<std::size_t> StoredRunIndex::add_journal_record(const RunRecord& record) {
  has_journal_records_ = true;
  const std::optional<std::size_t> run = find_run(record.simulation);
  if (!run && record.is_ok()) unmatched_simulations_.push_back(record.simulation);
  return run && update_status(*run, record.is_ok() ? RunStatus::ok : RunStatus::failed) ? run : std::nullopt;
}

void StoredRunIndex::open_output(const std::filesystem::path& output) try {
  if (std::filesystem::exists(output) && !std::filesystem::is_empty(output)) file_.emplace(output);
} catch (const DamagedFileError& error) {
  if (!has_journal_records_) {
    throw InputError(
        fmt::format("{}, and it has no journal to rebuild it from; restore a copy, choose another output, or "
                    "give --overwrite to replace it",
                    error.what()));
  }
  output_damage_ = error.what();
} catch (const ForeignFileError& error) {
  if (!has_journal_records_) throw make_foreign_output_error(error);
  throw InputError(fmt::format("{}; rename it, and the output is rebuilt from its journal", error.what()));
}

void StoredRunIndex::read_output(const std::filesystem::path& output) {
  std::ranges::sort(unmatched_simulations_);
  open_output(output);
  if (!file_) {
    orphaned_runs_ = {0, "", unmatched_simulations_.size(),
                      "they are in its journal, from another sweep or another build"};
    return;
  }
  // A sweep writes its output before its first run. So an unmatched journal record that the output does not
  // list was discarded by an earlier command, at the user's request.
  const ResultsReader& file = *file_;
  const std::vector<RunStatus> statuses = file.read_statuses();
  const std::vector<SimulationId> simulations = file.read_simulation_ids();
  std::vector<std::uint32_t> orphaned_rows;
  for (std::uint32_t row = 0; row < file.get_row_count(); ++row) {
    const RunStatus status = statuses[row];
    const bool is_same_row =
        row < runs_.get_sweep().get_row_count() && runs_.get_simulation_id(row) == simulations[row];
    const std::optional<std::size_t> run = is_same_row ? runs_.get_run(row) : find_run(simulations[row]);
    if (run && is_finished(status)) {
      finished_runs_.push_back(static_cast<std::uint32_t>(*run));
      if (update_status(*run, status)) rows_to_import_.push_back(row);
    } else if (!run && status != RunStatus::dropped &&
               (status == RunStatus::ok ||
                std::ranges::binary_search(unmatched_simulations_, simulations[row]))) {
      orphaned_rows.push_back(row);
    }
  }
  orphaned_runs_ = classify_orphaned_runs(file, deduplicate_rows(std::move(orphaned_rows), simulations),
                                          runs_.get_sweep());
}

std::optional<std::size_t> count_runs_if_complete(const std::filesystem::path& output,
                                                  const RunIndex& runs) try {
  if (std::filesystem::exists(get_journal_path(resolve_path(output))) || !Hdf5Object::is_hdf5(output))
    return std::nullopt;
  const ResultsReader file(output);
  if (file.get_source() != runs.get_sweep().source ||
      file.get_row_count() != runs.get_sweep().get_row_count())
    return std::nullopt;
  const std::vector<RunStatus> statuses = file.read_statuses();
  const auto is_incomplete = [](RunStatus status) {
    return status == RunStatus::pending || status == RunStatus::failed;
  };
  if (std::ranges::any_of(statuses, is_incomplete)) return std::nullopt;
  const std::vector<SimulationId> simulations = file.read_simulation_ids();
  std::size_t run_count = 0;
  for (std::size_t row = 0; row < file.get_row_count(); ++row) {
    if (simulations[row] != runs.get_simulation_id(row)) return std::nullopt;
    if (statuses[row] == RunStatus::ok && runs.get_run(row) == row) ++run_count;
  }
  return run_count;
} catch (const std::runtime_error&) {
  return std::nullopt;  // ResultStore reports the error when it opens the output.
}

}  // namespace pherosweep
