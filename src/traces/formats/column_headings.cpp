#include "traces/formats/column_headings.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <ranges>
#include <regex>

#include "core/errors.hpp"
#include "core/string_utils.hpp"
#include "model/workload/workload.hpp"

namespace pherosweep {
namespace {

constexpr std::size_t max_heading_length = 100;

bool is_word_separator(char character) {
  return std::string_view(" \t_-.,:#*()[]{}").contains(character);
}

std::string remove_separators(std::string_view text) {
  std::string joined(text);
  std::erase_if(joined, is_word_separator);
  return joined;
}

/// Returns the column name for each alias. Aliases are in lower case and have no separators.
const std::map<std::string, std::string>& get_column_aliases() {
  using Parts = std::vector<std::string>;
  static const auto aliases = [] {
    std::map<std::string, std::string> names;
    const auto add_aliases = [&](const std::string& name, const Parts& prefixes, const Parts& stems,
                                 const Parts& suffixes) {
      for (const auto& [prefix, stem, suffix] : std::views::cartesian_product(prefixes, stems, suffixes))
        names.emplace(std::string(prefix).append(stem).append(suffix), name);
    };
    for (const Parameter* column : get_column_parameters())
      add_aliases(column->name, {"", "job"}, {remove_separators(column->name)}, {""});
    const Parts submit_stems{"submit", "submitted", "submission", "arrival", "arrive", "arrived"};
    add_aliases("submit", {"", "job"}, submit_stems, {"", "time", "at", "timestamp", "ts", "datetime"});
    add_aliases("date", {"", "job"}, submit_stems, {"date", "on"});
    add_aliases("date", {"", "date"}, {"submitted", "ofsubmission"}, {""});
    add_aliases("date", {""}, {"date"}, {""});
    add_aliases("time", {""}, {"time"}, {""});
    add_aliases("gap", {"", "submit", "interjob", "interjobsubmit"}, {"gap", "interarrival"}, {"", "time"});
    const Parts size_suffixes{"", "size", "datasize"};
    add_aliases("input", {"", "job", "total", "map"}, {"input"}, size_suffixes);
    add_aliases("shuffle", {"", "job", "total", "reduce"}, {"shuffle", "shuffled"}, size_suffixes);
    add_aliases("output", {"", "job", "total", "reduce"}, {"output"}, size_suffixes);
    add_aliases("reducers", {"", "total", "n", "num", "nr", "no", "noof", "numof", "numberof"},
                {"reducers", "reduces", "reducetasks"}, {"", "count"});
    add_aliases("reducers", {""}, {"reducer", "reduce"}, {"count"});
    add_aliases("queue", {"", "job"}, {"queue"}, {"name"});
    for (const std::string kind : {"map", "reduce"}) {
      add_aliases(kind + "_vcpus", {kind}, {"vcores", "cores", "cpus"}, {""});
      add_aliases(kind + "_memory", {kind}, {"mem"}, {""});
    }
    return names;
  }();
  return aliases;
}

std::string find_column_name(std::string_view alias) {
  const auto it = get_column_aliases().find(to_lower_case(alias));
  return it == get_column_aliases().end() ? "" : it->second;
}

std::string abbreviate_unit(const std::string& unit) {
  static const std::map<std::string, std::string> abbreviations{
      {"byte", "B"},       {"kilobyte", "kB"},   {"megabyte", "MB"},  {"gigabyte", "GB"},
      {"terabyte", "TB"},  {"petabyte", "PB"},   {"kibibyte", "KiB"}, {"mebibyte", "MiB"},
      {"gibibyte", "GiB"}, {"tebibyte", "TiB"},  {"kbyte", "kB"},     {"mbyte", "MB"},
      {"gbyte", "GB"},     {"tbyte", "TB"},      {"second", "s"},     {"sec", "s"},
      {"minute", "min"},   {"min", "min"},       {"hour", "h"},       {"hr", "h"},
      {"day", "d"},        {"msec", "ms"},       {"milli", "ms"},     {"millisecond", "ms"},
      {"usec", "us"},      {"µ", "us"},          {"μ", "us"},         {"microsecond", "us"},
      {"micro", "us"},     {"nanosecond", "ns"}, {"nano", "ns"},      {"percent", "%"},
      {"pct", "%"}};
  std::string singular = to_lower_case(unit);
  if (singular.ends_with('s')) singular.pop_back();
  const auto it = abbreviations.find(singular);
  return it == abbreviations.end() ? unit : it->second;
}

/// Splits `text` at separators and before the capitals of camel case. Returns the words in lower case.
std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  unsigned char previous = ' ';
  for (const char character : text) {
    const auto code = static_cast<unsigned char>(character);
    const bool starts_word = is_word_separator(static_cast<char>(previous)) ||
                             (std::islower(previous) != 0 && std::isupper(code) != 0);
    previous = code;
    if (is_word_separator(character)) continue;
    if (starts_word) words.emplace_back();
    words.back() += static_cast<char>(std::tolower(code));
  }
  return words;
}

/// `joined` has no separators, and may start or end with a unit.
ColumnHeading parse_unbracketed_heading(std::string_view joined) {
  for (std::size_t length = joined.size(); length > 0; --length) {
    const std::string_view prefix = joined.substr(0, length);
    const std::string_view suffix = joined.substr(length);
    for (const auto& [alias, unit_text] : {std::pair(prefix, suffix), std::pair(suffix, prefix)}) {
      const std::string name = find_column_name(alias);
      if (name.empty()) continue;
      if (const std::optional<std::string> unit = parse_unit(unit_text, name)) return {name, *unit};
    }
  }
  return {};
}

}  // namespace

