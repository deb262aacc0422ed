#include "results/format/results_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "core/hash.hpp"
#include "results/format/format_names.hpp"
#include "results/format/results_reader.hpp"
#include "results/format/round_rows.hpp"
#include "results/io/atomic_file.hpp"
#include "results/io/integrity.hpp"
#include "results/io/json_format.hpp"
#include "scenario/parameter_registry.hpp"
#include "scenario/provenance.hpp"

namespace pherosweep {
namespace {

/// Writes the metric columns of one table.
template <class Row>
class MetricWriters {
 public:
  MetricWriters(const TableWriter& table, std::span<const MetricColumn<Row>> columns) : columns_(columns) {
    for (const auto& column : columns) {
      // The table of rounds has only a subset of the metrics.
      const bool has_bound =
          column.bound != nullptr &&
          std::ranges::contains(columns, std::string_view(column.bound), &MetricColumn<Row>::name);
      writers_.push_back(
          table.add_column<double>({.name = column.name,
                                    .units = column.units,
                                    .long_name = column.help,
                                    .kind = column.is_timing ? column_kind::timing : column_kind::metric,
                                    .direction = direction_names.get_name(column.direction),
                                    .bound = has_bound ? column.bound : nullptr}));
    }
  }

  /// Appends `row`, or a row of NaN if `row` is null.
  void push(const Row* row) {
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      writers_[index].push(row == nullptr ? std::numeric_limits<double>::quiet_NaN()
                                          : row->*columns_[index].member);
    }
  }

 private:
  std::span<const MetricColumn<Row>> columns_;
  std::vector<ColumnWriter<double>> writers_;
};

/// Writes a table that has several rows for each run, in its own HDF5 group.
template <class Row>
class ChildTableWriter {
 public:
  /// `entity_name` and `long_name` describe the column that numbers the rows of each run.
  ChildTableWriter(const Hdf5Object& file, const char* group_name, const char* entity_name,
                   const char* long_name, std::span<const MetricColumn<Row>> columns, std::size_t row_count)
      : table_(file.add_group(group_name),
               {column_name::row, "1", "Row of this table", column_kind::parameter}, row_count),
        runs_(table_.add_column<std::int64_t>({column_name::run, "1",
                                               fmt::format("The run that the {} belongs to", entity_name),
                                               column_kind::parameter})),
        child_indices_(
            table_.add_column<std::int64_t>({entity_name, "1", long_name, column_kind::parameter})),
        metrics_(table_, columns) {}

  void push(std::size_t run, const std::vector<Row>& child_rows) {
    for (std::size_t child_index = 0; child_index < child_rows.size(); ++child_index) {
      runs_.push(run);
      child_indices_.push(child_index);
      metrics_.push(&child_rows[child_index]);
    }
  }

 private:
  TableWriter table_;
  ColumnWriter<std::int64_t> runs_;
  ColumnWriter<std::int64_t> child_indices_;
  MetricWriters<Row> metrics_;
};

}  // namespace

ResultsWriter::ResultsWriter(const RunIndex& runs, const Journal& journal, std::string slurm_job_ids)
    : runs_(runs),
      journal_(journal),
      slurm_job_ids_(std::move(slurm_job_ids)),
      axis_columns_(runs.get_sweep()) {}

void ResultsWriter::write(const std::filesystem::path& path, const Snapshot& snapshot,
                          const std::optional<UserData>& user_data, const std::stop_token& stop_token) const {
  AtomicFile atomic_file(path);
  try {
    Hdf5Object::write_file(atomic_file.get_path(), [&](const Hdf5Object& file) {
      write_tables(file, snapshot, stop_token);
      if (stop_token.stop_requested()) return;
      write_provenance(file);
      if (user_data) user_data->copy_to(file);
      file.flush();
      file.open_child(column_name::run)
          .set_attribute(column_attribute::heap_checksums, compute_heap_checksums(atomic_file.get_file()));
    });
  } catch (const Hdf5Error& error) {
    const std::string detail = error.error_number == 0 ? fmt::format(" ({})", error.what()) : "";
    throw std::system_error(error.error_number == 0 ? EIO : error.error_number, std::generic_category(),
                            fmt::format("cannot write {}{}", quote(atomic_file.get_path().string()), detail));
  }
  if (stop_token.stop_requested()) return;
  append_checksum_trailer(atomic_file.get_file());
  atomic_file.commit();
}

