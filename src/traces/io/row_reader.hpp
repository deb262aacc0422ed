#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pherosweep {

using Cells = std::vector<std::string>;

/// Returns the cell at `index`, or an empty string beyond the end of the row.
inline std::string_view get_cell(const Cells& cells, std::size_t index) {
  return index < cells.size() ? cells[index] : std::string_view();
}

/// A cursor over the rows of a delimited table. Quoting follows RFC 4180. A copy advances independently.
class RowReader {
 public:
  explicit RowReader(std::string_view text) : text_(text) {}

  /// Advances over empty lines, horizontal rules and code fences. Returns false at the end of the text.
  bool find_row();
  /// As find_row(), and also advances over comments.
  bool find_uncommented_row();

  /// Returns the line on which the next row starts.
  std::size_t get_line_number() const { return line_number_; }
  bool is_at_comment() const;
  /// Returns the first of tab, semicolon, comma and vertical bar that occurs outside quotes in the next row,
  /// so that a name or a decimal number may contain a later one. If none occurs, returns a space, which
  /// stands for any run of spaces and tabs.
  char detect_separator() const;

  /// Returns the cells trimmed and folded to ASCII, without trailing empty cells. Throws InputError for a
  /// malformed row.
  Cells read_row(char separator);
  std::string_view read_line();

 private:
  std::string read_quoted_cell(char separator);

  std::string_view text_;
  std::size_t line_number_ = 1;
};

}  // namespace pherosweep
