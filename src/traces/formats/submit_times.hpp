#pragma once

#include <string>
#include <vector>

#include "traces/io/text_stream.hpp"
#include "traces/io/timestamp_parser.hpp"

namespace pherosweep {

inline constexpr Seconds max_submit_time{10 * 365 * 86400.0};

/// The `submit` column of a table. The order of day and month, and the meaning of a unitless number, are
/// inferred from the whole column.
class SubmitTimes {
 public:
  /// `unit` is the unit in the column's heading, or empty.
  explicit SubmitTimes(std::string unit) : unit_(std::move(unit)) {}

  /// A number in `text` must have a decimal point and no thousands separator. Throws InputError if `text` is
  /// not a time.
  void add(const std::string& text, std::size_t line);
  /// Returns a time for each call of add(). Dates become offsets from the earliest date. Throws InputError,
  /// located in `stream`, if the column is ambiguous.
  std::vector<Seconds> resolve(const TextStream& stream) const;

 private:
  enum class Notation { unitless_number, duration, time_of_day, date };
  struct Entry {
    std::string text;
    std::size_t line;
    Notation notation;
    DateInterpretations interpretations;
  };

  Entry parse_numeric(const std::string& text, std::size_t line) const;
  Entry parse_clock(const std::string& text, std::size_t line, Timestamp timestamp) const;
  std::vector<Seconds> get_offsets(DateOrder order) const;
  std::vector<Seconds> resolve_dates(const TextStream& stream) const;
  void check_numeric_dates(const TextStream& stream) const;
  void check_midnight(const TextStream& stream) const;

  std::string unit_;
  std::vector<Entry> entries_;
};

}  // namespace pherosweep
