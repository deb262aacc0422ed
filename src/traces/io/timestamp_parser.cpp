#include "traces/io/timestamp_parser.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <chrono>
#include <regex>
#include <string>
#include <vector>

#include "core/string_utils.hpp"
#include "traces/io/locale_text.hpp"

namespace pherosweep {
namespace {

struct TimeOfDay {
  double hours = 0;
  Seconds time{};  ///< in UTC, so it can be negative
  bool has_seconds = false;
};

/// Reads the time whose first colon is at `colon_index`, with its AM or PM and its time zone, and removes it
/// from `text`.
std::optional<TimeOfDay> extract_time(std::string& text, std::size_t colon_index) {
  static const std::regex pattern(
      R"((\d{1,4}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?(?![\d:.]))"
      R"((?: ?([ap])\.? ?m\.?)?(?: ?(?:z|utc|gmt))?(?: ?([+-])(\d\d?)(?::?(\d\d))?)?)");
  std::size_t start = colon_index;
  while (start > 0 && is_digit(text[start - 1])) --start;
  std::smatch match;
  if (!std::regex_search(text.cbegin() + static_cast<std::ptrdiff_t>(start), text.cend(), match, pattern,
                         std::regex_constants::match_continuous))
    return std::nullopt;
  const auto get_number = [&](std::size_t group) {
    return parse_number(boost::replace_all_copy(match.str(group), ",", ".")).value_or(0);
  };
  double hours = get_number(1);
  if (match[4].matched && hours > 12) return std::nullopt;
  if (match[4].matched) hours = std::fmod(hours, 12) + (match[4] == "p" ? 12 : 0);
  const double zone_offset = (match[5] == "-" ? -1 : 1) * (get_number(6) * 3600 + get_number(7) * 60);
  const TimeOfDay time{
      hours, {hours * 3600 + get_number(2) * 60 + get_number(3) - zone_offset}, match[3].matched};
  text.replace(start, static_cast<std::size_t>(match.length()), " ");
  return time;
}

struct DateFields {
  std::vector<std::string> numbers;
  int month = 0;  ///< 1-based, if the date has a month name; otherwise 0
};

/// Returns the 1-based index of the element of `names` that `word` abbreviates to at least three letters, or
/// 0.
int find_name(std::string_view word, std::initializer_list<std::string_view> names) {
  const auto* it = std::ranges::find_if(names, [&](std::string_view name) { return name.starts_with(word); });
  return word.size() < 3 || it == names.end() ? 0 : static_cast<int>(it - names.begin()) + 1;
}

std::optional<DateFields> split_date(std::string_view text) {
  constexpr std::array ignored_tokens{"t", "at", "st", "nd", "rd", "th", "年", "月", "日", "년", "월", "일"};
  const auto is_punctuation = [](char character) { return std::string_view(" ,./-").contains(character); };
  DateFields fields;
  for (const auto* it = text.begin();
       (it = std::find_if_not(it, text.end(), is_punctuation)) != text.end();) {
    const std::string_view token(it, std::find_if(it, text.end(), [&](char character) {
                                   return is_punctuation(character) || is_digit(character) != is_digit(*it);
                                 }));
    it = token.end();
    if (starts_with_digit(token) && token.size() <= 4) {
      fields.numbers.emplace_back(token);
    } else if (const int month =
                   find_name(token, {"january", "february", "march", "april", "may", "june", "july", "august",
                                     "september", "october", "november", "december"})) {
      if (std::exchange(fields.month, month) != 0) return std::nullopt;
    } else if (!std::ranges::contains(ignored_tokens, token) &&
               find_name(token, {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday",
                                 "sunday"}) == 0) {
      return std::nullopt;
    }
  }
  return fields;
}

std::optional<Seconds> to_epoch_seconds(const std::string& year, const std::string& month,
                                        const std::string& day) {
  if ((year.size() != 2 && year.size() != 4) || month.size() > 2 || day.size() > 2) return std::nullopt;
  int full_year = std::stoi(year);
  if (year.size() == 2) full_year += full_year < 70 ? 2000 : 1900;
  const auto date = std::chrono::year(full_year) / std::stoi(month) / std::stoi(day);
  if (!date.ok() || full_year < 1970 || full_year > 2200) return std::nullopt;
  return Seconds{86400.0 * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count())};
}

DateInterpretations read_date(const DateFields& fields, bool has_dots) {
  const std::vector<std::string>& numbers = fields.numbers;
  if (numbers.size() != (fields.month == 0 ? 3 : 2)) return {};
  const bool is_year_first = numbers.front().size() == 4;
  std::optional<Seconds> date;
  if (fields.month != 0) {
    date = to_epoch_seconds(numbers[is_year_first ? 0 : 1], std::to_string(fields.month),
                            numbers[is_year_first ? 1 : 0]);
    return {date, date, date};
  }
  date = to_epoch_seconds(numbers[0], numbers[1], numbers[2]);
  if (is_year_first) return {date, date, date};
  // No locale writes the month first in a dot-separated date.
  return {to_epoch_seconds(numbers[2], numbers[1], numbers[0]),
          has_dots ? std::nullopt : to_epoch_seconds(numbers[2], numbers[0], numbers[1]), date};
}

}  // namespace

std::optional<Timestamp> parse_timestamp(std::string_view text) {
  constexpr std::size_t max_length = 64;
  if (text.size() > max_length) return std::nullopt;
  std::string date_text = to_lower_case(text);
  const std::size_t colon_index = date_text.find(':');
  const std::optional<TimeOfDay> time =
      colon_index == date_text.npos ? TimeOfDay{} : extract_time(date_text, colon_index);
  if (!time) return std::nullopt;
  Timestamp timestamp{.has_date = !trim(date_text).empty(), .has_seconds = time->has_seconds};
  if (!timestamp.has_date) {
    timestamp.interpretations.fill(time->time);
    return colon_index != date_text.npos && time->time.value >= 0 ? std::optional(timestamp) : std::nullopt;
  }
  const std::optional<DateFields> fields = split_date(date_text);
  if (!fields || time->hours > 24) return std::nullopt;
  timestamp.interpretations = read_date(*fields, date_text.contains('.'));
  if (timestamp.interpretations == DateInterpretations{}) return std::nullopt;
  for (std::optional<Seconds>& interpretation : timestamp.interpretations) {
    if (interpretation) *interpretation += time->time;
  }
  return timestamp;
}

}  // namespace pherosweep
