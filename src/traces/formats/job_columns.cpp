#include "traces/formats/job_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/string_utils.hpp"
#include "traces/io/timestamp_parser.hpp"

namespace pherosweep {
namespace {

/// Parses `cell` as a value of `field`. A size without a unit is in bytes, as in SWIM.
Value parse_cell(const std::string& cell, const Parameter& field, const std::string& unit) {
  if (field.dimension == Dimension::time && cell.contains(':')) {
    const std::optional<Timestamp> duration = parse_timestamp(cell);
    if (duration && !duration->has_date && duration->has_seconds)
      return field.parse(fmt::format("{}", duration->interpretations.front()->value));
    throw InputError(
        fmt::format("{}: {} is not a duration; allowed: seconds, a number with a unit, or 0:30:00",
                    field.name, quote(cell)));
  }
  const std::optional<double> unitless_value = field.is_number() ? parse_number(cell) : std::nullopt;
  if (unitless_value && !unit.empty()) return field.parse(cell + " " + unit);
  if (!unitless_value || field.dimension != Dimension::size) return field.parse(cell);
  if (*unitless_value == std::floor(*unitless_value)) return field.parse(cell + " B");
  throw InputError(
      fmt::format("{}: {} is not a whole number of bytes; give a unit, in the cell or as in '{} (GB)'",
                  field.name, quote(cell), field.name));
}

JobSpec build_job(const Record& record) {
  const auto get_field = [&](const char* name) {
    return get_numeric_field(record, *find_parameter(get_column_parameters(), name));
  };
  JobSpec spec = read_job_spec(record, {});
  if (const std::optional<double> shuffle = get_field("shuffle")) {
    spec.output_bytes = round_to_bytes(*shuffle * get_field("output_ratio").value());
    spec.shuffle_bytes = round_to_bytes(*shuffle);
  }
  if (const std::optional<double> output = get_field("output")) spec.output_bytes = round_to_bytes(*output);
  if (!record.numeric_fields.contains("reducers"))
    spec.reducer_count = get_default_reducer_count(spec.shuffle_bytes);
  // In a job without reducers, an explicit output size is the maps' output.
  if (spec.reducer_count == 0 && record.numeric_fields.contains("output")) spec.shuffle_bytes = {};
  return spec;
}

}  // namespace

int get_default_reducer_count(Bytes shuffle) {
  constexpr double max_reducers = 999;
  return static_cast<int>(std::min(std::ceil(shuffle / gibibyte), max_reducers));
}

JobColumns::JobColumns(Cells header) : header_(std::move(header)) {
  for (const std::string& text : header_) {
    const ColumnHeading& heading = headings_.emplace_back(parse_heading(text));
    parameters_.push_back(find_parameter(get_column_parameters(), heading.name));
    if (!heading.name.empty()) index_by_name_.emplace(heading.name, headings_.size() - 1);
  }
}

/// A column named just `date` requires one named `time`. Otherwise the time of day could be in an unused
/// column.
bool JobColumns::has_submit() const {
  const std::string date_heading = to_lower_case(get_value(header_, "date"));
  return has_column("submit") || date_heading.contains("subm") || date_heading.contains("arriv") ||
         (has_column("date") && has_column("time"));
}

std::vector<std::string> JobColumns::validate() const {
  std::vector<std::string> missing_names = get_parameter_names(get_column_parameters());
  const std::string allowed_names = fmt::format("{}", fmt::join(missing_names, ", "));
  std::erase_if(missing_names, [&](const std::string& name) { return has_column(name); });
  std::vector<std::string> warnings;
  for (std::size_t index = 0; index < header_.size(); ++index) {
    const std::string& name = headings_[index].name;
    if (parameters_[index] != nullptr && index_by_name_.at(name) != index) {
      throw InputError(fmt::format("has two columns for {}: {} and {}; rename one", name,
                                   quote(get_value(header_, name)), quote(header_[index])));
    }
    if (header_[index].empty() || !(name.empty() || (name == "time" && has_column("submit")))) continue;
    if (const std::optional<std::string> suggested_name =
            find_misspelled_name(header_[index], missing_names)) {
      throw InputError(fmt::format("unknown column {}; did you mean '{}'? allowed: {}", quote(header_[index]),
                                   *suggested_name, allowed_names));
    }
    warnings.push_back(fmt::format("the column {} is not used", quote(header_[index])));
  }
  if (is_complete()) return warnings;
  throw InputError(fmt::format("the header {} has no column {}; rename a column, or start a title with #",
                               quote(fmt::format("{}", fmt::join(header_, ", "))),
                               has_submit() ? "'input', for the size of each job's input"
                                            : "'submit', for the time at which each job arrives"));
}

bool JobColumns::apply_unit_row(const Cells& cells) {
  const auto has_digit = [](const std::string& cell) { return std::ranges::any_of(cell, is_digit); };
  const auto has_unit = [&](const auto& column) {
    return !parse_unit(get_cell(cells, column.second), column.first).value_or("").empty();
  };
  if (std::ranges::any_of(cells, has_digit) || std::ranges::none_of(index_by_name_, has_unit)) return false;
  for (const auto& [name, index] : index_by_name_) {
    const std::string_view cell = get_cell(cells, index);
    const std::string unit = parse_unit(cell, name).value_or(std::string(cell));
    std::string& heading_unit = headings_[index].unit;
    if (!unit.empty() && !heading_unit.empty() && unit != heading_unit)
      throw InputError(
          fmt::format("the unit {} differs from that of {}", quote(cell), quote(header_[index])));
    if (!unit.empty()) heading_unit = unit;
  }
  return true;
}

std::string_view JobColumns::get_value(const Cells& cells, const std::string& name) const {
  const auto it = index_by_name_.find(name);
  return it == index_by_name_.end() ? std::string_view() : get_cell(cells, it->second);
}

std::string JobColumns::get_submit_text(const Cells& cells) const {
  const std::string_view date = get_value(cells, "date");
  const std::string_view time = get_value(cells, has_column("submit") ? "submit" : "time");
  const std::optional<Timestamp> clock =
      date.empty() || date.contains(':') ? std::nullopt : parse_timestamp(time);
  if (clock && !clock->has_date) return fmt::format("{} {}", date, time);
  return std::string(has_column("submit") ? time : date);
}

std::string JobColumns::get_submit_unit() const {
  const std::string& unit = headings_[index_by_name_.at(has_column("submit") ? "submit" : "date")].unit;
  return unit.empty() && has_column("gap") ? "s" : unit;
}

void JobColumns::observe_numbers(const Cells& cells, NumberFormat& format) const {
  for (std::size_t index = 0; index < std::min(cells.size(), parameters_.size()); ++index) {
    if (parameters_[index] != nullptr && parameters_[index]->is_number()) format.observe(cells[index]);
  }
}

JobSpec JobColumns::parse_job(const Cells& cells, const NumberFormat& format) const {
  if (cells.size() > header_.size()) {
    throw InputError(
        fmt::format("has {} columns, but the header has {}; quote a cell that contains the separator",
                    cells.size(), header_.size()));
  }
  Record record{get_job_parameter().fallback, {}};
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const Parameter* field = parameters_[index];
    if (field == nullptr || field->name == "submit" || cells[index].empty()) continue;
    const Value value = parse_cell(field->is_number() ? format.normalize(cells[index]) : cells[index], *field,
                                   headings_[index].unit);
    if (const auto* number = std::get_if<double>(&value)) record.numeric_fields[field->name] = *number;
    if (const auto* text = std::get_if<std::string>(&value))
      (field->name == "profile" ? record.name : record.string_fields[field->name]) = *text;
  }
  if (!record.numeric_fields.contains("input")) throw InputError("has no value for input");
  return build_job(record);
}

}  // namespace pherosweep
