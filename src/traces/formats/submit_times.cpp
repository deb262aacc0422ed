#include "traces/formats/submit_times.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/enum_names.hpp"
#include "core/string_utils.hpp"
#include "traces/formats/column_headings.hpp"

namespace pherosweep {
namespace {

constexpr Seconds one_day{86400};

InputError make_time_error(std::string_view text) {
  return InputError{fmt::format(
      "submit: {} is not a time; allowed: seconds, a number with a unit, 10:30:00, or a date such as "
      "2024-05-01 10:30:00+02:00",
      quote(text))};
}

Seconds round_time(Seconds time, double steps_per_second) {
  return {std::round(time.value * steps_per_second) / steps_per_second};
}

/// Reads `number` as a Unix time, and infers its unit: the years 1980 to 2243 are disjoint ranges in seconds,
/// milliseconds, microseconds and nanoseconds.
std::optional<Seconds> read_epoch_time(double number) {
  for (const double units_per_second : {1.0, 1e3, 1e6, 1e9}) {
    const Seconds time{number / units_per_second};
    if (time > max_submit_time && time <= one_day * 100'000) return time;
  }
  return std::nullopt;
}

}  // namespace

SubmitTimes::Entry SubmitTimes::parse_numeric(const std::string& text, std::size_t line) const {
  static const Parameter& submit_parameter = *find_parameter(get_column_parameters(), "submit");
  const std::optional<double> number = parse_number(text);
  const bool is_unitless = number && unit_.empty();
  std::optional<Seconds> time = is_unitless ? read_epoch_time(*number) : std::nullopt;
  if (!time) {
    std::string quantity = number && !is_unitless ? fmt::format("{} {}", text, unit_) : text;
    if (number && (unit_ == "us" || unit_ == "ns"))
      quantity = fmt::format("{}", *number / (unit_ == "us" ? 1e6 : 1e9));
    time = Seconds{std::get<double>(submit_parameter.parse(quantity))};
  }
  if (*time <= max_submit_time)
    return {text, line, is_unitless ? Notation::unitless_number : Notation::duration, {time, time, time}};
  // A spreadsheet shows and saves a long number with six digits, as 1.71456E+12.
  if (number && text.find_first_of("eE") <= std::string_view("1.71456").size()) {
    throw InputError(fmt::format(
        "submit: {} is a time since 1970 that is rounded to six digits; save the column with all its digits",
        quote(text)));
  }
  // Spreadsheets store serial dates with millisecond precision.
  if (unit_ == "d") time = round_time(*time, 1e3);
  return {text, line, Notation::date, {time, time, time}};
}

SubmitTimes::Entry SubmitTimes::parse_clock(const std::string& text, std::size_t line,
                                            Timestamp timestamp) const {
  if (timestamp.has_date) return {text, line, Notation::date, timestamp.interpretations};
  const Seconds time = *timestamp.interpretations.front();
  const std::string unit = to_lower_case(unit_);
  if (!timestamp.has_seconds && unit.contains("m:ss") && !unit.contains('h')) {
    timestamp.interpretations.fill(Seconds{time.value / 60});
    return {text, line, Notation::duration, timestamp.interpretations};
  }
  return {text, line, time < one_day ? Notation::time_of_day : Notation::duration, timestamp.interpretations};
}

void SubmitTimes::add(const std::string& text, std::size_t line) {
  const std::optional<Timestamp> timestamp = parse_number(text) ? std::nullopt : parse_timestamp(text);
  const auto is_date_punctuation = [](char character) {
    return std::string_view(":/-. ").contains(character);
  };
  if (!timestamp && (text.find_first_of(":/") != text.npos ||
                     (!parse_number(text) && std::ranges::count_if(text, is_date_punctuation) > 2)))
    throw make_time_error(text);
  entries_.push_back(timestamp ? parse_clock(text, line, *timestamp) : parse_numeric(text, line));
  if ((entries_.front().notation == Notation::date) != (entries_.back().notation == Notation::date))
    throw InputError(fmt::format("submit: {} mixes dates with other times", quote(text)));
}

/// Returns each date's offset from the earliest, or an empty vector unless every date is valid in `order`.
/// Offsets are rounded to microseconds, the resolution of a date stored in a double.
std::vector<Seconds> SubmitTimes::get_offsets(DateOrder order) const {
  std::vector<Seconds> times;
  for (const Entry& entry : entries_) {
    if (!entry.interpretations[order]) return {};
    times.push_back(*entry.interpretations[order]);
  }
  const Seconds earliest = std::ranges::min(times);
  for (Seconds& time : times) time = round_time(time - earliest, 1e6);
  return times;
}

std::vector<Seconds> SubmitTimes::resolve_dates(const TextStream& stream) const {
  constexpr auto order_names = make_enum_names<DateOrder>({{day_month_year, "day/month/year"},
                                                           {month_day_year, "month/day/year"},
                                                           {year_month_day, "year/month/day"}});
  std::vector<Seconds> offsets;
  DateOrder selected_order = day_month_year;
  for (const DateOrder order : {day_month_year, month_day_year, year_month_day}) {
    std::vector<Seconds> candidate_offsets = get_offsets(order);
    if (candidate_offsets.empty() || candidate_offsets == offsets) continue;
    if (offsets.empty()) {
      offsets = std::move(candidate_offsets);
      selected_order = order;
      continue;
    }
    // 14/05/24 and 15/05/24 are a day apart, not the same day of 2014 and 2015.
    if (order == year_month_day && std::ranges::max(candidate_offsets) > std::ranges::max(offsets)) continue;
    const Entry& entry = *std::ranges::find_if(entries_, [&](const Entry& date) {
      return date.interpretations[order] != date.interpretations[selected_order];
    });
    throw stream.make_error_at(
        entry.line,
        fmt::format("submit: {} is ambiguous: the dates can be {} or {}; write them "
                    "with the year first, as 2024-05-01",
                    quote(entry.text), order_names.get_name(selected_order), order_names.get_name(order)));
  }
  if (!offsets.empty()) return offsets;
  const auto find_invalid = [&](DateOrder order) {
    return std::ranges::find_if(entries_, [&](const Entry& entry) { return !entry.interpretations[order]; });
  };
  const Entry& entry = *std::max(find_invalid(day_month_year), find_invalid(month_day_year));
  throw stream.make_error_at(entry.line,
                             fmt::format("submit: {} has day and month in another order than the dates "
                                         "above it; write all with the year first, as 2024-05-01",
                                         quote(entry.text)));
}

/// Throws InputError for a column of unitless numbers that are all plausible as dates.
void SubmitTimes::check_numeric_dates(const TextStream& stream) const {
  const auto are_all_within = [&](double minimum, double maximum) {
    return std::ranges::all_of(entries_, [&](const Entry& entry) {
      const double number = entry.interpretations.front()->value;
      return entry.notation == Notation::unitless_number && number >= minimum && number <= maximum;
    });
  };
  const auto make_error = [&](const char* interpretation, const char* hint) {
    return stream.make_error_at(
        entries_.front().line,
        fmt::format("submit: {} is ambiguous: the column can be seconds or {}; name it "
                    "'submit (s)' for seconds, or {}",
                    quote(entries_.front().text), interpretation, hint));
  };
  // Both ranges are the years 2000 to 2049.
  if (are_all_within(36'526, 54'789))
    throw make_error("a spreadsheet's serial dates", "'submit (days)' for serial dates");
  if (are_all_within(2000'01'01, 2049'12'31))
    throw make_error("dates as YYYYMMDD", "write dates as 2024-05-01");
}

/// Throws InputError for times of day that are out of order and jump by more than half a day between two
/// rows.
void SubmitTimes::check_midnight(const TextStream& stream) const {
  const auto get_time = [](const Entry& entry) { return *entry.interpretations.front(); };
  if (std::ranges::any_of(entries_,
                          [](const Entry& entry) { return entry.notation != Notation::time_of_day; }) ||
      std::ranges::is_sorted(entries_, {}, get_time))
    return;
  for (const auto& [previous, entry] : entries_ | std::views::pairwise) {
    if (std::abs((get_time(entry) - get_time(previous)).value) <= one_day.value / 2) continue;
    throw stream.make_error_at(
        entry.line,
        fmt::format(
            "submit: {} after {} is ambiguous: the times pass midnight, or the rows are out of order; add "
            "the date, as 2024-05-02 00:01:00, or count hours beyond 24, as 24:01:00, or sort the rows",
            quote(entry.text), quote(previous.text)));
  }
}

std::vector<Seconds> SubmitTimes::resolve(const TextStream& stream) const {
  if (entries_.empty()) return {};
  if (entries_.front().notation == Notation::date) return resolve_dates(stream);
  check_numeric_dates(stream);
  check_midnight(stream);
  std::vector<Seconds> times(entries_.size());
  std::ranges::transform(entries_, times.begin(),
                         [](const Entry& entry) { return *entry.interpretations.front(); });
  return times;
}

}  // namespace pherosweep