void ResultsWriter::write_tables(const Hdf5Object& file, const Snapshot& snapshot,
                                 const std::stop_token& stop_token) const {
  const std::size_t row_count = snapshot.statuses.size();
  const auto get_location = [&](std::size_t row) { return snapshot.locations[runs_.get_run(row)]; };
  const TableWriter table(file, {column_name::run, "1", "Row of the sweep", column_kind::parameter},
                          row_count);
  axis_columns_.write(table);
  table.write_column<std::int64_t>(
      {column_name::repeat, "1", "Runs of one repeat share their random numbers", column_kind::parameter},
      [&](std::size_t row) { return row % runs_.get_sweep().repeat_count; });
  auto simulations = table.add_column<std::string>(
      {column_name::simulation, "", "Equal for rows that share one simulation", column_kind::parameter});
  table.write_column<std::int64_t>(
      {column_name::sweep_seed, "1", "The seed of the sweep", column_kind::parameter},
      [&](std::size_t /*row*/) { return runs_.get_sweep().seed; });
  // A 48-bit integer fits in the 15 significant digits of a spreadsheet.
  table.write_column<std::int64_t>(
      {column_name::sweep_scenario, "1", "Equal for rows that differ only in seed and repeat",
       column_kind::parameter},
      [&](std::size_t row) { return runs_.get_scenario_hash(row / runs_.get_sweep().repeat_count) >> 16; });
  auto statuses = table.add_column<std::string>(
      {column_name::status, "", "ok, failed, pending or dropped", column_kind::metric});
  auto errors =
      table.add_column<std::string>({column_name::error, "", "Why the run failed", column_kind::metric});
  MetricWriters<Metrics> metrics(table, get_metric_columns());

  std::size_t ok_count = 0;
  std::size_t job_count = 0;
  std::size_t earlier_round_count = 0;
  for (std::size_t row = 0; row < row_count; ++row) {
    if (snapshot.statuses[row] != RunStatus::ok) continue;
    ++ok_count;
    job_count += get_location(row).job_count;
    earlier_round_count += get_location(row).earlier_round_count;
  }
  ChildTableWriter<JobMetrics> jobs(file, table_name::per_job, column_name::job,
                                    "Index of the job in submission order", get_job_columns(), job_count);
  std::optional<ChildTableWriter<Metrics>> rounds;
  if (earlier_round_count > 0)
    rounds.emplace(file, table_name::per_round, column_name::round, "Index of the round, from 0",
                   get_round_columns(), ok_count + earlier_round_count);

  for (std::size_t row = 0; row < row_count && !stop_token.stop_requested(); ++row) {
    const RunStatus status = snapshot.statuses[row];
    const RunRecord record = is_finished(status) ? journal_.read(get_location(row)) : RunRecord{};
    simulations.push(format_hash(runs_.get_simulation_id(row)));
    statuses.push(run_status_names.get_name(status));
    errors.push(record.error);
    metrics.push(status == RunStatus::ok ? &record.result.metrics : nullptr);
    jobs.push(row, record.result.jobs);
    if (rounds && status == RunStatus::ok) rounds->push(row, make_round_rows(record.result));
  }
}

void ResultsWriter::write_provenance(const Hdf5Object& file) const {
  const Sweep& sweep = runs_.get_sweep();
  file.set_attribute(root_attribute::format_version, format_version);
  file.set_attribute(root_attribute::version, std::string(get_version()));
  file.set_attribute(root_attribute::commit, std::string(get_commit()));
  for (const auto& [name, hash] : get_source_hashes())
    file.set_attribute(root_attribute::source_hash_prefix + name, format_hash(hash));
  file.set_attribute(root_attribute::sweep_file, sweep.source.text);
  if (sweep.source.included_text)
    file.set_attribute(root_attribute::included_file, *sweep.source.included_text);
  file.set_attribute(root_attribute::sweep_name, sweep.source.file_name);
  file.set_attribute(root_attribute::sweep_directory, sweep.source.directory.string());
  file.set_attribute(root_attribute::working_directory, sweep.source.working_directory.string());
  file.set_attribute(root_attribute::overrides, format_json(nlohmann::json(sweep.source.overrides)));
  file.set_attribute(root_attribute::slurm_job_ids, slurm_job_ids_);
  nlohmann::json hashes = nlohmann::json::object();
  for (const auto& [path, hash] : runs_.get_input_cache().get_file_hashes())
    hashes[path.lexically_normal().string()] = format_hash(hash);
  file.set_attribute(root_attribute::input_hashes, format_json(hashes));
  nlohmann::json axes = nlohmann::json::array();
  for (const AxisColumns::Group& group : axis_columns_.get_groups())
    axes.push_back({{"columns", group.column_names}, {"cases", group.is_case_axis}});
  file.set_attribute(root_attribute::axes, format_json(axes));

  file.set_attribute(root_attribute::seed, static_cast<std::int64_t>(sweep.seed));
  file.set_attribute(root_attribute::repeats, static_cast<std::int64_t>(sweep.repeat_count));
  if (sweep.race)
    file.set_attribute(
        root_attribute::race_goal,
        direction_names.get_name(sweep.race->is_maximizing ? Direction::maximize : Direction::minimize));
  for (const Parameter* control : get_sweep_option_parameters()) {
    if (is_option_used(*control, sweep) && !file.has_attribute(control->name))
      file.set_attribute(control->name, control->format(sweep.option_settings.get_value(*control)));
  }
  const Settings fixed_settings = sweep.get_fixed_settings();
  const Settings first_settings = sweep.get_settings(0);
  const Settings last_settings = sweep.get_settings(sweep.get_combination_count() - 1);
  for (const Parameter* parameter : get_all_parameters()) {
    const bool is_superseded =
        first_settings.is_superseded(*parameter) && last_settings.is_superseded(*parameter);
    const std::string value = is_superseded ? "" : parameter->format(fixed_settings.get_value(*parameter));
    file.set_attribute(parameter->name, file.has_child(parameter->name) ? "see column" : value);
  }
}

}  // namespace pherosweep
