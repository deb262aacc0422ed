#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/workload/workload.hpp"
#include "traces/formats/column_headings.hpp"
#include "traces/io/locale_text.hpp"
#include "traces/io/row_reader.hpp"

namespace pherosweep {

/// Returns one reducer per GiB of `shuffle`, up to 999.
int get_default_reducer_count(Bytes shuffle);

/// The columns of a job table, parsed from its header row.
class JobColumns {
 public:
  explicit JobColumns(Cells header);

  const Cells& get_header() const { return header_; }
  std::size_t count_known_columns() const { return index_by_name_.size(); }
  bool has_column(const std::string& name) const { return index_by_name_.contains(name); }
  /// Returns whether the header has both submit and input.
  bool is_complete() const { return has_submit() && has_column("input"); }
  /// Throws InputError for a missing, duplicate or misspelled column. Returns a warning for each unused
  /// column.
  std::vector<std::string> validate() const;
  /// If `cells` is a row of units, applies them to the columns and returns true. Throws InputError if a unit
  /// differs from its heading's.
  bool apply_unit_row(const Cells& cells);

  /// Returns the cell of column `name`, or an empty string if the header or the row lacks that column.
  std::string_view get_value(const Cells& cells, const std::string& name) const;
  /// Joins the date and the time of day if they are separate columns.
  std::string get_submit_text(const Cells& cells) const;
  std::string get_submit_unit() const;

  void observe_numbers(const Cells& cells, NumberFormat& format) const;
  /// Returns the job in `cells`, without its submission time. Throws InputError for an invalid row.
  JobSpec parse_job(const Cells& cells, const NumberFormat& format) const;

 private:
  bool has_submit() const;

  Cells header_;
  std::vector<ColumnHeading> headings_;
  std::vector<const Parameter*> parameters_;  ///< per column; null unless the column is a field of the job
  std::map<std::string, std::size_t> index_by_name_;  ///< the first column with each name
};

}  // namespace pherosweep
