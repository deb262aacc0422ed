#include "traces/io/json_object.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/string_utils.hpp"

namespace pherosweep {
namespace {

/// Larger than any real count of bytes or milliseconds, and small enough that sums cannot overflow.
constexpr double max_json_number = 0x1p50;

InputError make_type_error(std::string_view key, const char* expected_type) {
  return InputError{fmt::format("{} is not {}", quote(key), expected_type)};
}

/// Avro's C library omits the package from a class name.
bool is_class_name(std::string_view key) {
  return !key.empty() && key.front() >= 'A' && key.front() <= 'Z';
}

/// Parses `text` again with nlohmann-json, because simdjson does not report the position of a syntax error.
InputError make_syntax_error(std::string_view text, const TextStream& stream, std::string cause) {
  std::size_t error_offset = 0;
  try {
    static_cast<void>(nlohmann::json::parse(text, [](int, nlohmann::json::parse_event_t, nlohmann::json&) {
                        return false;
                      }).size());
  } catch (const nlohmann::json::parse_error& error) {
    error_offset = std::min(error.byte, text.size() + 1) - 1;
    cause =
        error_offset == text.size()
            ? fmt::format("is truncated within the object that begins on line {}", stream.get_line_number())
            : fmt::format("is not valid JSON at {}", quote(text.substr(error_offset, 20)));
  } catch (const nlohmann::json::exception&) {
    cause = "has a number that is too large";
  }
  return stream.make_error_at(
      stream.get_line_number() +
          static_cast<std::size_t>(std::count(text.begin(), text.begin() + error_offset, '\n')),
      cause);
}

}  // namespace

std::optional<simdjson::dom::element> JsonObject::find(std::string_view key) const {
  simdjson::dom::element value;
  if (object_[key].get(value) != simdjson::SUCCESS || value.is_null()) return std::nullopt;
  if (simdjson::dom::object wrapper; value.get(wrapper) == simdjson::SUCCESS && wrapper.size() == 1) {
    const std::string_view type = wrapper.begin().key();
    if (type == "string" || type == "int" || type == "long" || type.starts_with("org.apache.") ||
        is_class_name(type))
      return wrapper.begin().value();
  }
  return value;
}

std::optional<double> JsonObject::get_number(std::string_view key) const {
  const auto value = find(key);
  if (!value) return std::nullopt;
  std::optional<double> result;
  if (double numeric_value = 0; value->get(numeric_value) == simdjson::SUCCESS) result = numeric_value;
  if (std::string_view string_value; value->get(string_value) == simdjson::SUCCESS)
    result = parse_number(string_value);
  if (!result || *result > max_json_number) throw make_type_error(key, "a number below 10^15");
  return *result < 0 ? std::nullopt : result;
}

double JsonObject::get_required_number(std::string_view key) const {
  if (const std::optional<double> result = get_number(key)) return *result;
  throw InputError(fmt::format("{} is missing or negative", quote(key)));
}

std::string_view JsonObject::get_string(std::string_view key) const {
  std::string_view result;
  if (const auto value = find(key); value && value->get(result) != simdjson::SUCCESS)
    throw make_type_error(key, "text");
  return result;
}

std::optional<JsonObject> JsonObject::get_object(std::string_view key) const {
  const auto value = find(key);
  if (!value) return std::nullopt;
  if (simdjson::dom::object result; value->get(result) == simdjson::SUCCESS) return JsonObject(result);
  throw make_type_error(key, "an object");
}

template <class Item>
std::vector<Item> JsonObject::get_items(std::string_view key, const char* expected_type) const {
  const auto value = find(key);
  if (!value) return {};
  simdjson::dom::array array;
  if (value->get(array) != simdjson::SUCCESS) throw make_type_error(key, expected_type);
  std::vector<Item> result;
  for (const simdjson::dom::element item : array) {
    if (item.get(result.emplace_back()) != simdjson::SUCCESS) throw make_type_error(key, expected_type);
  }
  return result;
}

std::vector<JsonObject> JsonObject::get_objects(std::string_view key) const {
  const auto result = get_items<simdjson::dom::object>(key, "a list of objects");
  return {result.begin(), result.end()};
}

std::vector<std::string_view> JsonObject::get_strings(std::string_view key) const {
  return get_items<std::string_view>(key, "a list of texts");
}

std::optional<Seconds> read_milliseconds(const JsonObject& object, std::string_view key) {
  const std::optional<double> milliseconds = object.get_number(key);
  return milliseconds ? std::optional(from_milliseconds(*milliseconds)) : std::nullopt;
}

Resources read_resources(const JsonObject& object, std::string_view vcpus_key,
                         std::string_view megabytes_key) {
  const auto read_integer = [&](std::string_view key) {
    return std::llround(std::min(1e8, object.get_number(key).value_or(0)));
  };
  return {read_integer(vcpus_key), mebibyte * read_integer(megabytes_key)};
}

JsonObject JsonParser::parse(std::string_view text, const TextStream& stream) {
  simdjson::dom::object object;
  if (const simdjson::error_code code = parser_.parse(text.data(), text.size()).get(object);
      code != simdjson::SUCCESS) {
    if (code == simdjson::DEPTH_ERROR)
      throw stream.make_error("is nested deeper than the limit of 1,024 levels");
    throw make_syntax_error(text, stream,
                            fmt::format("is not valid JSON: {}", simdjson::error_message(code)));
  }
  return JsonObject(object);
}

}  // namespace pherosweep
