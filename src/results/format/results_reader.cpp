#include "results/format/results_reader.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <nlohmann/json.hpp>

#include "results/format/format_names.hpp"
#include "results/io/hdf5_copy.hpp"
#include "results/io/integrity.hpp"
#include "sweep/parser/sweep_file.hpp"

namespace pherosweep {
namespace {

template <class Item>
std::vector<Item> read_exactly(const Hdf5Object& group, const std::string& name, std::size_t first_row,
                               std::size_t count) {
  std::vector<Item> items = group.open_child(name).read_as<Item>(first_row, count);
  if (items.size() != count)
    throw Hdf5Error(fmt::format("column {} is too short: it has {} rows; expected at least {}", quote(name),
                                group.open_child(name).get_length(), first_row + count));
  return items;
}

/// Returns whether `group` has the metric `name`. A user's column, or an axis of an older file, may have the
/// name of a metric that the file's release lacked.
bool has_metric_column(const Hdf5Object& group, const std::string& name) {
  if (!group.has_child(name)) return false;
  const Hdf5Object column = group.open_child(name);
  return column.has_attribute(column_attribute::kind) &&
         column.read_string_attribute(column_attribute::kind) != column_kind::parameter;
}

template <class Row>
std::vector<Row> read_metrics(const Hdf5Object& group, std::span<const MetricColumn<Row>> columns,
                              std::size_t first_row, std::size_t count) {
  std::vector<Row> rows(count);
  for (const auto& column : columns) {
    const std::vector<double> values = has_metric_column(group, column.name)
                                           ? read_exactly<double>(group, column.name, first_row, count)
                                           : std::vector(count, std::numeric_limits<double>::quiet_NaN());
    for (std::size_t row = 0; row < count; ++row) rows[row].*column.member = values[row];
  }
  return rows;
}

template <class Parse>
auto parse_column(const Hdf5Object& root, const std::string& name, std::size_t row_count, Parse parse) {
  std::vector<decltype(parse(""))> values(row_count);
  for (std::size_t first_row = 0; first_row < row_count; first_row += rows_per_block) {
    const auto strings =
        read_exactly<std::string>(root, name, first_row, std::min(rows_per_block, row_count - first_row));
    std::transform(strings.begin(), strings.end(), &values[first_row], parse);
  }
  return values;
}

RunStatus parse_status(std::string_view text) {
  if (const std::optional<RunStatus> status = run_status_names.find_value(text)) return *status;
  throw Hdf5Error(fmt::format("{} is not a status; expected one of {}", quote(text),
                              fmt::join(run_status_names.get_names(), ", ")));
}

/// Returns 0 for an empty `text`, which an unfinished row may have.
SimulationId parse_simulation_id(std::string_view text) {
  constexpr std::size_t digit_count = 16;
  SimulationId id = 0;
  if (text.empty()) return id;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id, 16);
  if (error != std::errc() || end != text.data() + text.size() || text.size() != digit_count) {
    throw Hdf5Error(
        fmt::format("{} is not a simulation id; expected {} hexadecimal digits", quote(text), digit_count));
  }
  return id;
}

/// Reads the table of jobs or of rounds sequentially. Its rows are sorted by run.
template <class Row>
class ChildTableCursor {
 public:
  ChildTableCursor(Hdf5Object group, std::span<const MetricColumn<Row>> columns)
      : group_(std::move(group)), columns_(columns) {}

  std::vector<Row> read_child_rows(std::int64_t run) {
    std::vector<Row> child_rows;
    for (; (next_index_ < runs_.size() || read_block()) && runs_[next_index_] <= run; ++next_index_) {
      if (runs_[next_index_] == run) child_rows.push_back(block_[next_index_]);
    }
    return child_rows;
  }

 private:
  bool read_block() {
    first_row_ += runs_.size();
    next_index_ = 0;
    runs_ = group_.open_child(column_name::run).read_as<std::int64_t>(first_row_, rows_per_block);
    block_ = read_metrics(group_, columns_, first_row_, runs_.size());
    return !runs_.empty();
  }

