#include "core/string_utils.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <cctype>
#include <charconv>
#include <cmath>
#include <system_error>

namespace pherosweep {

std::string to_lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(),
                         [](unsigned char character) { return static_cast<char>(std::tolower(character)); });
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view whitespace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(whitespace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(whitespace) - first + 1);
}

std::string replace_control_characters(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](unsigned char character) { return std::iscntrl(character) != 0; }, ' ');
  return result;
}

std::string format_count(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<double> parse_number(std::string_view text) {
  // std::from_chars accepts a minus sign but no plus sign.
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const auto [parse_end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || parse_end != text.end() || !std::isfinite(number)) return std::nullopt;
  return number + 0.0;  // Normalizes -0 to 0, so that equal values have one representation.
}

double round_to_significant_digits(double number, int digit_count) {
  std::array<char, 32> buffer{};
  const char* end =
      std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::scientific, digit_count - 1).ptr;
  std::from_chars(buffer.data(), end, number);
  return number;
}

std::string_view consume_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, [](char character) {
                                return character == '\n' || character == '\r';
                              }));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return line;
}

std::size_t get_valid_utf8_length(std::string_view text) {
  for (const auto* it = text.begin(); it != text.end();) {
    const auto* sequence_start = it;
    const auto code_point = boost::locale::utf::utf_traits<char>::decode(it, text.end());
    if (code_point == 0 || !boost::locale::utf::is_valid_codepoint(code_point))
      return static_cast<std::size_t>(sequence_start - text.begin());
  }
  return text.size();
}

}  // namespace pherosweep
