#include "traces/io/locale_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <optional>
#include <ranges>

#include "core/errors.hpp"
#include "core/string_utils.hpp"

namespace pherosweep {
namespace {

/// Returns '\0' for a character to remove, and nullopt for one without an ASCII equivalent.
std::optional<char> find_ascii_equivalent(char32_t code_point) {
  // The digit zero of the Arabic, Persian, Indic and South-East Asian scripts.
  constexpr std::array<char32_t, 17> zeros{0x660, 0x6F0, 0x966, 0x9E6, 0xA66, 0xAE6,  0xB66,  0xBE6, 0xC66,
                                           0xCE6, 0xD66, 0xE50, 0xED0, 0xF20, 0x1040, 0x1090, 0x17E0};
  for (const char32_t zero : zeros) {
    if (code_point >= zero && code_point <= zero + 9) return static_cast<char>('0' + (code_point - zero));
  }
  if (code_point >= 0xFF01 && code_point <= 0xFF5E) return static_cast<char>('!' + (code_point - 0xFF01));
  if (std::u32string_view(U"\u00A0\u2009\u202F\u3000").contains(code_point)) return ' ';
  if (code_point == 0x2019) return '\'';
  if (code_point == 0x66B) return '.';
  const bool is_direction_mark =
      (code_point >= 0x200B && code_point <= 0x200F) || (code_point >= 0x202A && code_point <= 0x202E);
  return is_direction_mark || code_point == 0xFEFF ? std::optional('\0') : std::nullopt;
}

bool has_only_digits(std::string_view text) {
  return std::ranges::all_of(text, is_digit);
}

/// Returns whether `integer` consists of groups of three digits, joined by one kind of thousands separator.
bool is_grouped(std::string_view integer) {
  const std::size_t first_length = integer.find_first_not_of(decimal_digits);
  if (first_length < 1 || first_length > 3 || integer.front() == '0') return false;
  return std::ranges::all_of(integer.substr(first_length + 1) | std::views::split(integer[first_length]),
                             [](const auto& group) {
                               return group.size() == 3 && has_only_digits(std::string_view(group));
                             }) &&
         is_digit(integer.back());
}

/// Returns `cell` with a decimal point and no thousands separator, if its number is valid with
/// `decimal_mark`.
std::optional<std::string> read_with_decimal_mark(std::string_view cell, char decimal_mark) {
  const std::string_view number = trim(cell.substr(0, cell.find_first_not_of("0123456789.,' ")));
  const std::string_view suffix = cell.substr(number.size());
  const std::string_view integer = number.substr(0, number.find(decimal_mark));
  const std::string_view fraction = number.substr(std::min(integer.size() + 1, number.size()));
  const bool has_exponent = suffix.starts_with('e') || suffix.starts_with('E');
  if (!has_only_digits(fraction) || !(has_only_digits(integer) || (!has_exponent && is_grouped(integer))))
    return std::nullopt;
  std::string normalized_number;
  std::ranges::copy_if(integer, std::back_inserter(normalized_number), is_digit);
  if (integer.size() < number.size()) normalized_number.append(".").append(fraction);
  return normalized_number.append(suffix);
}

}  // namespace

std::string fold_to_ascii(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (const auto* it = text.begin(); it != text.end();) {
    const auto* sequence_start = it;
    const char32_t code_point = boost::locale::utf::utf_traits<char>::decode(it, text.end());
    const std::optional<char> ascii = code_point < 0x80 ? std::nullopt : find_ascii_equivalent(code_point);
    if (!ascii) result.append(sequence_start, it);
    if (ascii && *ascii != '\0') result += *ascii;
  }
  return result;
}

bool is_numeric(std::string_view cell) {
  return std::ranges::any_of(cell, is_digit) && cell.find_first_not_of("0123456789.,' +-eE") == cell.npos &&
         (parse_number(cell) || !cell.contains('-'));
}

void NumberFormat::observe(std::string_view cell) {
  if (has_only_digits(cell)) return;
  const bool is_valid_with_point = read_with_decimal_mark(cell, '.').has_value();
  const bool is_valid_with_comma = read_with_decimal_mark(cell, ',').has_value();
  if (is_valid_with_point != is_valid_with_comma)
    (is_valid_with_point ? has_decimal_point_ : has_decimal_comma_) = true;
}

std::string NumberFormat::normalize(std::string_view cell) const {
  if (has_only_digits(cell)) return std::string(cell);
  const std::optional<std::string> with_point = read_with_decimal_mark(cell, '.');
  const std::optional<std::string> with_comma = read_with_decimal_mark(cell, ',');
  if (!with_point || !with_comma || with_point == with_comma)
    return with_point.value_or(with_comma.value_or(std::string(cell)));
  if (has_decimal_point_ != has_decimal_comma_) return has_decimal_point_ ? *with_point : *with_comma;
  const std::size_t mark_index = cell.find_first_of(".,");
  const bool is_point = cell[mark_index] == '.';
  if (is_point && !may_group_by_point_ && !has_decimal_comma_) return *with_point;
  std::string decimal = is_point ? *with_point : *with_comma;
  throw InputError(
      fmt::format("{} is ambiguous: its {} is a decimal mark or a thousands separator; write {} or {}",
                  quote(cell), is_point ? "point" : "comma", quote(decimal.insert(mark_index + 4, "0")),
                  quote(is_point ? *with_comma : *with_point)));
}

}  // namespace pherosweep