const Parameters& get_column_parameters() {
  static const Parameters columns = [] {
    static const Parameter submit_parameter(
        {.name = "submit", .dimension = Dimension::time, .minimum = "0", .maximum = "100000 d", .help = ""});
    static const Parameter shuffle_parameter(
        {.name = "shuffle", .dimension = Dimension::size, .minimum = "0", .maximum = "1 PiB", .help = ""});
    static const Parameter output_parameter(
        {.name = "output", .dimension = Dimension::size, .minimum = "0", .maximum = "1 PiB", .help = ""});
    static const Parameter profile_parameter(
        {.name = "profile", .kind = Kind::choice, .choices = get_job_parameter().choices, .help = ""});
    Parameters parameters{&submit_parameter, &shuffle_parameter, &output_parameter, &profile_parameter};
    for (const Parameter* field : get_job_parameter().fields) {
      if (field->name != "submit" && field->name != "count" && field->name != "interval")
        parameters.push_back(field);
    }
    return parameters;
  }();
  return columns;
}

std::optional<std::string> parse_unit(std::string_view text, const std::string& name) try {
  static const std::regex time_unit_pattern("(?:/|in|epoch|unix|utc)*(.*?)(?:epoch|utc|since.*)?",
                                            std::regex::icase);
  static const std::regex other_unit_pattern("(?:/|in)?(.*)", std::regex::icase);
  static const std::regex per_second_pattern("(.*b)(?:pers|persec|persecond|/sec|s)", std::regex::icase);
  if (text.size() > max_heading_length) return std::nullopt;
  const Parameter* column = find_parameter(get_column_parameters(), name);
  const Dimension dimension = column == nullptr ? Dimension::time : column->dimension;
  const std::string joined = remove_separators(text);
  std::smatch match;
  if (!std::regex_match(joined, match, dimension == Dimension::time ? time_unit_pattern : other_unit_pattern))
    return std::nullopt;
  std::string unit = abbreviate_unit(match.str(1));
  if (unit.empty()) return unit;
  // Letter case distinguishes bits from bytes only in a rate: sizes are not given in bits.
  unit = dimension == Dimension::rate ? std::regex_replace(unit, per_second_pattern, "$1/s")
                                      : to_lower_case(unit);
  if (name == "submit" && (unit == "us" || unit == "ns")) return unit;
  if (column != nullptr && column->kind != Kind::real) return std::nullopt;
  parse_quantity("1 " + unit, dimension);
  return unit;
} catch (const InputError&) {
  return std::nullopt;
}

ColumnHeading parse_heading(std::string_view text) {
  if (text.size() > max_heading_length) return {};
  if (ColumnHeading heading = parse_unbracketed_heading(remove_separators(text)); !heading.name.empty())
    return heading;
  const std::size_t bracket_index = text.find_first_of("([");
  if (bracket_index == text.npos) return {};
  ColumnHeading heading = parse_unbracketed_heading(remove_separators(text.substr(0, bracket_index)));
  if (!heading.name.empty() && heading.unit.empty()) heading.unit = text.substr(bracket_index);
  return heading;
}

std::optional<std::string> find_misspelled_name(std::string_view text,
                                                const std::vector<std::string>& names) {
  if (text.size() > max_heading_length) return std::nullopt;
  const auto is_similar = [](const std::string& word, const std::string& expected) {
    return word.size() <= expected.size() + 2 && !suggest_closest_name(word, {expected}).empty();
  };
  for (const std::string& name : names) {
    std::vector<std::string> words = split_words(text.substr(0, text.find_first_of("([")));
    if (words.size() > 1 && parse_unit(words.back(), name)) words.pop_back();
    if (std::ranges::equal(words, split_words(name), is_similar)) return name;
  }
  return std::nullopt;
}

}  // namespace pherosweep
