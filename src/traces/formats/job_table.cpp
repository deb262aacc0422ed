#include "traces/formats/job_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <regex>

#include "core/string_utils.hpp"
#include "traces/formats/submit_times.hpp"
#include "traces/formats/table_layout.hpp"

namespace pherosweep {
namespace {

constexpr std::array swim_columns{"job",         "submit second", "gap",
                                  "input bytes", "shuffle bytes", "output bytes"};
constexpr std::size_t swim_input_index = 3;

/// Calls `visit(cells, line, is_last)` for each job row, and adds the location to any InputError that it
/// throws.
template <class Visit>
void visit_rows(const TableLayout& layout, const TextStream& stream, Visit visit) {
  RowReader rows = layout.rows;
  while (rows.find_uncommented_row()) {
    const std::size_t line = rows.get_line_number();
    stream.with_error_location(line, [&] {
      const Cells cells = rows.read_row(layout.columns ? layout.separator : rows.detect_separator());
      const bool is_last = !rows.find_uncommented_row();
      if (!cells.empty() && !(layout.columns && cells == layout.columns->get_header()))
        visit(cells, line, is_last);
    });
  }
}

/// Detects a spreadsheet's totals row by its label, and by the sum of the inputs above it.
class TotalsDetector {
 public:
  void add_input(const std::string& input) { input_sum_ += parse_number(input).value_or(0); }

  bool is_totals_row(const Cells& cells, std::string_view submit, const std::string& input) const {
    static const std::regex label_pattern(R"((grand |sub)?totals?([ :].*)?|sum:?)", std::regex::icase);
    const auto is_label = [](const std::string& cell) {
      return cell.size() < 100 && std::regex_match(cell, label_pattern);
    };
    // A spreadsheet saves rounded values, but the sum of the exact ones.
    constexpr double tolerance = 0.01;
    return std::ranges::any_of(cells, is_label) &&
           (std::ranges::none_of(submit, is_digit) ||
            std::abs(parse_number(input).value_or(-1) - input_sum_) <= tolerance * input_sum_);
  }

