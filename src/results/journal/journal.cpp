#include "results/journal/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <chrono>
#include <optional>
#include <thread>

#include "core/errors.hpp"
#include "core/hash.hpp"
#include "core/string_utils.hpp"
#include "model/simulation_config.hpp"
#include "model/workload/workload.hpp"
#include "results/io/hdf5_object.hpp"
#include "results/io/path_utils.hpp"

namespace pherosweep {
namespace {

using namespace std::chrono_literals;

constexpr auto sync_period = 1s;
/// How long to wait for the journal's lock. The master of a killed job may take a second or two to exit.
constexpr auto lock_timeout = 3s;

/// Polls `condition` for up to lock_timeout, and returns whether it became true.
template <class Condition>
bool wait_until(Condition condition) {
  for (const auto deadline = std::chrono::steady_clock::now() + lock_timeout;
       std::chrono::steady_clock::now() < deadline;) {
    if (condition()) return true;
    std::this_thread::sleep_for(20ms);
  }
  return false;
}

/// Returns whether the modification time of `file` changes within lock_timeout. On a file system without
/// locks, the writer updates that time as a heartbeat.
bool is_being_touched(const File& file) {
  const auto get_modification_time = [&] {
    std::error_code ignored_error;
    return std::filesystem::last_write_time(file.get_path(), ignored_error);
  };
  return wait_until(
      [&, initial_time = get_modification_time()] { return get_modification_time() != initial_time; });
}

static_assert(max_job_count < std::size_t{1} << RecordLocation::job_count_bits);
static_assert(max_round_count < std::size_t{1} << RecordLocation::round_count_bits);

/// Throws InputError if the counts of `record` could overflow a RecordLocation. A simulation stays within the
/// limits, but a record imported from an edited results file may not.
void check_record_limits(const RunRecord& record) {
  const std::size_t job_count = record.result.jobs.size();
  const std::size_t round_count = record.result.earlier_rounds.size() + 1;
  if (job_count <= max_job_count && round_count <= max_round_count) return;
  throw InputError(fmt::format("simulation {} has {} and {}; allowed: at most {} jobs and {} rounds",
                               format_hash(record.simulation), format_count(job_count, "job"),
                               format_count(round_count, "round"), max_job_count, max_round_count));
}

RecordLocation make_record_location(const RunRecord& record, std::uint64_t offset, std::size_t size) {
  return {offset, static_cast<std::uint32_t>(size), static_cast<std::uint32_t>(record.result.jobs.size()),
          static_cast<std::uint32_t>(record.result.earlier_rounds.size())};
}

/// Reads the records of a file through a buffer.
class RecordReader {
 public:
  RecordReader(const File& file, RecordLayout layout) : file_(file), layout_(layout), size_(file.size()) {}

  std::uint64_t get_file_size() const { return size_; }
  std::string_view read_header(std::uint64_t offset) { return read_bytes(offset, record_header_size); }
  /// Returns nothing unless a valid record begins at `offset`.
  std::optional<RunRecord> read_record(std::uint64_t offset) {
    const std::uint64_t size = get_encoded_size(read_header(offset));
    if (size > size_ - offset) return std::nullopt;
    std::string_view bytes = read_bytes(offset, size);
    return decode_record(bytes, layout_);
  }
  /// Returns the offset of the first valid record after the invalid one at `offset`, or the file's size.
  std::uint64_t find_next_record(std::uint64_t offset) {
    // The headers of a build with different metrics fail has_plausible_header(), so the end offset that the
    // invalid record states is a candidate too.
    const std::uint64_t stated_end = offset + get_encoded_size(read_header(offset));
    while (++offset < size_) {
      if ((offset == stated_end || has_plausible_header(read_header(offset))) && read_record(offset)) break;
    }
    return offset;
  }

