#include <gtest/gtest.h>

#include <map>
#include <set>

#include "policies/registry.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

TEST(SimulationThreads, DoNotChangeTheResultsOfASeed) {
  const Scenario scenario = make_scenario({"scheduler=idlaco", "workload.input=100 GiB", "split.blocks=2"});
  const std::vector<std::uint64_t> expected_bits =
      get_metric_bits(RecordingObserver(scenario, 1).result.metrics);
  EXPECT_EQ(get_metric_bits(simulate(scenario, RandomKey(1), {3}).metrics), expected_bits);
  EXPECT_NE(get_metric_bits(simulate(scenario, RandomKey(2)).metrics), expected_bits);
}

TEST(SimulationDeterminism, ClusterAndPlacementAreIndependentOfTheScheduler) {
  std::set<std::pair<std::vector<HostId>, std::map<BlockId, std::vector<VmId>>>> distinct_outcomes;
  for (const SchedulerPolicy& policy : get_policies<Scheduler>()) {
    const RecordingObserver run(make_scenario({"workload.input=10 GiB", "scheduler=" + policy.info.name}), 5);
    std::vector<HostId> hosts;
    for (const Vm& vm : run.get_cluster().vms) hosts.push_back(vm.host);
    std::map<BlockId, std::vector<VmId>> blocks;
    for (const RecordingObserver::ReadRecord& read : run.reads) blocks[read.block] = read.replicas;
    distinct_outcomes.emplace(hosts, blocks);
  }
  EXPECT_EQ(distinct_outcomes.size(), 1);
}

TEST(SimulationDeterminism, FaultsAreIndependentOfTheScheduler) {
  std::set<std::pair<std::map<VmId, Seconds>, std::set<TaskId>>> distinct_outcomes;
  for (const SchedulerPolicy& policy : get_policies<Scheduler>()) {
    const RecordingObserver run(
        make_scenario({"workload.input=10 GiB", "faults.task_failures=0.1", "faults.lost_nodes=2",
                       "faults.first_loss=0", "faults.loss_interval=0", "scheduler=" + policy.info.name}),
        5);
    std::set<TaskId> failed_maps;
    for (const RecordingObserver::AttemptRecord& task : run.filter_attempts(AttemptOutcome::failed)) {
      if (task.kind == TaskKind::map) failed_maps.insert(task.task);
    }
    EXPECT_FALSE(failed_maps.empty());
    distinct_outcomes.emplace(run.failure_time_by_vm, failed_maps);
  }
  EXPECT_EQ(distinct_outcomes.size(), 1);
}

}  // namespace
}  // namespace pherosweep