  Hdf5Object group_;
  std::span<const MetricColumn<Row>> columns_;
  std::size_t first_row_ = 0;
  std::size_t next_index_ = 0;
  std::vector<std::int64_t> runs_;
  std::vector<Row> block_;
};

/// Reads every chunk and attribute of a table, which makes HDF5 verify their checksums.
void verify_columns(const Hdf5Object& group) {
  list_attributes(group);
  for (const std::string& name : group.list_columns()) {
    const Hdf5Object column = group.open_child(name);
    list_attributes(column);
    for (std::size_t first_row = 0; first_row < column.get_length(); first_row += rows_per_block)
      column.read(first_row, rows_per_block);
  }
}

/// Verifies the remaining checksums of a file whose checksum trailer was removed by an edit. Files of release
/// 0.4.0 have no checksums.
void verify_edited_file(const File& file, const Hdf5Object& root) {
  if (!root.has_child(column_name::run) ||
      !root.open_child(column_name::run).has_attribute(column_attribute::heap_checksums))
    return;
  if (!is_heap_intact(
          file, root.open_child(column_name::run).read_array_attribute(column_attribute::heap_checksums)))
    throw Hdf5Error("the global heap, which holds the text, fails its checksum");
  for (const char* table : {"/", table_name::per_job, table_name::per_round}) {
    if (root.has_child(table)) verify_columns(root.open_child(table));
  }
}

std::string describe_unreadable(const std::filesystem::path& path, std::string_view reason) {
  return fmt::format("cannot read {} as the results of a sweep: {}", quote(path.string()), reason);
}

}  // namespace

bool has_hdf5_signature(const File& file) {
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  return signature.starts_with(file.read(0, signature.size()));
}

DamagedFileError ResultsReader::make_damage_error(const std::filesystem::path& path,
                                                  const std::string& reason) {
  return DamagedFileError{fmt::format("{} is damaged, or open for writing in another program ({})",
                                      quote(path.string()), reason)};
}

Hdf5Object ResultsReader::open_verified(const std::filesystem::path& path) try {
  if (!std::filesystem::exists(path))
    throw InputError(fmt::format("{} does not exist", quote(path.string())));
  if (!std::filesystem::is_regular_file(path))
    throw ForeignFileError(describe_unreadable(path, "it is not a regular file"));
  while (true) {
    const File file(path, O_RDONLY);
    const bool has_trailer = has_checksum_trailer(file);
    if (has_trailer && !matches_checksum_trailer(file))
      throw make_damage_error(path, "it fails its checksum");
    if (!has_hdf5_signature(file) && !Hdf5Object::is_hdf5(path))
      throw ForeignFileError(describe_unreadable(path, "it is not an HDF5 file"));
    Hdf5Object root = Hdf5Object::open_file(path).open_child("/");
    // If a running sweep replaced the file meanwhile, HDF5 may have opened an unverified file, so retry.
    if (file.is_removed()) continue;
    if (!has_trailer) verify_edited_file(file, root);
    if (!root.has_attribute(root_attribute::format_version) || !root.has_child(column_name::run))
      throw ForeignFileError(
          describe_unreadable(path, "it lacks the attribute format_version or the dataset run"));
    return root;
  }
} catch (const Hdf5Error& error) {
  throw make_damage_error(path, error.what());
} catch (const std::system_error& error) {
  throw InputError(error.what());
}

ResultsReader::ResultsReader(const std::filesystem::path& path) : path_(path), root_(open_verified(path)) {
  try {
    if (const std::int64_t version = root_.read_integer_attribute(root_attribute::format_version);
        version > format_version) {
      throw std::runtime_error(
          fmt::format("it has format version {}, which needs a later pherosweep", version));
    }
    row_count_ = root_.open_child(column_name::run).get_length();
    if (row_count_ == 0 || row_count_ > max_rows)
      throw std::runtime_error(fmt::format("it has {} rows; expected 1 to {}", row_count_, max_rows));
    source_ = {root_.read_string_attribute(root_attribute::sweep_name),
               root_.read_string_attribute(root_attribute::sweep_file),
               root_.read_string_attribute(root_attribute::sweep_directory),
               nlohmann::json::parse(root_.read_string_attribute(root_attribute::overrides))
                   .get<std::vector<std::string>>(),
               root_.read_string_attribute(root_attribute::working_directory)};
    if (root_.has_attribute(root_attribute::included_file))
      source_.included_text = root_.read_string_attribute(root_attribute::included_file);
  } catch (const Hdf5Error& error) {
    throw make_damage_error(path, error.what());
  } catch (const std::exception& error) {
    throw InputError(describe_unreadable(path, error.what()));
  }
}

