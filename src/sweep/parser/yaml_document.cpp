#include "sweep/parser/yaml_document.hpp"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <iterator>
#include <set>
#include <utility>

#include "core/string_utils.hpp"

namespace pherosweep {
namespace {

constexpr std::size_t max_values = 1'000'000;
constexpr std::size_t max_characters = std::size_t{64} << 20;
constexpr int max_nesting_depth = 80;

std::string format_value_limit_message() {
  return fmt::format("the file has more than the limit of {} values, with its aliases expanded", max_values);
}

/// yaml-cpp treats neither a lone CR as a line break, nor a no-break space (common in pasted text) as a
/// space.
std::string normalize_whitespace(std::string_view text) {
  std::string lines;
  while (!text.empty()) (lines += consume_line(text)) += '\n';
  std::string normalized_text;
  boost::replace_all_copy(std::back_inserter(normalized_text), lines, "\u00a0", " ");
  return normalized_text;
}

}  // namespace

YamlDocument::YamlDocument(const std::string& text, std::string name, bool has_line_numbers,
                           std::filesystem::path base_directory)
    : name_(std::move(name)),
      has_line_numbers_(has_line_numbers),
      base_directory_(std::move(base_directory)) {
  // This check precedes parsing, because parsing `max_values` values takes seconds and a gigabyte of memory.
  const auto is_value_delimiter = [](char character) {
    return character == ',' || character == '[' || character == '{';
  };
  if (std::cmp_greater(std::count_if(text.begin(), text.end(), is_value_delimiter), max_values)) {
    throw InputError(fmt::format("{}: {}", name_, format_value_limit_message()));
  }
  try {
    for (const YAML::Node& document : YAML::LoadAll(normalize_whitespace(text))) {
      if (document.IsNull()) continue;
      if (!root_.IsNull())
        throw make_error(document, "a second YAML document begins; a file holds one sweep");
      root_.reset(document);
    }
  } catch (const YAML::DeepRecursion& error) {
    throw InputError(fmt::format("{}: is nested too deeply", get_location(error.mark)));
  } catch (const YAML::Exception& error) {
    const char* hint = text.contains("\n\t") ? "; indent with spaces, since YAML forbids tabs there" : "";
    throw InputError(fmt::format("{}: is not valid YAML: {}{}", get_location(error.mark), error.msg, hint));
  }
  ExpandedSize expanded_size;
  check_expanded_size(root_, 0, expanded_size);
}

std::string YamlDocument::get_location(const YAML::Mark& mark) const {
  return has_line_numbers_ && !mark.is_null() ? fmt::format("{}:{}", name_, mark.line + 1) : name_;
}

void YamlDocument::check_expanded_size(const YAML::Node& node, int depth, ExpandedSize& expanded_size) const {
  if (depth > max_nesting_depth) {
    throw make_error(node, fmt::format("is nested more than the limit of {} deep, with its aliases expanded",
                                       max_nesting_depth));
  }
  expanded_size.character_count += node.Scalar().size();
  if (expanded_size.character_count > max_characters) {
    throw make_error(
        node, fmt::format("the file has more than the limit of {} MiB of text, with its aliases expanded",
                          max_characters >> 20));
  }
  expanded_size.value_count += node.size();
  if (expanded_size.value_count > max_values) throw make_error(node, format_value_limit_message());
  for (const auto& child : node) {
    if (node.IsMap()) check_expanded_size(child.first, depth + 1, expanded_size);
    check_expanded_size(node.IsMap() ? child.second : child, depth + 1, expanded_size);
  }
}

std::vector<YamlDocument::Entry> YamlDocument::get_entries(const YAML::Node& mapping,
                                                           const std::string& description) const {
  if (mapping.IsNull()) return {};
  if (!mapping.IsMap()) {
    throw make_error(mapping, fmt::format("{} is {}; allowed: lines of 'name: value'", description,
                                          describe_node(mapping)));
  }
  std::vector<Entry> result;
  std::vector<YAML::Node> merged_mappings;
  std::set<std::string> names;
  for (const auto& entry : mapping) {
    if (!entry.first.IsScalar()) {
      throw make_error(entry.first, fmt::format("a key is {}; allowed: a name", describe_node(entry.first)));
    }
    const std::string name = to_lower_case(trim(entry.first.Scalar()));
    if (!names.insert(name).second) {
      throw make_error(entry.first, fmt::format("{} is given twice", describe_node(entry.first)));
    }
    if (name == "<<") {
      merged_mappings = get_items(entry.second);
    } else {
      result.push_back({name, entry.first, entry.second});
    }
  }
  for (const YAML::Node& merged_mapping : merged_mappings) {
    for (const Entry& entry : get_entries(merged_mapping, "<<")) {
      if (names.insert(entry.name).second) result.push_back(entry);
    }
  }
  return result;
}

YamlDocument::Fields YamlDocument::get_fields(const YAML::Node& mapping, const std::string& description,
                                              const std::vector<std::string>& allowed_keys) const {
  Fields result;
  for (const Entry& entry : get_entries(mapping, description)) {
    if (!std::ranges::contains(allowed_keys, entry.name)) {
      throw make_error(entry.key,
                       make_unknown_name_error("key of " + description, entry.name, allowed_keys).what());
    }
    result.emplace(entry.name, entry.value);
  }
  return result;
}

std::vector<YAML::Node> get_items(const YAML::Node& node) {
  if (!node.IsSequence()) return {node};
  return {node.begin(), node.end()};
}

std::string describe_node(const YAML::Node& node) {
  if (node.IsScalar()) return quote(node.Scalar());
  if (node.IsNull()) return "empty";
  return node.IsMap() ? "a mapping" : "a list";
}

}  // namespace pherosweep
