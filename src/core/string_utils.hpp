#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace pherosweep {

std::string to_lower_case(std::string_view text);
std::string_view trim(std::string_view text);
/// Returns `text` with a space for each control character, so that user input cannot inject terminal escape
/// sequences.
std::string replace_control_characters(std::string_view text);

/// Returns a string such as "1 run" or "2 runs".
std::string format_count(std::size_t count, std::string_view noun);

/// Returns the value of `text`, or nullopt unless all of `text` is one finite number.
std::optional<double> parse_number(std::string_view text);

double round_to_significant_digits(double number, int digit_count);

/// Removes the first line from `text` and returns it without its LF, CR or CR LF.
std::string_view consume_line(std::string_view& text);

/// Returns the length of the longest prefix of `text` that is valid UTF-8 without a null character.
std::size_t get_valid_utf8_length(std::string_view text);
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace pherosweep
