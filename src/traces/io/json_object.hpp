#pragma once

#include <simdjson.h>

#include <optional>
#include <string>
#include <vector>

#include "model/cluster/resources.hpp"
#include "traces/io/text_stream.hpp"

namespace pherosweep {

/// A JSON object of a trace. A null member counts as absent, and a member of the wrong type throws
/// InputError.
class JsonObject {
 public:
  explicit JsonObject(simdjson::dom::object object) : object_(object) {}

  bool contains(std::string_view key) const { return find(key).has_value(); }
  /// Accepts a quoted number too. Hadoop writes -1 for an unknown value, so a negative number counts as
  /// absent.
  std::optional<double> get_number(std::string_view key) const;
  double get_required_number(std::string_view key) const;
  /// Returns an empty string if `key` is absent.
  std::string_view get_string(std::string_view key) const;
  std::optional<JsonObject> get_object(std::string_view key) const;
  std::vector<JsonObject> get_objects(std::string_view key) const;
  std::vector<std::string_view> get_strings(std::string_view key) const;

 private:
  /// Returns the member `key`. Unwraps an Avro union value, which is an object whose only key is the value's
  /// type.
  std::optional<simdjson::dom::element> find(std::string_view key) const;
  template <class Item>
  std::vector<Item> get_items(std::string_view key, const char* expected_type) const;

  simdjson::dom::object object_;
};

inline Seconds from_milliseconds(double milliseconds) {
  return {milliseconds / 1000};
}

std::optional<Seconds> read_milliseconds(const JsonObject& object, std::string_view key);
/// A component whose key is absent is 0.
Resources read_resources(const JsonObject& object, std::string_view vcpus_key,
                         std::string_view megabytes_key);

class JsonParser {
 public:
  /// `text` must be the last record read from `stream`. The result is valid until the next call. Throws
  /// InputError with the line and the cause.
  JsonObject parse(std::string_view text, const TextStream& stream);

 private:
  simdjson::dom::parser parser_;
};

}  // namespace pherosweep
