#pragma once

#include <string>
#include <string_view>

namespace pherosweep {

inline constexpr std::string_view decimal_digits = "0123456789";

inline bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

inline bool starts_with_digit(std::string_view text) {
  return !text.empty() && is_digit(text.front());
}

/// Replaces the digits of other scripts, full-width forms and no-break spaces in UTF-8 `text` with their
/// ASCII equivalents, and removes direction marks. Other characters are kept.
std::string fold_to_ascii(std::string_view text);

/// Returns whether `cell` consists of digits, signs, exponents, decimal marks and thousands separators.
bool is_numeric(std::string_view cell);

/// The decimal mark of a table, inferred from the cells that are valid with only one of point and comma.
class NumberFormat {
 public:
  /// `separator` is the table's column separator. With a tab or a semicolon, which spreadsheets write in any
  /// locale, a point can be a thousands separator.
  explicit NumberFormat(char separator) : may_group_by_point_(separator == '\t' || separator == ';') {}

  /// Call for every numeric cell of the table before normalize().
  void observe(std::string_view cell);
  /// Returns "1234.5 GB" for "1.234,5 GB" or "1,234.5 GB", and `cell` itself if it does not start with a
  /// valid number. Throws InputError for a cell such as "1,234" if the observed cells do not determine the
  /// decimal mark.
  std::string normalize(std::string_view cell) const;

 private:
  bool may_group_by_point_;
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
};

}  // namespace pherosweep
