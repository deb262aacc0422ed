#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/units.hpp"

namespace pherosweep {

/// The possible field orders of a numeric date.
enum DateOrder : std::size_t { day_month_year, month_day_year, year_month_day, date_order_count };

/// A value for each DateOrder in which the text is a valid date.
using DateInterpretations = std::array<std::optional<Seconds>, date_order_count>;

struct Timestamp {
  bool has_date = false;
  bool has_seconds = false;
  /// Seconds since 1970 in UTC, or since 0:00 without a date. All are equal if the text is unambiguous.
  DateInterpretations interpretations{};
};

/// Reads a date, a time or both, as ISO 8601, spreadsheets and `date` write them:
/// "2024-05-01T10:30:00+02:00", "5/1/24 10:30 AM", "01.05.2024", "1 May 2024 10:30", "26:00:00". Years are
/// 1970 to 2200.
std::optional<Timestamp> parse_timestamp(std::string_view text);

}  // namespace pherosweep
