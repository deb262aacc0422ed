#pragma once

#include <map>
#include <string>
#include <vector>

#include "results/format/results_reader.hpp"

namespace pherosweep {

/// The records that are in the journal but not in the results file, by row index.
using JournalRows = std::map<std::int64_t, RunRecord>;

/// Throws InputError if the journal was written by a build whose record layout is unknown to this build.
JournalRows read_journal_rows(const ResultsReader& results);

/// Consecutive rows of a table, with one element for each column.
using TableBlock = std::vector<Hdf5Object::Values>;

/// Adds JournalRows to the blocks of one table.
class JournalMerger {
 public:
  /// `table` is "runs", "per_job" or "per_round".
  JournalMerger(const JournalRows& rows, std::string table, std::vector<std::string> column_names)
      : next_(rows.begin()),
        end_(rows.end()),
        table_(std::move(table)),
        column_names_(std::move(column_names)) {}

  /// Merges the journal's rows into `block`, and returns its new row count. Blocks must be passed in order.
  std::size_t merge_block(TableBlock& block, bool is_last);

 private:
  template <class Item>
  std::vector<Item>& get_column(TableBlock& block, std::string_view name) const;
  template <class Row>
  void set_metrics(TableBlock& block, std::size_t index, const Row& row,
                   std::span<const MetricColumn<Row>> columns) const;
  template <class Row>
  void insert_child_rows(TableBlock& block, std::size_t index, const std::vector<Row>& child_rows,
                         std::span<const MetricColumn<Row>> columns) const;
  void merge_record(TableBlock& block, std::size_t index) const;

  JournalRows::const_iterator next_;
  JournalRows::const_iterator end_;
  std::string table_;
  std::vector<std::string> column_names_;
  std::int64_t row_count_ = 0;  ///< the total of the earlier blocks, after merging
};

}  // namespace pherosweep
