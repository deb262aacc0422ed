#include "results/journal/journal_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "results/format/format_names.hpp"
#include "results/format/round_rows.hpp"
#include "results/journal/journal.hpp"

namespace pherosweep {
namespace {

/// Returns the layout of the journal's records, which have the metrics of the build that wrote `results`.
RecordLayout find_record_layout(const ResultsReader& results) {
  const auto is_stored = [&](const MetricColumn<Metrics>& column) { return results.has_metric(column.name); };
  if (std::ranges::all_of(get_metric_columns(), is_stored)) return RecordLayout::current;
  if (results.read_attribute(root_attribute::version) == "0.4.0") return RecordLayout::release_0_4;
  throw InputError(fmt::format(
      "the journal of {} is from pherosweep {}, whose records this release cannot decode",
      quote(results.get_path().string()), quote(results.read_attribute(root_attribute::version))));
}

}  // namespace

JournalRows read_journal_rows(const ResultsReader& results) {
  const std::vector<RunStatus> statuses = results.read_statuses();
  const std::vector<SimulationId> simulations = results.read_simulation_ids();
  std::unordered_multimap<SimulationId, std::int64_t> incomplete_rows;
  for (std::size_t row = 0; row < statuses.size(); ++row) {
    if (statuses[row] == RunStatus::pending || statuses[row] == RunStatus::failed)
      incomplete_rows.emplace(simulations[row], row);
  }
  JournalRows rows;
  const auto add_record = [&](const RunRecord& record, RecordLocation /*location*/) {
    for (auto [it, end] = incomplete_rows.equal_range(record.simulation); it != end; ++it) {
      if (record.is_ok() || !rows.contains(it->second)) rows[it->second] = record;
    }
  };
  read_journal(results.get_path(), add_record, find_record_layout(results));
  return rows;
}

template <class Item>
std::vector<Item>& JournalMerger::get_column(TableBlock& block, std::string_view name) const {
  return std::get<std::vector<Item>>(
      block.at(static_cast<std::size_t>(std::ranges::find(column_names_, name) - column_names_.begin())));
}

template <class Row>
void JournalMerger::set_metrics(TableBlock& block, std::size_t index, const Row& row,
                                std::span<const MetricColumn<Row>> columns) const {
  for (const auto& column : columns) {
    // A metric that the file's release lacked is NaN, and a column of that name holds other data.
    if (std::ranges::contains(column_names_, column.name) && !std::isnan(row.*column.member))
      get_column<double>(block, column.name)[index] = row.*column.member;
  }
}

template <class Row>
void JournalMerger::insert_child_rows(TableBlock& block, std::size_t index,
                                      const std::vector<Row>& child_rows,
                                      std::span<const MetricColumn<Row>> columns) const {
  for (Hdf5Object::Values& values : block) {
    std::visit(
        [&]<class Item>(std::vector<Item>& items) {
          Item missing_value{};
          if constexpr (std::is_floating_point_v<Item>) missing_value = no_value;
          items.insert(items.begin() + static_cast<std::ptrdiff_t>(index), child_rows.size(), missing_value);
        },
        values);
  }
  for (std::size_t child_index = 0; child_index < child_rows.size(); ++child_index) {
    get_column<std::int64_t>(block, column_name::run)[index + child_index] = next_->first;
    get_column<std::int64_t>(
        block, table_ == table_name::per_job ? column_name::job : column_name::round)[index + child_index] =
        static_cast<std::int64_t>(child_index);
    set_metrics(block, index + child_index, child_rows[child_index], columns);
  }
}

void JournalMerger::merge_record(TableBlock& block, std::size_t index) const {
  const RunRecord& record = next_->second;
  if (table_ == table_name::runs) {
    get_column<std::string>(block, column_name::status)[index] =
        run_status_names.get_name(record.is_ok() ? RunStatus::ok : RunStatus::failed);
    get_column<std::string>(block, column_name::error)[index] = record.error;
    if (record.is_ok()) set_metrics(block, index, record.result.metrics, get_metric_columns());
  } else if (table_ == table_name::per_job) {
    insert_child_rows(block, index, record.result.jobs, get_job_columns());
  } else if (record.is_ok()) {
    insert_child_rows(block, index, make_round_rows(record.result), get_round_columns());
  }
}

std::size_t JournalMerger::merge_block(TableBlock& block, bool is_last) {
  const std::vector<std::int64_t>& runs = get_column<std::int64_t>(block, column_name::run);
  for (; next_ != end_ && (is_last || next_->first <= runs.back()); ++next_)
    merge_record(block,
                 static_cast<std::size_t>(std::ranges::lower_bound(runs, next_->first) - runs.begin()));
  if (table_ != table_name::runs)
    std::ranges::iota(get_column<std::int64_t>(block, column_name::row), row_count_);
  row_count_ += std::ssize(runs);
  return runs.size();
}

}  // namespace pherosweep
