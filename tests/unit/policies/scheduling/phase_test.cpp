#include <gtest/gtest.h>

#include "support/arena.hpp"

namespace pherosweep {
namespace {

/// Simulates `jobs` on one VM with one vCPU and memory for several containers.
RecordingObserver simulate_on_one_vcpu(const char* scheduler, const char* jobs) {
  return {
      make_scenario(single_vm_cluster,
                    {"cluster.host_types={host: {frequency: 2.4 GHz, cores: 1, memory: 8 GB}}",
                     "cluster.flavours={high_memory: {vcpus: 1, memory: 8 GB}}", "cluster.vm_mix=high_memory",
                     "workload.reducers=own", "reduce.slowstart=0", scheduler, jobs}),
      1};
}

TEST(PhaseScheduler, RunsAMapOnTheVcpuOfAShufflingReducer) {
  // The maps compute from 1 s to 6 s and from 7 s to 12 s, and the reducer shuffles during the second. The
  // reducer sees that map's completion at 13 s, fetches 10 MB, reduces 20 MB and writes 2 MB. Under fair, the
  // second map ends at 13.1 s, and the reducer starts at 15 s.
  const char* job = "workload.job={input: 200 MB, reducers: 1}";
  EXPECT_NEAR(simulate_on_one_vcpu("scheduler=phase", job).result.metrics.makespan, 13 + 0.1 + 0.4 + 0.02,
              1e-9);
  EXPECT_NEAR(simulate_on_one_vcpu("scheduler=fair", job).result.metrics.makespan, 15 + 0.2 + 0.4 + 0.02,
              1e-9);
}

TEST(PhaseScheduler, PausesAReducerUntilAVcpuIsFree) {
  // The second job's map computes from 7 s to 12 s. The reducer concurrently fetches 10 MB, at 80 MB/s from
  // 7 s.
  const RecordingObserver run =
      simulate_on_one_vcpu("scheduler=phase", "workload.job=[{reducers: 1}, {reducers: 0, submit: 3}]");
  EXPECT_NEAR(run.result.metrics.pause_time, 12 - 7.125, 1e-3);
  EXPECT_NEAR(run.get_finish_times().front(), 12 + 0.2 + 0.01, 1e-3);
}

TEST(PhaseScheduler, ResumesATaskWhenItsWaitOutweighsTheShareOfItsJob) {
  // Job 0 holds half of the cluster. Its paused task has a utility of 0.1 x (1 + wait) - 0.5, and job 1's map
  // one of 0.1.
  for (const auto& [wait_seconds, expected] : {std::pair{4.0, "job 1 map 0"}, {6.0, "job 0 resume"}}) {
    Arena arena(get_policy<Scheduler>("phase"));
    arena.submit({{0}, {0}, {1}, {1}});
    for (const int vm : {0, 0, 1, 1}) arena.offer(vm);
    arena.submit({{2}});
    arena.get_view().paused_tasks[VmId{2}].push_back({AttemptId{9}, JobId{0}, 1, arena.get_view().now});
    arena.advance_time(wait_seconds);
    EXPECT_EQ(arena.offer(2), expected);
  }
}

}  // namespace
}  // namespace pherosweep