 private:
  double input_sum_ = 0;
};

void append_job(std::vector<JobSpec>& jobs, JobSpec job) {
  check_job_limit(jobs.size() + 1);
  jobs.push_back(std::move(job));
}

std::vector<JobSpec> read_named_columns(TableLayout& layout, const TextStream& stream) {
  JobColumns& columns = *layout.columns;
  if (RowReader rows = layout.rows; rows.find_uncommented_row()) {
    if (stream.with_error_location(rows.get_line_number(),
                                   [&] { return columns.apply_unit_row(rows.read_row(layout.separator)); }))
      layout.rows = rows;
  }
  NumberFormat format(layout.separator);
  visit_rows(layout, stream,
             [&](const Cells& cells, std::size_t, bool) { columns.observe_numbers(cells, format); });

  std::vector<JobSpec> jobs;
  SubmitTimes submit_times(columns.get_submit_unit());
  TotalsDetector totals;
  visit_rows(layout, stream, [&](const Cells& cells, std::size_t line, bool is_last) {
    const std::string submit = columns.get_submit_text(cells);
    const std::string input = format.normalize(columns.get_value(cells, "input"));
    if (is_last && !jobs.empty() && totals.is_totals_row(cells, submit, input)) return;
    totals.add_input(input);
    append_job(jobs, columns.parse_job(cells, format));
    if (submit.empty()) throw InputError("has no value for submit");
    submit_times.add(format.normalize(submit), line);
  });
  const std::vector<Seconds> times = submit_times.resolve(stream);
  for (std::size_t index = 0; index < jobs.size(); ++index) jobs[index].submit_time = times[index];
  return jobs;
}

InputError make_swim_error(const std::string& message) {
  return InputError{
      fmt::format("{}. A table without a header must be a SWIM trace, with the columns {}; for other "
                  "columns, add a header that names submit and input",
                  message, fmt::join(swim_columns, ", "))};
}

double parse_swim_number(const Cells& cells, std::size_t index, const NumberFormat& format) {
  const bool is_size = index >= swim_input_index;
  const double maximum = is_size ? max_bytes_per_job.to_double() : max_submit_time.value;
  const std::optional<double> number = parse_number(format.normalize(cells[index]));
  if (number && *number >= 0 && *number <= maximum && (!is_size || *number == std::floor(*number)))
    return *number;
  throw make_swim_error(fmt::format("column {} ({}) is {}; allowed: a {}number from 0 to {}", index + 1,
                                    swim_columns[index], quote(cells[index]), is_size ? "whole " : "",
                                    maximum));
}

/// Any numeric table can have SWIM's shape, so this checks that the third column is a gap between
/// submissions. Named jobs may be a reordered subset of a trace, in which `gap` still does not exceed
/// `submit`. If the names are numeric too, `gap` must be the time since the previous row. `previous` is the
/// job of that row, or null.
void check_swim_gap(const Cells& cells, Seconds submit, Seconds gap, const JobSpec* previous) {
  constexpr std::size_t swf_column_count = 18;
  constexpr Seconds rounding_tolerance{1};
  const bool is_named = !is_numeric(cells.front());
  if (cells.size() == swf_column_count && std::ranges::all_of(cells, is_numeric))
    throw make_swim_error("has 18 numeric columns");
  if (previous == nullptr && (is_named || submit.value == 0)) return;
  const bool is_exact = !is_named && previous != nullptr;
  if (is_exact ? std::abs((submit - previous->submit_time - gap).value) <= rounding_tolerance.value
               : gap <= submit)
    return;
  throw make_swim_error(
      fmt::format("column 3 (gap) is {}, which is not the time between the previous job and {} s",
                  quote(cells[2]), submit.value));
}

std::vector<JobSpec> read_swim_columns(const TableLayout& layout, const TextStream& stream) {
  NumberFormat format(layout.separator);
  visit_rows(layout, stream, [&](const Cells& cells, std::size_t, bool) {
    for (std::size_t index = 1; index < swim_columns.size(); ++index) format.observe(get_cell(cells, index));
  });
  std::vector<JobSpec> jobs;
  TotalsDetector totals;
  visit_rows(layout, stream, [&](const Cells& cells, std::size_t, bool is_last) {
    const std::string input = format.normalize(get_cell(cells, swim_input_index));
    if (is_last && !jobs.empty() && totals.is_totals_row(cells, get_cell(cells, 1), input)) return;
    totals.add_input(input);
    if (cells.size() < swim_columns.size())
      throw make_swim_error(fmt::format("has {}", format_count(cells.size(), "column")));
    JobSpec job = make_default_job();
    job.submit_time = {parse_swim_number(cells, 1, format)};
    const Seconds gap{parse_swim_number(cells, 2, format)};
    job.input_bytes = round_to_bytes(parse_swim_number(cells, 3, format));
    job.shuffle_bytes = round_to_bytes(parse_swim_number(cells, 4, format));
    job.output_bytes = round_to_bytes(parse_swim_number(cells, 5, format));
    job.reducer_count = get_default_reducer_count(job.shuffle_bytes);
    check_swim_gap(cells, job.submit_time, gap, jobs.empty() ? nullptr : &jobs.back());
    append_job(jobs, std::move(job));
  });
  return jobs;
}

}  // namespace

void read_job_table(Trace& trace, TextStream& stream) {
  TableLayout layout = detect_layout(stream.read_remaining(), stream);
  std::vector<JobSpec> jobs =
      layout.columns ? read_named_columns(layout, stream) : read_swim_columns(layout, stream);
  if (jobs.empty()) {
    throw InputError(fmt::format(
        "{}: has no jobs; a SWIM job is a row of {}, and a CSV file has a header with submit and input",
        stream.get_name(), fmt::join(swim_columns, ", ")));
  }
  if (trace.job_specs.empty()) trace.job_specs.swap(jobs);
  for (JobSpec& job : jobs) append_job(trace.job_specs, std::move(job));
  trace.warnings.append_range(layout.warnings);
  const bool is_swim =
      !layout.columns || (layout.columns->has_column("gap") && !layout.columns->has_column("reducers"));
  trace.format = is_swim ? Trace::Format::swim : Trace::Format::csv;
}

}  // namespace pherosweep
