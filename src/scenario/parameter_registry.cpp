#include "scenario/parameter_registry.hpp"

#include <algorithm>

#include "model/cluster/cluster_spec.hpp"
#include "model/cluster/interference.hpp"
#include "model/cluster/topology.hpp"
#include "model/simulation_config.hpp"
#include "model/workload/workload.hpp"
#include "scenario/policy_selection.hpp"
#include "traces/job_selection.hpp"

namespace pherosweep {
namespace {

void append_unique(Parameters& parameters, const Parameters& additions) {
  for (const Parameter* parameter : additions) {
    if (!std::ranges::contains(parameters, parameter)) parameters.push_back(parameter);
  }
}

/// Returns the parameters that a run with `settings` reads, or all parameters if `settings` is null.
Parameters collect_parameters(const Settings* settings) {
  static const Parameters model_parameters = [] {
    Parameters result = get_cluster_parameters();
    result.push_back(&get_interference_parameter());
    append_unique(result, get_workload_parameters());
    return result;
  }();
  Parameters parameters = model_parameters;
  parameters.append_range(get_config_parameters(settings));
  parameters.append_range(get_interference_model_parameters(settings));
  if (settings == nullptr || settings->has_value(get_topology_parameter()))
    append_unique(parameters, get_node_parameters());
  if (settings == nullptr || settings->has_value(get_trace_parameter()))
    append_unique(parameters, get_job_selection_parameters());
  parameters.append_range(get_fault_parameters(settings));
  for (const PolicyKind& kind : get_policy_kinds()) {
    parameters.push_back(&kind.parameter);
    for (const PolicyInfo* policy : kind.policies) {
      if (settings == nullptr || settings->get_string(kind.parameter) == policy->name)
        append_unique(parameters, policy->parameters);
    }
  }
  return parameters;
}

}  // namespace

const Parameters& get_all_parameters() {
  static const Parameters parameters = collect_parameters(nullptr);
  return parameters;
}

Parameters get_used_parameters(const Settings& settings) {
  return collect_parameters(&settings);
}

}  // namespace pherosweep
