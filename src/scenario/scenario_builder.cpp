#include "scenario/scenario_builder.hpp"

#include "model/cluster/topology.hpp"
#include "scenario/policy_selection.hpp"
#include "scenario/scenario_hash.hpp"
#include "scenario/scenario_validation.hpp"

namespace pherosweep {

Scenario build_scenario(const Settings& settings, InputFileCache& input_cache) {
  return build_scenario(settings,
                        settings.has_value(get_trace_parameter())
                            ? input_cache.get_trace_workload(settings)
                            : std::make_shared<Workload>(read_listed_jobs(settings)),
                        input_cache);
}

Scenario build_scenario(const Settings& settings, const std::shared_ptr<const Workload>& workload,
                        InputFileCache& input_cache) {
  const Parameter& topology_file_parameter = get_topology_parameter();
  Scenario scenario{
      .cluster = settings.has_value(topology_file_parameter)
                     ? read_cluster_spec(
                           settings, input_cache.get_contents(settings, topology_file_parameter).trace->nodes)
                     : read_cluster_spec(settings),
      .config = read_simulation_config(settings, *workload, get_yarn_defaults(settings)),
      .workload = override_reducer_count(workload, settings),
      .interference = read_interference_config(settings)};
  set_policy_factories(settings, scenario);
  if (const Parameter& interference_file_parameter = get_interference_parameter();
      interference_file_parameter.is_file_path(settings.get_value(interference_file_parameter))) {
    scenario.interference.recording =
        input_cache.get_contents(settings, interference_file_parameter).recording;
  }
  validate_scenario(scenario, settings);
  return scenario;
}

PreparedScenario prepare_scenario(const Settings& settings, InputFileCache& input_cache) {
  return {build_scenario(settings, input_cache), hash_scenario(settings, input_cache),
          uses_colonies(settings)};
}

}  // namespace pherosweep