std::optional<Sweep> ResultsReader::read_stored_sweep() const try {
  Sweep sweep = read_sweep(source_);
  if (sweep.get_row_count() != row_count_) return std::nullopt;
  return sweep;
} catch (const InputError&) {
  return std::nullopt;
}

bool ResultsReader::has_metric(const std::string& name) const {
  return with_root([&](const Hdf5Object& root) { return has_metric_column(root, name); });
}

std::string ResultsReader::read_attribute(const std::string& name) const {
  return with_root([&](const Hdf5Object& root) {
    return root.has_attribute(name) ? root.read_string_attribute(name) : "";
  });
}

std::vector<RunStatus> ResultsReader::read_statuses() const {
  return with_root([&](const Hdf5Object& root) {
    return parse_column(root, column_name::status, row_count_, parse_status);
  });
}

std::vector<SimulationId> ResultsReader::read_simulation_ids() const {
  return with_root([&](const Hdf5Object& root) {
    std::vector<SimulationId> ids =
        parse_column(root, column_name::simulation, row_count_, parse_simulation_id);
    if (!std::ranges::contains(ids, SimulationId{0})) return ids;
    const std::vector<RunStatus> statuses = read_statuses();
    for (std::size_t row = 0; row < row_count_; ++row) {
      if (ids[row] == 0 && is_finished(statuses[row]))
        throw Hdf5Error(fmt::format("row {} is finished but has no simulation id", row));
    }
    return ids;
  });
}

std::vector<double> ResultsReader::read_metric(const std::string& name) const {
  return with_root([&](const Hdf5Object& root) { return read_exactly<double>(root, name, 0, row_count_); });
}

std::vector<RunRecord> ResultsReader::read_records_without_jobs(std::size_t first_row,
                                                                std::size_t count) const {
  const auto simulations = read_exactly<std::string>(root_, column_name::simulation, first_row, count);
  const auto errors = read_exactly<std::string>(root_, column_name::error, first_row, count);
  const std::vector<Metrics> metrics = read_metrics(root_, get_metric_columns(), first_row, count);
  std::vector<RunRecord> records(count);
  for (std::size_t row = 0; row < count; ++row)
    records[row] = {parse_simulation_id(simulations[row]), errors[row], {metrics[row], {}}};
  return records;
}

RunRecord ResultsReader::read_record(std::size_t row) const {
  return with_root([&](const Hdf5Object& /*root*/) { return read_records_without_jobs(row, 1).front(); });
}

void ResultsReader::read_records(std::span<const std::uint32_t> rows,
                                 const std::function<void(std::span<const RunRecord>)>& visit) const {
  with_root([&](const Hdf5Object& root) {
    ChildTableCursor<JobMetrics> job_cursor(root.open_child(table_name::per_job), get_job_columns());
    std::optional<ChildTableCursor<Metrics>> round_cursor;
    if (root.has_child(table_name::per_round))
      round_cursor.emplace(root.open_child(table_name::per_round), get_round_columns());
    std::size_t first_row = 0;
    std::vector<RunRecord> block;
    while (!rows.empty()) {
      std::vector<RunRecord> records;
      for (std::size_t child_row_count = 0;
           records.size() < std::min(rows.size(), rows_per_block) && child_row_count < rows_per_block;) {
        const std::uint32_t row = rows[records.size()];
        if (row >= first_row + block.size()) {
          first_row = row;
          block = read_records_without_jobs(first_row, std::min(rows_per_block, row_count_ - first_row));
        }
        records.push_back(std::move(block[row - first_row]));
        RunResult& result = records.back().result;
        result.jobs = job_cursor.read_child_rows(row);
        if (round_cursor) result.earlier_rounds = round_cursor->read_child_rows(row);
        if (!result.earlier_rounds.empty()) result.earlier_rounds.pop_back();
        child_row_count += result.jobs.size() + result.earlier_rounds.size();
      }
      visit(records);
      rows = rows.subspan(records.size());
    }
  });
}

}  // namespace pherosweep
