#include "core/errors.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/string_utils.hpp"

namespace pherosweep {
namespace {

constexpr std::size_t max_quote_length = 200;

bool is_utf8_continuation_byte(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

std::size_t compute_edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::ranges::iota(row, 0);
  for (const char character : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t substitution_cost = diagonal + (character == to[column - 1] ? 0 : 1);
      diagonal =
          std::exchange(row[column], std::min({substitution_cost, row[column] + 1, row[column - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string suggest_closest_name(std::string_view name, const std::vector<std::string>& valid_names) {
  name = name.substr(0, max_quote_length);
  std::string suggestion;
  std::size_t min_distance = name.size() / 3 + 2;
  for (const std::string& candidate : valid_names) {
    const std::size_t distance =
        candidate.ends_with(fmt::format(".{}", name)) ? 1 : compute_edit_distance(name, candidate);
    if (distance >= min_distance) continue;
    min_distance = distance;
    suggestion = fmt::format("did you mean '{}'? ", candidate);
  }
  return suggestion;
}

InputError make_unknown_name_error(std::string_view category, std::string_view name,
                                   const std::vector<std::string>& valid_names) {
  return InputError{fmt::format("unknown {} {}; {}allowed: {}", category, quote(name),
                                suggest_closest_name(name, valid_names), fmt::join(valid_names, ", "))};
}

std::string quote(std::string_view text) {
  std::size_t length = std::min(text.size(), max_quote_length);
  while (length > 0 && length < text.size() && is_utf8_continuation_byte(text[length])) --length;
  return fmt::format("'{}{}'", replace_control_characters(text.substr(0, length)),
                     length < text.size() ? "..." : "");
}

}  // namespace pherosweep
