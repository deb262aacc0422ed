#pragma once

#include <string>
#include <vector>

namespace pherosweep {

/// A table of right-aligned columns for standard output. Every row must have the same columns.
class TextTable {
 public:
  void begin_row() { rows_.emplace_back(); }
  /// Appends `cell` to the current row, truncated if it is long. `heading` is used only in the first row.
  void add_cell(const std::string& heading, const std::string& cell);
  void print() const;

 private:
  using Cells = std::vector<std::string>;

  std::vector<Cells> rows_{{}};  ///< the first element holds the headings
};

}  // namespace pherosweep
