#pragma once

#include "core/settings.hpp"

namespace pherosweep {

/// Returns every parameter: first the model's, then the policies'.
const Parameters& get_all_parameters();

/// Returns the model parameters that a run with `settings` reads, and the parameters of the selected
/// policies.
Parameters get_used_parameters(const Settings& settings);

}  // namespace pherosweep
