#include "traces/formats/table_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <span>

#include "core/string_utils.hpp"

namespace pherosweep {
namespace {

/// Titles, comments and the header must be within this many rows of the start.
constexpr std::size_t max_leading_rows = 1000;

/// A row near the start of the table, split at its own separator.
struct LeadingRow {
  RowReader start;
  RowReader end;
  bool is_comment = false;
  char separator = ' ';
  Cells cells{};

  std::size_t count_values() const {
    return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
  }
};

using LeadingRows = std::span<const LeadingRow>;

/// Returns no cells for a malformed row. The error is reported later if the row is read as a job.
Cells try_read_row(RowReader& rows, char separator) try {
  RowReader next = rows;
  Cells cells = next.read_row(separator);
  rows = next;
  return cells;
} catch (const InputError&) {
  rows.read_line();
  return {};
}

std::vector<LeadingRow> read_leading_rows(RowReader rows) {
  std::vector<LeadingRow> leading_rows;
  while (leading_rows.size() < max_leading_rows && rows.find_row()) {
    LeadingRow& row = leading_rows.emplace_back(rows, rows, rows.is_at_comment());
    RowReader comment(row.is_comment ? trim(rows.read_line()).substr(1) : "");
    RowReader& source = row.is_comment ? comment : rows;
    row.separator = source.detect_separator();
    row.cells = try_read_row(source, row.separator);
    row.end = rows;
  }
  return leading_rows;
}

bool is_job_row(const LeadingRow& row, const JobColumns& columns, char separator) {
  RowReader start = row.start;
  const Cells cells = row.is_comment ? Cells() : try_read_row(start, separator);
  return starts_with_digit(columns.get_value(cells, "input")) &&
         std::ranges::any_of(columns.get_submit_text(cells), is_digit);
}

/// Returns the separator of the job rows below `header`, or nullopt if `header` is only prose that mentions
/// the column names.
std::optional<char> find_job_separator(const LeadingRow& header, const JobColumns& columns,
                                       LeadingRows following_rows) {
  const auto next = std::ranges::find(following_rows, false, &LeadingRow::is_comment);
  if (!header.is_comment &&
      (header.separator != ' ' || next == following_rows.end() || next->separator == ' '))
    return header.separator;
  if (next == following_rows.end() || !is_job_row(*next, columns, next->separator)) return std::nullopt;
  const bool may_omit_cells = header.separator == next->separator && header.separator != ' ';
  const bool has_same_columns = next->cells.size() == header.cells.size() ||
                                (may_omit_cells && next->cells.size() < header.cells.size());
  return has_same_columns ? std::optional(next->separator) : std::nullopt;
}

/// A row with two numbers after its first cell is a job row, even if it is malformed. A title may have one
/// number, such as a year.
bool has_job_numbers(const LeadingRow& row) {
  return !row.is_comment && std::ranges::count_if(row.cells | std::views::drop(1), is_numeric) >= 2;
}

/// The header is the last row above the jobs that names submit and input. A comment, as NumPy writes, can be
/// the header only if no job row precedes it.
std::optional<TableLayout> find_header(LeadingRows leading_rows, const TextStream& stream) {
  std::optional<TableLayout> layout;
  std::size_t header_index = 0;
  bool has_passed_numbers = false;
  for (std::size_t index = 0; index < leading_rows.size(); ++index) {
    const LeadingRow& row = leading_rows[index];
    if (layout && is_job_row(row, *layout->columns, layout->separator)) break;
    has_passed_numbers = has_passed_numbers || has_job_numbers(row);
    if (has_job_numbers(row) ||
        (row.is_comment && (has_passed_numbers || (layout && !leading_rows[header_index].is_comment))))
      continue;
    const JobColumns columns(row.cells);
    if (!columns.is_complete()) continue;
    if (const std::optional<char> separator =
            find_job_separator(row, columns, leading_rows.subspan(index + 1))) {
      layout = TableLayout{row.end, *separator, columns};
      header_index = index;
    }
  }
  if (!layout) return layout;
  const std::size_t header_line = leading_rows[header_index].start.get_line_number();
  for (const LeadingRow& row : leading_rows.first(header_index)) {
    if (!is_job_row(row, *layout->columns, layout->separator)) continue;
    throw stream.make_error_at(
        row.start.get_line_number(),
        fmt::format("is a job above the header on line {}; move the header up, or start a title with #",
                    header_line));
  }
  layout->warnings = stream.with_error_location(header_line, [&] { return layout->columns->validate(); });
  return layout;
}

/// Returns whether a `row` above the jobs has the form of a header. `first_job` is null if no row satisfies
/// has_job_numbers().
bool is_header_candidate(const LeadingRow& row, const LeadingRow* first_job) {
  if (row.is_comment) return false;
  const std::size_t value_count = row.count_values();
  if (JobColumns(row.cells).count_known_columns() >= (row.separator == ' ' || value_count < 2 ? 2U : 1U))
    return true;
  if (first_job == nullptr) return row.separator != ' ' && value_count >= 2;
  if (row.separator == ' ') return first_job->separator == ' ' && value_count == first_job->count_values();
  return value_count >= (row.separator == first_job->separator ? 3U : 5U);
}

}  // namespace

TableLayout detect_layout(std::string_view text, const TextStream& stream) {
  const std::vector<LeadingRow> leading_rows = read_leading_rows(RowReader(text));
  if (std::optional<TableLayout> layout = find_header(leading_rows, stream)) return std::move(*layout);

  const auto first_job = std::ranges::find_if(leading_rows, [](const LeadingRow& row) {
    return has_job_numbers(row) || (!row.is_comment && row.cells.empty());
  });
  const LeadingRow* job = first_job == leading_rows.end() ? nullptr : &*first_job;
  const LeadingRow* header = nullptr;
  for (const LeadingRow& row : std::span(leading_rows.begin(), first_job)) {
    const bool has_values = std::ranges::any_of(row.cells, starts_with_digit);
    if (is_header_candidate(row, job) && (header == nullptr || !has_values)) header = &row;
  }
  if (header != nullptr) {
    stream.with_error_location(header->start.get_line_number(),
                               [&] { return JobColumns(header->cells).validate(); });
    throw stream.make_error_at(
        header->start.get_line_number(),
        "the header has other columns than the row below it; use one separator in both, or start "
        "a title with #");
  }
  if (job != nullptr) return {job->start, job->separator};
  return {leading_rows.empty() ? RowReader("") : leading_rows.back().end};
}

}  // namespace pherosweep
