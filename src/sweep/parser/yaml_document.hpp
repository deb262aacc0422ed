#pragma once

#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/errors.hpp"

namespace pherosweep {

/// A parsed YAML document. Every error has a location, and size limits bound the time that alias expansion
/// can take.
class YamlDocument {
 public:
  /// `has_line_numbers` is false for text from the command line. Paths in `text` are relative to
  /// `base_directory`.
  YamlDocument(const std::string& text, std::string name, bool has_line_numbers,
               std::filesystem::path base_directory = {});

  const YAML::Node& get_root() const { return root_; }
  const std::filesystem::path& get_base_directory() const { return base_directory_; }
  /// Returns "file:line".
  std::string get_location(const YAML::Node& node) const { return get_location(node.Mark()); }
  InputError make_error(const YAML::Node& node, const std::string& message) const {
    return InputError{get_location(node) + ": " + message};
  }

  struct Entry {
    std::string name;  ///< the key in lower case
    YAML::Node key;
    YAML::Node value;
  };
  /// Returns the entries of `mapping`, including those merged by `<<`. Throws InputError for a duplicate key.
  std::vector<Entry> get_entries(const YAML::Node& mapping, const std::string& description) const;

  using Fields = std::map<std::string, YAML::Node>;
  /// Returns the values of `mapping` by key. Throws InputError for a key that is not in `allowed_keys`.
  Fields get_fields(const YAML::Node& mapping, const std::string& description,
                    const std::vector<std::string>& allowed_keys) const;

 private:
  struct ExpandedSize {
    std::size_t value_count = 0;
    std::size_t character_count = 0;
  };
  /// Adds the size of `node`, with aliases expanded, to `expanded_size`. Throws as soon as a limit is
  /// exceeded.
  void check_expanded_size(const YAML::Node& node, int depth, ExpandedSize& expanded_size) const;
  std::string get_location(const YAML::Mark& mark) const;

  std::string name_;
  bool has_line_numbers_;
  std::filesystem::path base_directory_;
  YAML::Node root_;
};

/// Returns the items of `node` if it is a sequence, otherwise `node` itself.
std::vector<YAML::Node> get_items(const YAML::Node& node);

/// Returns a quoted scalar, or else the type of `node`, for an error message.
std::string describe_node(const YAML::Node& node);

}  // namespace pherosweep
