#include "results/result_store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "core/clock.hpp"
#include "core/string_utils.hpp"
#include "results/format/format_names.hpp"
#include "results/io/integrity.hpp"
#include "results/io/output_guard.hpp"
#include "results/io/path_utils.hpp"

namespace pherosweep {
namespace {

/// The interval after a snapshot as a multiple of its duration, so that snapshots use about 3% of one thread.
constexpr double snapshot_interval_factor = 30;

std::filesystem::path prepare_output_path(const std::filesystem::path& output) try {
  if (!output.has_filename() ||
      (std::filesystem::exists(output) && !std::filesystem::is_regular_file(output))) {
    throw InputError(fmt::format("the output {} is not a file; allowed: a name such as results.h5",
                                 quote(output.string())));
  }
  std::filesystem::path path = resolve_path(output);
  std::filesystem::create_directories(path.parent_path());
  return path;
} catch (const std::system_error& error) {
  throw InputError(error.what());
}

Journal open_journal(const std::filesystem::path& output) try {
  return Journal(output);
} catch (const std::system_error& error) {
  if (std::ranges::contains(std::array{ENOSPC, EDQUOT, EIO}, error.code().value())) throw;
  throw InputError(error.what());
}

std::string append_current_job_id(const std::string& slurm_job_ids) {
  const char* job_id = std::getenv("SLURM_JOB_ID");
  if (job_id == nullptr || fmt::format(" {}", slurm_job_ids).ends_with(fmt::format(" {}", job_id)))
    return slurm_job_ids;
  return fmt::format("{}{}{}", slurm_job_ids, slurm_job_ids.empty() ? "" : " ", job_id);
}

}  // namespace

ResultStore::ResultStore(const std::filesystem::path& output, const RunIndex& runs,
                         DiscardPolicy discard_policy, const std::function<void()>& check_cancelled,
                         std::function<void(const std::string&)> on_warning)
    : output_(prepare_output_path(output)),
      runs_(runs),
      on_warning_(std::move(on_warning)),
      journal_(open_journal(output_)),
      tracker_(runs),
      locations_(runs.get_sweep().get_row_count()),
      start_time_(get_wall_time()) {
  remove_stale_temporary_files();
  std::string slurm_job_ids;
  if (discard_policy == DiscardPolicy::all) {
    check_output_is_results_file(output_);
    journal_.clear();
  } else {
    StoredRunIndex stored_runs(runs);
    recover_runs(stored_runs, discard_policy);
    import_runs(stored_runs, check_cancelled);
    if (stored_runs.get_file())
      slurm_job_ids = stored_runs.get_file()->read_attribute(root_attribute::slurm_job_ids);
  }
  writer_.emplace(runs, journal_, append_current_job_id(slurm_job_ids));
  // After this snapshot the output lists every run that the journal may receive, which `status` and the next
  // resume rely on. It also removes discarded runs immediately, so that resuming needs no discard option.
  next_snapshot_time_ = write_snapshot(make_snapshot());
}

void ResultStore::remove_stale_temporary_files() const {
  // A process that was killed while writing a snapshot has also left its journal.
  for (int number = 0; journal_.was_preexisting(); ++number) {
    const std::filesystem::path path = make_sibling_path(output_, number, "part");
    const std::filesystem::file_status status = std::filesystem::symlink_status(path);
    if (!std::filesystem::exists(status)) return;
    if (!std::filesystem::is_regular_file(status) || access(path.c_str(), R_OK) != 0) continue;
    const File file(path, O_RDONLY);
    // HDF5 may not have written the superblock yet.
    if (has_hdf5_signature(file) || file.read(0, 8) == std::string(8, '\0')) std::filesystem::remove(path);
  }
}

void ResultStore::preserve_damaged_output(const std::string& damage) const {
  const std::filesystem::path backup_path = find_unused_sibling(output_, "damaged");
  std::error_code link_error;
  std::filesystem::create_hard_link(output_, backup_path, link_error);
  if (link_error) std::filesystem::copy_file(output_, backup_path);
  on_warning_(fmt::format("{}; rebuilding it from its journal, and keeping the old file as {}", damage,
                          quote(backup_path.filename().string())));
}

void ResultStore::load_user_data(const ResultsReader& file) {
  UserData user_data(file, runs_);
  user_data_ = user_data.empty() ? std::nullopt : std::optional(std::move(user_data));
}

/// Reloads the user data if the output was edited since the last snapshot. An edit removes the checksum
/// trailer.
void ResultStore::reload_user_data() try {
  if (!std::filesystem::exists(output_) || std::filesystem::is_empty(output_)) return;
  const File file(output_, O_RDONLY);
  if (!has_checksum_trailer(file) || !matches_checksum_trailer(file)) load_user_data(ResultsReader(output_));
} catch (const DamagedFileError& error) {
  preserve_damaged_output(error.what());
}

void ResultStore::recover_runs(StoredRunIndex& stored_runs, DiscardPolicy discard_policy) {
  constexpr const char* advice = "choose another output, or give --overwrite to replace it";
  const JournalScan scan = journal_.recover([&](const RunRecord& record, RecordLocation location) {
    if (const std::optional<std::size_t> run = stored_runs.add_journal_record(record))
      register_record(*run, record, location);
  });
  for (const std::string& warning : scan.describe_damage(output_)) on_warning_(warning);
  stored_runs.read_output(output_);
  const OrphanedRuns& orphaned_runs = stored_runs.get_orphaned_runs();
  const std::string name = quote(output_.string());
  if (orphaned_runs.dropped_count > 0) {
    throw InputError(fmt::format("{} holds {} that this sweep would drop: {}; {}", name,
                                 format_count(orphaned_runs.dropped_count, "finished run"),
                                 orphaned_runs.drop_reason, advice));
  }
  if (orphaned_runs.stale_count > 0 && discard_policy != DiscardPolicy::stale) {
    throw InputError(fmt::format(
        "{} holds {}, since {}; give --rerun-stale to replace just those, or choose another output", name,
        format_count(orphaned_runs.stale_count, "stale run"), orphaned_runs.stale_reason));
  }
  stale_count_ = orphaned_runs.stale_count;
  if (stored_runs.get_file()) load_user_data(*stored_runs.get_file());
  if (!stored_runs.get_output_damage().empty()) preserve_damaged_output(stored_runs.get_output_damage());
}

void ResultStore::import_runs(StoredRunIndex& stored_runs, const std::function<void()>& check_cancelled) {
  if (!stored_runs.get_file()) return;
  for (const std::size_t run : stored_runs.get_finished_runs()) tracker_.require_run(run);
  stored_runs.get_file()->read_records(
      stored_runs.get_rows_to_import(), [&](std::span<const RunRecord> records) {
        check_cancelled();
        const std::vector<RecordLocation> locations = journal_.append(records);
        for (std::size_t index = 0; index < records.size(); ++index) {
          register_record(stored_runs.find_run(records[index].simulation).value(), records[index],
                          locations[index]);
        }
      });
}

void ResultStore::register_record(std::size_t run, const RunRecord& record, RecordLocation location) {
  tracker_.record_result(run, record.get_metrics());
  locations_[run] = location;
  is_dirty_ = true;
}

void ResultStore::add_records(std::span<const std::size_t> runs, std::span<const RunRecord> records) {
  const std::vector<RecordLocation> locations = journal_.append(records);
  for (std::size_t index = 0; index < records.size(); ++index)
    register_record(runs[index], records[index], locations[index]);
  if (write_task_.valid() && write_task_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    next_snapshot_time_ = write_task_.get();
  if (write_task_.valid() || !is_dirty_ || get_wall_time() < next_snapshot_time_) return;
  write_task_ = std::async(std::launch::async,
                           [this, snapshot = make_snapshot(), stop_token = write_stop_source_.get_token()] {
                             return write_in_background(snapshot, stop_token);
                           });
}

void ResultStore::finish() {
  if (write_task_.valid()) {
    if (is_dirty_) write_stop_source_.request_stop();
    write_task_.get();
  }
  if (is_dirty_) write_snapshot(make_snapshot());
  journal_.mark_for_removal();
}

Snapshot ResultStore::make_snapshot() {
  Snapshot snapshot{std::vector<RunStatus>(locations_.size()), locations_};
  for (std::size_t row = 0; row < locations_.size(); ++row)
    snapshot.statuses[row] = tracker_.get_row_status(row);
  is_dirty_ = false;
  return snapshot;
}

Seconds ResultStore::write_in_background(const Snapshot& snapshot, const std::stop_token& stop_token) try {
  return write_snapshot(snapshot, stop_token);
} catch (const InputError& error) {
  // The journal has every run, so user data that cannot be preserved need not stop the sweep.
  constexpr Seconds retry_delay{30};
  on_warning_(fmt::format("skipped a snapshot: {}", error.what()));
  is_dirty_ = true;
  return get_wall_time() + retry_delay;
}

Seconds ResultStore::write_snapshot(const Snapshot& snapshot, const std::stop_token& stop_token) {
  const Seconds begin_time = get_wall_time();
  if (std::exchange(has_written_, true)) reload_user_data();
  writer_->write(output_, snapshot, user_data_, stop_token);
  const Seconds end_time = get_wall_time();
  // The interval grows with the elapsed time, to limit a long sweep's load on a shared file system.
  return end_time + std::max((end_time - begin_time) * snapshot_interval_factor,
                             std::clamp((end_time - start_time_) * 0.1, Seconds{1}, Seconds{30}));
}

}  // namespace pherosweep
