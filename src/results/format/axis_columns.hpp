#pragma once

#include <string>
#include <vector>

#include "results/format/table_writer.hpp"
#include "sweep/spec/sweep.hpp"

namespace pherosweep {

/// The columns of a sweep's named axes and swept parameters. Values are precomputed for each axis point.
class AxisColumns {
 public:
  explicit AxisColumns(const Sweep& sweep);
  void write(const TableWriter& table) const;

  /// The columns that vary together as one axis.
  struct Group {
    std::vector<std::string> column_names;
    bool is_case_axis;  ///< if true, the first column holds the case labels
  };
  std::vector<Group> get_groups() const;

 private:
  struct Column {
    std::size_t axis_index;
    const Parameter* parameter;  ///< null for a column of case labels
    std::vector<double> numbers{};
    std::vector<std::string> strings{};
  };

  void write_column(const TableWriter& table, const Column& column) const;

  const Sweep& sweep_;
  std::vector<Column> columns_;
};

}  // namespace pherosweep