 private:
  std::string_view read_bytes(std::uint64_t offset, std::uint64_t count) {
    constexpr std::uint64_t min_read_size = 1 << 20;
    count = std::min(count, size_ - offset);
    if (offset < buffer_offset_ || offset + count > buffer_offset_ + buffer_.size()) {
      buffer_ = file_.read(offset, std::min(std::max(count, min_read_size), size_ - offset));
      buffer_offset_ = offset;
    }
    return std::string_view(buffer_).substr(offset - buffer_offset_, count);
  }

  const File& file_;
  RecordLayout layout_;
  std::uint64_t size_;
  std::string buffer_;
  std::uint64_t buffer_offset_ = 0;
};

JournalScan scan_records(const File& file, const RecordVisitor& visit, RecordLayout layout) {
  RecordReader reader(file, layout);
  JournalScan scan;
  for (std::uint64_t offset = 0; offset < reader.get_file_size();) {
    const std::optional<RunRecord> record = reader.read_record(offset);
    if (!record) {
      offset = reader.find_next_record(offset);
      continue;
    }
    const std::uint64_t size = get_encoded_size(reader.read_header(offset));
    visit(*record, make_record_location(*record, offset, size));
    ++scan.record_count;
    if (offset > scan.valid_size) ++scan.damaged_count;
    scan.valid_size = offset += size;
  }
  scan.has_invalid_tail = scan.valid_size < reader.get_file_size();
  return scan;
}

bool is_journal(const File& file, const std::filesystem::path& output) {
  constexpr std::size_t max_zero_check_size = 1 << 20;
  RecordReader reader(file, RecordLayout::current);
  const std::uint64_t size = reader.get_file_size();
  const std::string header(reader.read_header(0));
  if (size == 0 || has_plausible_header(header, true) || reader.read_record(0) ||
      reader.find_next_record(0) < size)
    return true;
  // A crash can leave part of the first header, or blocks that were allocated but not written. The output is
  // written before the first record.
  const bool is_torn = size < record_header_size
                           ? get_valid_utf8_length(header) < size
                           : file.read(0, max_zero_check_size).find_first_not_of('\0') == std::string::npos;
  return is_torn && Hdf5Object::is_hdf5(output);
}

InputError make_foreign_journal_error(const std::filesystem::path& output) {
  return InputError{
      fmt::format("{} exists and is not a journal of pherosweep; choose another output, or rename it",
                  quote(get_journal_path(output).string()))};
}

/// Returns whether the journal of `output` exists. Throws InputError if its path is not a regular file.
bool has_journal_file(const std::filesystem::path& output) {
  const std::filesystem::file_status status = std::filesystem::symlink_status(get_journal_path(output));
  if (!std::filesystem::exists(status)) return false;
  if (!std::filesystem::is_regular_file(get_journal_path(output))) throw make_foreign_journal_error(output);
  return true;
}

/// Returns the file mode for the journal, which holds the same data as `output` and so must not be more
/// widely accessible.
unsigned get_journal_mode(const std::filesystem::path& output) {
  return (static_cast<unsigned>(std::filesystem::status(output).permissions()) & 0666U) | 0600U;
}

}  // namespace

std::filesystem::path get_journal_path(const std::filesystem::path& output) {
  return output.string() + ".journal";
}

std::vector<std::string> JournalScan::describe_damage(const std::filesystem::path& output) const {
  const std::string name = quote(get_journal_path(output).string());
  std::vector<std::string> warnings;
  if (damaged_count > 0) {
    warnings.push_back(fmt::format(
        "{} has {}, skipped; a run that was saved only there is lost, and is simulated again on resuming",
        name, format_count(damaged_count, "damaged record")));
  }
  if (has_invalid_tail && !is_being_written) {
    warnings.push_back(
        fmt::format("{} ends in an incomplete or damaged record, skipped; a run that was saved only there is "
                    "lost, and is simulated again on resuming",
                    name));
  }
  return warnings;
}

Journal::Journal(const std::filesystem::path& output) : Journal(output, has_journal_file(output)) {}

Journal::Journal(const std::filesystem::path& output, bool file_existed)
    : file_(get_journal_path(output), O_RDWR | O_CREAT | O_APPEND, get_journal_mode(output)),
      was_preexisting_(file_existed) {
  const bool has_locks = file_.try_lock() != File::LockState::unsupported;
  const bool is_acquired = has_locks
                               ? wait_until([&] { return file_.try_lock() == File::LockState::unlocked; })
                               : !file_existed || !is_being_touched(file_);
  // If the file was removed during the wait, its previous holder was still running.
  if (!is_acquired || file_.is_removed()) {
    throw InputError(fmt::format(
        "another pherosweep is writing this output (it holds {}); wait for it, or choose another output",
        quote(file_.get_path().string())));
  }
  if (!is_journal(file_, output)) throw make_foreign_journal_error(output);
  sync_parent_directory(file_.get_path());
  size_ = file_.size();
  sync_task_ = std::async(std::launch::async, [this, has_locks, close_future = close_signal_.get_future()] {
    while (close_future.wait_for(sync_period) == std::future_status::timeout) {
      if (has_unsynced_data_.exchange(false)) file_.sync();
      if (!has_locks) file_.touch();
    }
    if (!is_marked_for_removal_) file_.sync();
  });
}

Journal::~Journal() {
  close_signal_.set_value();
  std::error_code ignored_error;
  if ((empty() && !has_invalid_tail_) || is_marked_for_removal_)
    std::filesystem::remove(file_.get_path(), ignored_error);
}

JournalScan Journal::recover(const RecordVisitor& visit) {
  const JournalScan scan = scan_records(file_, visit, RecordLayout::current);
  size_ = scan.valid_size;
  has_invalid_tail_ = scan.has_invalid_tail;
  return scan;
}

std::vector<RecordLocation> Journal::append(std::span<const RunRecord> records) {
  if (sync_task_.wait_for(0s) == std::future_status::ready)
    sync_task_.get();  // The sync task ends early only by throwing.
  if (std::exchange(has_invalid_tail_, false)) file_.truncate(size_);
  std::string bytes;
  std::vector<RecordLocation> locations;
  for (const RunRecord& record : records) {
    check_record_limits(record);
    const std::size_t record_start = bytes.size();
    encode_record(record, bytes);
    locations.push_back(make_record_location(record, size_ + record_start, bytes.size() - record_start));
  }
  size_ += bytes.size();
  file_.write(bytes);
  if (!bytes.empty()) has_unsynced_data_ = true;
  return locations;
}

RunRecord Journal::read(RecordLocation location) const {
  const std::string bytes = file_.read(location.offset, location.size);
  std::string_view unread_bytes = bytes;
  if (std::optional<RunRecord> record = decode_record(unread_bytes)) return std::move(*record);
  throw std::system_error(std::make_error_code(std::errc::io_error),
                          fmt::format("{} has been damaged: the record at offset {} fails its checksum",
                                      quote(file_.get_path().string()), location.offset));
}

void Journal::clear() {
  file_.truncate(0);
  file_.sync();
  size_ = 0;
}

JournalScan read_journal(const std::filesystem::path& output, const RecordVisitor& visit,
                         RecordLayout layout) {
  std::optional<File> file;
  try {
    file.emplace(get_journal_path(resolve_path(output)), O_RDONLY | O_NONBLOCK);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::no_such_file_or_directory) return {};
    throw;
  }
  if (std::filesystem::is_directory(file->get_path())) return {};
  const File::LockState lock = file->get_lock_state();
  const bool has_writer =
      lock == File::LockState::unsupported ? is_being_touched(*file) : lock == File::LockState::locked;
  JournalScan scan = is_journal(*file, output) ? scan_records(*file, visit, layout) : JournalScan{};
  scan.is_being_written = has_writer;
  return scan;
}

}  // namespace pherosweep
