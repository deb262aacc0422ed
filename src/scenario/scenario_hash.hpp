#pragma once

#include <cstdint>

#include "scenario/input_file_cache.hpp"

namespace pherosweep {

/// Returns a hash that is equal for equivalent values, such as one mix listed in two orders.
std::uint64_t hash_value(const Parameter& parameter, const Value& value);

/// Returns the parameters that a run reads, except those that other settings supersede or override.
Parameters get_effective_parameters(const Settings& settings);

/// Returns a hash of everything that a scenario depends on: its effective parameters, the contents of its
/// input files, and the source code of the model and of the selected policies.
std::uint64_t hash_scenario(const Settings& settings, InputFileCache& inputs);

/// Returns a hash of the effective parameters only, with input files hashed by path. If two runs agree in
/// this hash but not in hash_scenario(), the older run is stale.
std::uint64_t hash_settings(const Settings& settings);

}  // namespace pherosweep
