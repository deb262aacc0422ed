#pragma once

#include "core/settings.hpp"
#include "model/scenario.hpp"

namespace pherosweep {

/// Throws InputError, located at the responsible `settings`, if a run of `scenario` could not finish or would
/// exceed a size limit.
void validate_scenario(const Scenario& scenario, const Settings& settings);

}  // namespace pherosweep
