#include "results/format/csv_export.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "core/string_utils.hpp"
#include "results/format/format_names.hpp"

namespace pherosweep {
namespace {

void append_cell(std::string& line, const std::string& text) {
  const std::string_view trimmed_text = trim(text);
  const bool is_formula = !trimmed_text.empty() && std::string_view("=+-@").contains(trimmed_text.front());
  const char* escape_prefix = is_formula ? "'" : "";
  // Semicolons are quoted too, because spreadsheets in some locales use them as the delimiter.
  if (text.find_first_of("\",;\t\r\n") == std::string::npos) {
    (line += escape_prefix) += text;
  } else {
    line += fmt::format("\"{}{}\"", escape_prefix, boost::replace_all_copy(text, "\"", "\"\""));
  }
}

void append_cell(std::string& line, std::int8_t flag) {
  line += flag == 0 ? "false" : "true";
}

void append_cell(std::string& line, std::int64_t number) {
  line += fmt::format_int(number).c_str();
}

void append_cell(std::string& line, double number) {
  if (!std::isnan(number)) fmt::format_to(std::back_inserter(line), FMT_COMPILE("{}"), number);
}

void append_cell(std::string& line, const Hdf5Object::Values& values, std::size_t row) {
  std::visit([&](const auto& items) { append_cell(line, items[row]); }, values);
}

Hdf5Object find_table(const Hdf5Object& root, const std::string& table) {
  std::vector<std::string> available_tables{table_name::runs};
  if (table == available_tables.front()) return root;
  for (const char* name : table_name::child_tables) {
    if (root.has_child(name)) available_tables.emplace_back(name);
  }
  if (!std::ranges::contains(available_tables, table))
    throw make_unknown_name_error("table", table, available_tables);
  return root.open_child(table);
}

/// Returns the names of the table's columns, without any dataset of another length that a user added.
std::vector<std::string> list_table_columns(const Hdf5Object& group) {
  const std::size_t row_count = group.open_child(column_name::run).get_length();
  std::vector<std::string> names = group.list_columns();
  std::erase_if(names, [&](const std::string& name) {
    const Hdf5Object column = group.open_child(name);
    if (column.get_length() != row_count && column.has_attribute(column_attribute::kind))
      throw Hdf5Error(
          fmt::format("column {} has {} rows; expected {}", quote(name), column.get_length(), row_count));
    return column.get_length() != row_count;
  });
  return names;
}

}  // namespace

void export_csv(const ResultsReader& results, const std::string& table, const JournalRows& journal_rows,
                const std::function<void(std::string_view)>& write) {
  results.with_root([&](const Hdf5Object& root) {
    const Hdf5Object group = find_table(root, to_lower_case(table));
    const std::vector<std::string> names = list_table_columns(group);
    std::string text;
    for (const std::string& name : names) {
      append_cell(text, name);
      text += ',';
    }
    text.back() = '\n';
    write(text);

    const std::size_t row_count = group.open_child(column_name::run).get_length();
    JournalMerger merger(journal_rows, to_lower_case(table), names);
    TableBlock block(names.size());
    // One block is read even of an empty table, since the journal may have rows for it.
    for (std::size_t first_row = 0; first_row == 0 || first_row < row_count; first_row += rows_per_block) {
      std::ranges::transform(names, block.begin(), [&](const std::string& name) {
        return group.open_child(name).read(first_row, rows_per_block);
      });
      const std::size_t block_row_count = merger.merge_block(block, first_row + rows_per_block >= row_count);
      text.clear();
      for (std::size_t row = 0; row < block_row_count; ++row) {
        for (const Hdf5Object::Values& values : block) {
          append_cell(text, values, row);
          text += ',';
        }
        text.back() = '\n';
      }
      write(text);
    }
  });
}

bool is_export_header(std::string_view line) {
  return line.starts_with("row,run,job,") || line.starts_with("row,run,round,") ||
         (line.starts_with("run,") && line.contains(",repeat,simulation,"));
}

}  // namespace pherosweep
