#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cmath>
#include <set>
#include <span>

#include "core/string_utils.hpp"
#include "traces/formats/iostat_report.hpp"
#include "traces/io/locale_text.hpp"

namespace pherosweep {
namespace {

using Tokens = std::vector<std::string>;

struct IostatLine {
  std::size_t number = 0;
  std::string text{};  ///< in lower case and folded to ASCII; empty at the end of the file
  Tokens tokens{};
  bool follows_empty_line = false;
};

enum class IostatTable { none, cpu, device_first, device_last };

IostatTable classify_header(const Tokens& tokens) {
  const auto is_device = [](const std::string& token) { return token == "device" || token == "device:"; };
  const auto is_rate = [](const std::string& token) {
    return token.ends_with("/s") || token == "tps" || token == "%util";
  };
  if (tokens.size() < 2) return IostatTable::none;
  if (tokens.front().starts_with("avg-cpu")) return IostatTable::cpu;
  if (std::ranges::none_of(tokens, is_rate)) return IostatTable::none;
  if (is_device(tokens.front())) return IostatTable::device_first;
  return is_device(tokens.back()) ? IostatTable::device_last : IostatTable::none;
}

struct IostatValue {
  double number;
  std::optional<double> unit_size;
};

/// Some locales write decimal commas, and `iostat -h` appends % or a binary prefix.
std::optional<IostatValue> parse_iostat_value(std::string token) {
  const std::size_t unit_exponent = std::string_view("bkmgtp").find(token.back());
  if (unit_exponent != token.npos || token.ends_with('%')) token.pop_back();
  std::ranges::replace(token, ',', '.');
  const std::optional<double> number = parse_number(token);
  if (!number || *number < 0) return std::nullopt;
  return IostatValue{*number, unit_exponent == token.npos
                                  ? std::nullopt
                                  : std::optional(std::ldexp(1.0, 10 * static_cast<int>(unit_exponent)))};
}

class IostatTextReader {
 public:
  std::vector<IostatReport> reports;

  void read_line(const IostatLine& line, const IostatLine& next_line) {
    if (const IostatTable table = classify_header(line.tokens); table != IostatTable::none)
      return read_header(line, table);
    if (line.tokens.front() == "linux") {
      is_after_banner_ = true;
      table_ = IostatTable::none;
    } else if (is_between_tables(line, next_line)) {
      if (const std::optional<double> clock = parse_iostat_clock(line.text)) start_report(line.number, clock);
      table_ = IostatTable::none;
    } else {
      read_row(line.tokens);
    }
  }

 private:
  void start_report(std::size_t line, std::optional<double> clock) {
    reports.push_back({line, std::exchange(is_after_banner_, false), clock});
    seen_headers_.clear();
  }

  /// Returns whether `line` is a timestamp or other text, rather than a valid or malformed table row.
  bool is_between_tables(const IostatLine& line, const IostatLine& next_line) const {
    if (table_ == IostatTable::none) return true;
    const auto value_count = static_cast<std::size_t>(std::ranges::count_if(
        line.tokens, [](const std::string& token) { return parse_iostat_value(token).has_value(); }));
    if (value_count >= columns_.size() && line.tokens.size() <= columns_.size() + 1) return false;
    const bool precedes_header =
        next_line.tokens.empty() || classify_header(next_line.tokens) != IostatTable::none;
    return (line.text.contains(':') && parse_iostat_clock(line.text)) ||
           (line.follows_empty_line && precedes_header);
  }

  /// Without timestamps, a report starts where a header repeats.
  void read_header(const IostatLine& line, IostatTable table) {
    if (is_after_banner_ || seen_headers_.contains(line.tokens)) start_report(line.number, std::nullopt);
    seen_headers_.insert(line.tokens);
    table_ = table;
    columns_ = line.tokens;
    columns_.erase(table == IostatTable::device_last ? columns_.end() - 1 : columns_.begin());
    wrapped_device_.clear();
  }

  void read_row(std::span<const std::string> tokens) {
    std::string device = std::exchange(wrapped_device_, "");
    // In older versions of iostat, a long device name or the option -h puts the name on a line of its own.
    if (table_ == IostatTable::device_first && device.empty() && tokens.size() == 1) {
      wrapped_device_ = tokens.front();
      return;
    }
    if (table_ != IostatTable::cpu && device.empty()) {
      device = table_ == IostatTable::device_first ? tokens.front() : tokens.back();
      tokens = tokens.subspan(table_ == IostatTable::device_first ? 1 : 0, tokens.size() - 1);
    }
    if (tokens.size() != columns_.size())
      throw InputError(fmt::format("has {} values under {} headings", tokens.size(), columns_.size()));
    IostatReport& report = reports.back();
    for (std::size_t index = 0; index < tokens.size(); ++index) {
      const std::optional<IostatValue> value = parse_iostat_value(tokens[index]);
      if (!value)
        throw InputError(fmt::format("{} is {}; allowed: a non-negative number",
                                     replace_control_characters(columns_[index]), quote(tokens[index])));
      table_ == IostatTable::cpu
          ? report.add_cpu_value(columns_[index], value->number)
          : report.add_device_value(device, columns_[index], value->number, value->unit_size);
    }
    ++report.row_count;
    if (table_ == IostatTable::cpu) table_ = IostatTable::none;
  }

  IostatTable table_ = IostatTable::none;
  Tokens columns_;
  std::set<Tokens> seen_headers_;
  std::string wrapped_device_;
  bool is_after_banner_ = true;
};

/// Removes and returns the next line of `text` that is neither empty nor a comment.
IostatLine consume_iostat_line(std::string_view& text, std::size_t previous_number) {
  IostatLine line{.number = previous_number};
  while (!text.empty() && line.tokens.empty()) {
    ++line.number;
    line.text = to_lower_case(trim(fold_to_ascii(consume_line(text))));
    if (line.text.empty() || line.text.starts_with('#') || line.text.starts_with("```")) {
      line.follows_empty_line = true;
    } else {
      boost::split(line.tokens, line.text, boost::is_any_of(" \t"), boost::token_compress_on);
    }
  }
  return line;
}

}  // namespace

std::vector<IostatReport> read_iostat_text(std::string_view text, const std::string& file_name) {
  const bool ends_in_mid_line = !text.ends_with('\n') && !text.ends_with('\r');
  IostatTextReader reader;
  for (IostatLine line = consume_iostat_line(text, 0); !line.tokens.empty();) {
    const bool is_truncated = text.empty() && ends_in_mid_line;
    IostatLine next_line = consume_iostat_line(text, line.number);
    try {
      reader.read_line(line, next_line);
    } catch (const InputError& error) {
      if (!is_truncated) throw make_iostat_error(file_name, line.number, error.what());
    }
    line = std::move(next_line);
  }
  std::vector<IostatReport>& reports = reader.reports;
  if (reports.size() > 1 && reports.back().row_count < reports[reports.size() - 2].row_count)
    reports.pop_back();
  return std::move(reports);
}

}  // namespace pherosweep
