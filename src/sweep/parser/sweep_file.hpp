#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sweep/spec/sweep.hpp"

namespace pherosweep {

// These functions throw InputError with the location, the value and what is allowed.

SweepSource load_sweep_source(const std::filesystem::path& file, const std::vector<std::string>& overrides);

Sweep read_sweep(SweepSource source);

/// Returns the path of the file that the sweep includes. Requires `source.included_text`.
std::filesystem::path find_included_path(const SweepSource& source);

}  // namespace pherosweep
