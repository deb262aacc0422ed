#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <future>
#include <span>
#include <vector>

#include "results/io/file.hpp"
#include "results/journal/record_codec.hpp"

namespace pherosweep {

/// The position of a record in the journal, and the number of rows that it adds to the tables of jobs and
/// rounds. The master keeps one for each run, so the counts are packed into bit fields.
struct RecordLocation {
  static constexpr int job_count_bits = 22;
  static constexpr int round_count_bits = 10;

  std::uint64_t offset = 0;
  std::uint32_t size = 0;
  std::uint32_t job_count : job_count_bits = 0;
  std::uint32_t earlier_round_count : round_count_bits = 0;
};

std::filesystem::path get_journal_path(const std::filesystem::path& output);

using RecordVisitor = std::function<void(const RunRecord&, RecordLocation)>;

/// The result of reading a journal.
struct JournalScan {
  std::size_t record_count = 0;  ///< the number of valid records
  /// The number of invalid byte ranges between valid records; a corrupted byte invalidates one record.
  std::size_t damaged_count = 0;
  std::uint64_t valid_size = 0;   ///< the offset at which the last valid record ends
  bool has_invalid_tail = false;  ///< an incomplete or damaged record follows `valid_size`
  bool is_being_written = false;  ///< another process has the journal open for writing

  /// Returns a warning for each kind of damage in the journal of `output`.
  std::vector<std::string> describe_damage(const std::filesystem::path& output) const;
};

/// The append-only log of a running sweep's run records, which the master therefore need not keep in memory.
/// The process that holds the journal's lock has the exclusive right to write the output. A background thread
/// syncs the file once a second.
class Journal {
 public:
  /// Opens or creates the journal of `output`, and locks it. Throws InputError if another process holds the
  /// lock, or if a file of that name is not a journal.
  explicit Journal(const std::filesystem::path& output);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  /// Removes the file if it is empty or marked for removal.
  ~Journal();

  bool empty() const { return size_ == 0; }
  /// Returns whether the file already existed, even if empty, which means that an earlier process did not
  /// exit normally.
  bool was_preexisting() const { return was_preexisting_; }
  /// Visits the valid records that an earlier process left. The next append() truncates an invalid tail.
  JournalScan recover(const RecordVisitor& visit);
  /// Appends `records` and returns their locations. After the call, they survive a crash of the process.
  std::vector<RecordLocation> append(std::span<const RunRecord> records);
  /// Returns the record at `location`. Thread-safe.
  RunRecord read(RecordLocation location) const;
  void clear();
  /// Makes the destructor remove the file. Requires that the output contains every record of the journal.
  void mark_for_removal() { is_marked_for_removal_ = true; }

 private:
  Journal(const std::filesystem::path& output, bool file_existed);

  File file_;
  std::uint64_t size_ = 0;
  bool was_preexisting_;
  bool has_invalid_tail_ = false;
  bool is_marked_for_removal_ = false;
  std::atomic<bool> has_unsynced_data_ = false;
  std::promise<void> close_signal_;
  std::future<void> sync_task_;
};

/// Visits the records in the journal of `output`, if it has one. Takes no lock, so a writer may be active.
JournalScan read_journal(const std::filesystem::path& output, const RecordVisitor& visit,
                         RecordLayout layout = RecordLayout::current);

}  // namespace pherosweep
