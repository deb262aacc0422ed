#pragma once

#include <vector>

#include "core/settings.hpp"
#include "model/scenario.hpp"
#include "policies/policy.hpp"

namespace pherosweep {

/// A parameter that selects a policy, and the policies that it can select.
struct PolicyKind {
  const Parameter& parameter;
  std::vector<const PolicyInfo*> policies;

  const PolicyInfo& get_selected_policy(const Settings& settings) const;
};
const std::vector<PolicyKind>& get_policy_kinds();

/// Sets the factories of `scenario` to those of the policies that `settings` select.
void set_policy_factories(const Settings& settings, Scenario& scenario);
/// Returns whether any selected policy runs ant colonies.
bool uses_colonies(const Settings& settings);
/// Returns the YARN defaults of the selected scheduler.
YarnDefaults get_yarn_defaults(const Settings& settings);

}  // namespace pherosweep
