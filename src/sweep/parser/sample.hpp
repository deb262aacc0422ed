#pragma once

#include <cstdint>

#include "sweep/parser/yaml_document.hpp"
#include "sweep/spec/axis.hpp"

namespace pherosweep {

/// Reads {method, count, ranges} as one axis with one point per sample.
Axis read_sample(const YamlDocument& document, const YamlDocument::Entry& entry, std::uint64_t seed);

}  // namespace pherosweep
