#include "cli/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/string_utils.hpp"

namespace pherosweep {
namespace {

constexpr std::size_t max_cell_width = 32;

std::string truncate_cell(const std::string& text) {
  return text.size() <= max_cell_width ? text : fmt::format("{:.{}}...", text, max_cell_width - 3);
}

}  // namespace

void TextTable::add_cell(const std::string& heading, const std::string& cell) {
  if (rows_.size() == 2) rows_.front().push_back(heading);
  rows_.back().push_back(truncate_cell(replace_control_characters(cell)));
}

void TextTable::print() const {
  std::vector<std::size_t> widths(rows_.front().size());
  for (const Cells& cells : rows_) {
    for (std::size_t column = 0; column < cells.size(); ++column)
      widths[column] = std::max(widths[column], cells[column].size());
  }
  for (const Cells& cells : rows_) {
    for (std::size_t column = 0; column < cells.size(); ++column)
      fmt::print("  {:>{}}", cells[column], widths[column]);
    fmt::print("\n");
  }
}

}  // namespace pherosweep
