#include "sweep/parser/yaml_values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "core/string_utils.hpp"

namespace pherosweep {
namespace {

using Entries = std::vector<YamlDocument::Entry>;

const Parameter weight_parameter({.name = "weight",
                                  .minimum = "0",
                                  .maximum = "1000000000",
                                  .help = "Relative weight of an entry of a mix."});

InputError make_type_error(const YamlDocument& document, const Parameter& parameter, const YAML::Node& node,
                           const YAML::Node& key) {
  const char* hint =
      node.IsSequence() && node.size() > 0 ? " (to try several values, list them under 'sweep')" : "";
  return document.make_error(node.IsNull() ? key : node,
                             fmt::format("{} is {}{}; allowed: {}", parameter.name, describe_node(node), hint,
                                         parameter.describe_allowed_values()));
}

std::string read_record_name(const YamlDocument& document, const YamlDocument::Entry& entry) {
  if (is_valid_name(entry.name)) return entry.name;
  throw document.make_error(entry.key, fmt::format("the name {} is not a word; allowed: {}",
                                                   describe_node(entry.key), valid_name_characters));
}

Record read_record(const YamlDocument& document, const Parameter& parameter, std::string name,
                   const Entries& entries) {
  Record record{std::move(name), {}};
  for (const auto& entry : entries) {
    const Parameter* field = find_parameter(parameter.fields, entry.name);
    if (field == nullptr) {
      throw document.make_error(entry.key, make_unknown_name_error("field of " + parameter.name, entry.name,
                                                                   get_parameter_names(parameter.fields))
                                               .what());
    }
    const Value value = read_value(document, *field, entry.value, entry.key);
    if (const auto* number = std::get_if<double>(&value)) record.numeric_fields[field->name] = *number;
    if (const auto* text = std::get_if<std::string>(&value)) record.string_fields[field->name] = *text;
  }
  return record;
}

Records read_mix(const YamlDocument& document, const Parameter& parameter, const YAML::Node& node) {
  Records records;
  for (const auto& entry : document.get_entries(node, parameter.name)) {
    records.push_back(
        {read_record_name(document, entry),
         {{weight_parameter.name, read_number(document, weight_parameter, entry.value, entry.key)}}});
  }
  return records;
}

/// Reads a mix in the format of results files, such as small=3,large=1, or a single name with weight 1.
Records read_mix_text(const Parameter& parameter, const std::string& text, const std::string& location) {
  const std::string pairs = text.contains('=') ? text : text + "=1";
  const YamlDocument mapping(fmt::format("{{{}}}", boost::replace_all_copy(pairs, "=", ": ")), location,
                             false);
  return read_mix(mapping, parameter, mapping.get_root());
}

Records read_table(const YamlDocument& document, const Parameter& parameter, const YAML::Node& node) {
  Records records;
  for (const auto& entry : document.get_entries(node, parameter.name)) {
    records.push_back(read_record(document, parameter, read_record_name(document, entry),
                                  document.get_entries(entry.value, entry.name)));
    for (const Parameter* field : parameter.fields) {
      if (!field->fallback.empty() || get_numeric_field(records.back(), *field)) continue;
      throw document.make_error(
          entry.key, fmt::format("{}: {} lacks '{}'; allowed: {}", parameter.name, describe_node(entry.key),
                                 field->name, field->describe_allowed_values()));
    }
  }
  return records;
}

Value read_curve(const YamlDocument& document, const Parameter& parameter, const YAML::Node& node) {
  std::vector<std::string> points;
  for (const YAML::Node& item : node) {
    if (!item.IsScalar()) throw make_type_error(document, parameter, item, node);
    points.push_back(item.Scalar());
  }
  return with_error_context(document.get_location(node),
                            [&] { return parameter.parse(fmt::format("{}", fmt::join(points, ";"))); });
}

/// Reads `item`: a choice of `parameter`, or a mapping whose `profile` is one. A mapping without `profile`
/// uses the parameter's default.
Record read_list_item(const YamlDocument& document, const Parameter& parameter, const YAML::Node& item) {
  const auto read_profile_record = [&](const YAML::Node& node) {
    if (!node.IsScalar()) throw make_type_error(document, parameter, node, item);
    return std::get<Records>(read_value(document, parameter, node, item)).front();
  };
  if (!item.IsMap()) return read_profile_record(item);
  Entries fields;
  std::string name = parameter.fallback;
  for (const auto& entry : document.get_entries(item, parameter.name)) {
    if (entry.name == "profile") {
      name = read_profile_record(entry.value).name;
    } else {
      fields.push_back(entry);
    }
  }
  return read_record(document, parameter, name, fields);
}

}  // namespace

Value read_value(const YamlDocument& document, const Parameter& parameter, const YAML::Node& node,
                 const YAML::Node& key) {
  if (node.IsScalar()) {
    const bool is_mix =
        parameter.kind == Kind::mix && to_lower_case(trim(node.Scalar())) != parameter.null_keyword;
    if (is_mix) return read_mix_text(parameter, node.Scalar(), document.get_location(node));
    return with_error_context(document.get_location(node), [&] { return parameter.parse(node.Scalar()); });
  }
  if (node.size() == 0) throw make_type_error(document, parameter, node, key);
  if (parameter.kind == Kind::mix && node.IsMap()) return read_mix(document, parameter, node);
  if (parameter.kind == Kind::table && node.IsMap()) return read_table(document, parameter, node);
  if (parameter.kind == Kind::curve && node.IsSequence()) return read_curve(document, parameter, node);
  if (parameter.kind != Kind::list) throw make_type_error(document, parameter, node, key);
  Records records;
  for (const YAML::Node& item : get_items(node)) {
    records.push_back(read_list_item(document, parameter, item));
  }
  return records;
}

}  // namespace pherosweep
