#pragma once

#include <filesystem>
#include <future>
#include <optional>
#include <span>
#include <vector>

#include "results/format/results_writer.hpp"
#include "results/resume/stored_run_index.hpp"

namespace pherosweep {

/// Which stored runs a command may discard.
enum class DiscardPolicy { none, stale, all };

/// The output of one sweep. Records are appended to the journal as they arrive, and a background thread
/// periodically writes a snapshot of the journal to the HDF5 file. I/O errors throw std::system_error, and
/// leave the saved runs intact.
class ResultStore {
 public:
  /// Recovers the runs in `output` and its journal, and rewrites `output`. Throws InputError, without
  /// modifying either, if that would discard more than `discard_policy` allows. `check_cancelled` may abort
  /// the recovery by throwing. `on_warning` receives reports of damage, on any thread.
  ResultStore(const std::filesystem::path& output, const RunIndex& runs, DiscardPolicy discard_policy,
              const std::function<void()>& check_cancelled,
              std::function<void(const std::string&)> on_warning);
  ResultStore(const ResultStore&) = delete;
  ResultStore& operator=(const ResultStore&) = delete;
  ~ResultStore() { write_stop_source_.request_stop(); }

  std::size_t get_stale_count() const { return stale_count_; }
  const RunTracker& get_tracker() const { return tracker_; }

  /// Saves `records`, where `records[i]` belongs to `runs[i]`, and starts a snapshot if one is due. Must be
  /// called several times a second, even without records.
  void add_records(std::span<const std::size_t> runs, std::span<const RunRecord> records);
  /// Writes the final snapshot, and marks the journal for removal.
  void finish();

 private:
  void recover_runs(StoredRunIndex& stored_runs, DiscardPolicy discard_policy);
  void import_runs(StoredRunIndex& stored_runs, const std::function<void()>& check_cancelled);
  void register_record(std::size_t run, const RunRecord& record, RecordLocation location);
  void remove_stale_temporary_files() const;
  void preserve_damaged_output(const std::string& damage) const;
  void load_user_data(const ResultsReader& file);
  void reload_user_data();
  Snapshot make_snapshot();
  /// Returns the wall time at which the next snapshot is due.
  Seconds write_snapshot(const Snapshot& snapshot, const std::stop_token& stop_token = {});
  Seconds write_in_background(const Snapshot& snapshot, const std::stop_token& stop_token);

  std::filesystem::path output_;
  const RunIndex& runs_;
  std::function<void(const std::string&)> on_warning_;
  Journal journal_;
  RunTracker tracker_;
  std::vector<RecordLocation> locations_;  ///< indexed by run
  std::size_t stale_count_ = 0;
  std::optional<ResultsWriter> writer_;
  std::optional<UserData> user_data_;  ///< accessed only by the thread that is writing a snapshot
  bool has_written_ = false;
  std::atomic<bool> is_dirty_ = true;
  Seconds start_time_;
  Seconds next_snapshot_time_;
  std::stop_source write_stop_source_;
  std::future<Seconds> write_task_;
};

}  // namespace pherosweep
