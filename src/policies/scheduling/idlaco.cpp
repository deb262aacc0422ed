#include "policies/common/planning_scheduler.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

const Parameter ranking_parameter({.name = "idlaco.ranking",
                                   .kind = Kind::flag,
                                   .fallback = "true",
                                   .help = "Set task quotas by the VMs' performance. If false, map quotas "
                                           "follow VM size, which isolates the gain from the ant colonies."});

/// IDLACO (G. Singh, "Enhancing Performance of Task Tracker for Hadoop in Heterogeneous Environment", 4.4).
///
/// Each VM gets a quota of a job's tasks in proportion to its performance, and ACO chooses its maps to
/// minimize non-local reads. IDLACO's cache is cache.size, and its choice of each split's blocks is
/// split.grouping. PlanningScheduler, VmRanking and run_aco() describe the departures from the thesis.
class IdlacoScheduler : public PlanningScheduler {
 public:
  explicit IdlacoScheduler(const SchedulerInputs& inputs)
      : PlanningScheduler(inputs, inputs.settings.flag(ranking_parameter)),
        options_(read_aco_options(inputs.settings)) {}

 private:
  std::vector<std::uint16_t> choose_vms(const Job& /*job*/, const MapAssignmentProblem& assignment) override {
    return get_services().solve(assignment.problem, options_).choices;
  }

  AcoOptions options_;
};

SchedulerPolicy describe_policy() {
  Parameters parameters = get_aco_parameters();
  parameters.push_back(&ranking_parameter);
  return {{.name = "idlaco",
           .help = "The thesis's scheduler: VMs get map quotas by their performance, and ant colonies assign "
                   "the maps to minimize non-local reads.",
           .parameters = parameters,
           .uses_colonies = true},
          make_scheduler<IdlacoScheduler>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
