#include "traces/io/row_reader.hpp"

#include <algorithm>
#include <array>

#include "core/errors.hpp"
#include "core/string_utils.hpp"
#include "traces/io/locale_text.hpp"

namespace pherosweep {
namespace {

constexpr std::size_t max_row_size = 1 << 20;
constexpr std::string_view separators = "\t;,|";

bool is_line_break(char character) {
  return character == '\n' || character == '\r';
}

bool is_cell_terminator(char character, char separator) {
  return character == separator || is_line_break(character) || (separator == ' ' && character == '\t');
}

/// Returns the index of the quote that closes the one at `opening_index`, or npos. A doubled quote is part of
/// the cell.
std::size_t find_closing_quote(std::string_view text, std::size_t opening_index) {
  std::size_t index = text.find('"', opening_index + 1);
  while (index != text.npos && text.substr(index + 1).starts_with('"')) index = text.find('"', index + 2);
  return index;
}

void normalize_cell(std::string& cell) {
  if (std::ranges::all_of(cell, [](char character) { return character > ' ' && character <= '~'; })) return;
  if (get_valid_utf8_length(cell) < cell.size())
    throw InputError("is not UTF-8 text; save the file as UTF-8");
  cell = std::string(trim(fold_to_ascii(cell)));
}

}  // namespace

std::string_view RowReader::read_line() {
  ++line_number_;
  return consume_line(text_);
}

bool RowReader::find_row() {
  for (; !text_.empty(); read_line()) {
    const std::size_t index = text_.find_first_not_of(" \t;,|\"-=+:");
    if (index != text_.npos && !is_line_break(text_[index]) && !text_.starts_with("```")) return true;
  }
  return false;
}

bool RowReader::find_uncommented_row() {
  while (find_row() && is_at_comment()) read_line();
  return !text_.empty();
}

bool RowReader::is_at_comment() const {
  // A spreadsheet's error value in the first column must not make the row a comment.
  constexpr std::array error_values{"#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"};
  const std::string_view row = text_.substr(std::min(text_.find_first_not_of(" \t"), text_.size()));
  return row.starts_with('#') &&
         std::ranges::none_of(error_values, [&](const char* value) { return row.starts_with(value); });
}

char RowReader::detect_separator() const {
  const std::string_view row = text_.substr(0, max_row_size);
  std::size_t best_rank = separators.size();
  bool is_cell_start = true;
  for (std::size_t index = 0; index < row.size() && !is_line_break(row[index]); ++index) {
    if (row[index] == separators.front()) return separators.front();
    if (row[index] == '"' && is_cell_start) index = std::min(find_closing_quote(row, index), row.size() - 1);
    const std::size_t rank = separators.find(row[index]);
    best_rank = std::min(best_rank, rank);
    is_cell_start = rank != separators.npos || row[index] == ' ';
  }
  return best_rank < separators.size() ? separators[best_rank] : ' ';
}

std::string RowReader::read_quoted_cell(char separator) {
  const std::size_t closing_index = find_closing_quote(text_.substr(0, max_row_size), 0);
  std::string_view content = text_.substr(1, closing_index - 1);
  // Two stray quotes in different rows would otherwise merge the rows between them.
  if (closing_index == text_.npos ||
      (std::ranges::any_of(content, is_line_break) && closing_index + 1 < text_.size() &&
       !is_cell_terminator(text_[closing_index + 1], separator)))
    throw InputError("has a quote that is not closed at the end of its cell");
  text_.remove_prefix(closing_index + 1);
  std::string cell(consume_line(content));
  for (; !content.empty(); ++line_number_) cell.append(" ").append(consume_line(content));
  return cell;
}

Cells RowReader::read_row(char separator) {
  const std::string_view start = text_;
  Cells cells;
  cells.reserve(8);
  for (bool has_next = true; has_next;) {
    text_.remove_prefix(std::min(text_.find_first_not_of(' '), text_.size()));
    std::string cell = text_.starts_with('"') ? read_quoted_cell(separator) : std::string();
    const std::string_view unquoted(text_.begin(), std::ranges::find_if(text_, [&](char character) {
                                      return is_cell_terminator(character, separator);
                                    }));
    text_.remove_prefix(unquoted.size());
    if (start.size() - text_.size() > max_row_size)
      throw InputError("is longer than the limit of 1 MiB for a row");
    cell.append(unquoted);
    normalize_cell(cell);
    // In a space-separated table, the unit in "input (GB)" belongs to the preceding heading.
    if (separator == ' ' && !cells.empty() && (cell.starts_with('(') || cell.starts_with('['))) {
      cells.back().append(" ").append(cell);
    } else if (separator != ' ' || !cell.empty()) {
      cells.push_back(std::move(cell));
    }
    has_next = !text_.empty() && !is_line_break(text_.front());
    if (has_next) text_.remove_prefix(1);
  }
  read_line();
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

}  // namespace pherosweep
