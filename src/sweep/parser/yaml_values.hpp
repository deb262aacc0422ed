#pragma once

#include "core/parameter.hpp"
#include "sweep/parser/yaml_document.hpp"

namespace pherosweep {

/// Reads `node` as one value of `parameter`. `key` locates the error if `node` is empty.
Value read_value(const YamlDocument& document, const Parameter& parameter, const YAML::Node& node,
                 const YAML::Node& key);

inline double read_number(const YamlDocument& document, const Parameter& parameter, const YAML::Node& node,
                          const YAML::Node& key) {
  return std::get<double>(read_value(document, parameter, node, key));
}

}  // namespace pherosweep
