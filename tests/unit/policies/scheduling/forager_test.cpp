#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <map>
#include <set>

#include "support/arena.hpp"
#include "support/mean_makespan.hpp"

namespace pherosweep {
namespace {

/// Offers `vm`, and returns the blocks of the granted split with their source VMs, such as "0 from 1, 2 from
/// 1", or "pass".
std::string format_granted_reads(Arena& arena, int vm) {
  if (arena.offer(vm) == "pass") return "pass";
  const Grant& grant = arena.get_last_grant();
  std::set<std::string> reads;
  for (std::size_t index = 0; index < grant.read_assignments.size(); ++index) {
    reads.insert(fmt::format("{} from {}",
                             arena.get_job(grant.job.value).input.get_slices(grant.map)[index].block.value,
                             grant.read_assignments[index].source.value));
  }
  return fmt::to_string(fmt::join(reads, ", "));
}

TEST(ForagerScheduler, BuildsEachSplitFromTheBlocksOfOneVm) {
  Arena arena(get_policy<Scheduler>("forager"), {"split.blocks=2"});
  arena.submit({{0}, {1}, {2}, {3}, {3}, {2}, {1}, {0}});
  EXPECT_EQ(format_granted_reads(arena, 0), "0 from 0, 7 from 0");
  EXPECT_EQ(format_granted_reads(arena, 0), "pass");
  EXPECT_EQ(format_granted_reads(arena, 2), "2 from 2, 5 from 2");
  EXPECT_EQ(format_granted_reads(arena, 3), "3 from 3, 4 from 3");
  EXPECT_EQ(format_granted_reads(arena, 1), "1 from 1, 6 from 1");
}

TEST(ForagerScheduler, ReservesABlockForTheReplicaVmThatHasNoOtherBlock) {
  // Each disk has bandwidth for one map at a time. Both blocks finish in one wave only if VM 0 takes block 1.
  Arena arena(get_policy<Scheduler>("forager"), {"cluster.disk=20 MB/s", "forager.traffic=0"});
  arena.submit({{0, 1}, {0, 2}});
  arena.fill_vm(2);
  EXPECT_EQ(format_granted_reads(arena, 0), "1 from 0");
  EXPECT_EQ(format_granted_reads(arena, 1), "0 from 1");
}

TEST(ForagerScheduler,
     ReadsAnIdleRackLocalDiskIfTheLocalDiskIsSaturatedUnlessTrafficIsZeroAndTheGainIsSmall) {
  // Two maps need 40 MB/s, so local reads take twice as long at 20 MB/s, and a quarter longer at 32 MB/s.
  for (const auto& [disk, traffic, expected_source] :
       {std::tuple{20, 2, "from 2"}, {20, 0, "from 2"}, {32, 2, "from 2"}, {32, 0, "from 0"}}) {
    SCOPED_TRACE(fmt::format("{} MB/s, traffic {}", disk, traffic));
    Arena arena(get_policy<Scheduler>("forager"),
                {fmt::format("cluster.disk={} MB/s", disk), fmt::format("forager.traffic={}", traffic)});
    arena.submit(std::vector<std::vector<int>>(8, {0, 2}));
    for (const int vm : {1, 2, 3}) arena.fill_vm(vm);
    EXPECT_THAT(format_granted_reads(arena, 0), testing::EndsWith("from 0"));
    EXPECT_THAT(format_granted_reads(arena, 0), testing::EndsWith(expected_source));
  }
}

TEST(ForagerScheduler, WaitsABoundedTimeForAReplicaVmWithoutDiskInterference) {
  ConstantInterference interference;
  interference.disk_utilization = interference.initial_disk_utilization = {0.9, 0, 0, 0};
  Arena arena(get_policy<Scheduler>("forager"), {"forager.traffic=0"});
  arena.get_view().monitor = &interference;
  arena.submit({{0, 1}});
  arena.submit({{0, 1}});
  EXPECT_EQ(format_granted_reads(arena, 0), "pass");
  EXPECT_EQ(format_granted_reads(arena, 1), "0 from 1");
  EXPECT_EQ(format_granted_reads(arena, 0), "pass");
  arena.advance_time(100);
  EXPECT_EQ(format_granted_reads(arena, 0), "0 from 0");
}

TEST(ForagerScheduler, ServesTheJobWithTheLeastPendingWork) {
  Arena arena(get_policy<Scheduler>("forager"));
  arena.submit({{0}, {0}, {0}});
  arena.submit({{0}});
  EXPECT_EQ(arena.offer(0), "job 1 map 0");
}

TEST(ForagerScheduler, EndsAnOfferAfter256JobsDecline) {
  for (const auto& [preceding_job_count, expected] : {std::pair{255, "job 255 map 0"}, {256, "pass"}}) {
    Arena arena(get_policy<Scheduler>("forager"), {"forager.traffic=0"});
    for (int job = 0; job < preceding_job_count; ++job) arena.submit({{1}});
    arena.submit({{0}});
    EXPECT_EQ(arena.offer(0), expected);
  }
}

TEST(ForagerScheduler, RunsSmallJobsOnALargeClusterLocallyOrElseOnAnyVmThatFits) {
  const auto simulate_with_map_memory = [](const std::string& memory) {
    return RecordingObserver(
        make_scenario(
            {"scheduler=forager", "forager.traffic=0", "cluster.racks=100", "cluster.vms=1000",
             "cluster.flavours={common: {vcpus: 1, memory: 2 GiB}, rare: {vcpus: 1, memory: 4 GiB}}",
             "cluster.vm_mix={common: 999, rare: 1}",
             "workload.job={input: 256 MiB, reducers: 0, count: 20, interval: 100, map_memory: " + memory +
                 "}"}),
        1);
  };
  // A remote read is forced only if the two blocks of a job have replicas on the same VMs.
  EXPECT_LE(simulate_with_map_memory("1 GiB").result.metrics.nnle, 2);
  const RecordingObserver large_container_run = simulate_with_map_memory("3 GiB");
  ASSERT_THAT(large_container_run.attempts, testing::SizeIs(40));
  for (const RecordingObserver::AttemptRecord& task : large_container_run.attempts)
    EXPECT_EQ(large_container_run.get_cluster().vms[task.vm].resources.memory.value, 4LL << 30);
}

TEST(ForagerScheduler, ReservesResourcesForAReducerThatIsLargerThanAMap) {
  Arena arena(get_policy<Scheduler>("forager"));
  for (const int vm : {1, 2, 3}) arena.fill_vm(vm);
  JobSpec spec;
  arena.submit({{0}, {0}, {0}}, 1, [&](Job& job) {
    spec = *job.spec;
    spec.shuffle_bytes = spec.input_bytes * 2;
    job.spec = &spec;
    job.reduce_container = job.map_container * 2;
    job.requested_reducer_count = 0;
  });
  EXPECT_THAT(arena.offer(0), testing::HasSubstr("map"));
  arena.get_job(0).requested_reducer_count = 1;
  EXPECT_EQ(arena.offer(0), "pass");
  arena.get_job(0).requested_reducer_count = 0;
  EXPECT_THAT(arena.offer(0), testing::HasSubstr("map"));
}

TEST(ForagerScheduler, DelaysAReducerWithASmallShuffleUntilTheLastMaps) {
  const RecordingObserver run(
      make_scenario(single_vm_cluster, {"scheduler=forager", "cluster.vm_mix=small", "workload.input=4000 MB",
                                        "workload.reducers=1", "workload.job={shuffle_ratio: 0.01}"}),
      1);
  // The 40 maps take 7 s each, two at a time. An early reducer would take one of the two containers.
  EXPECT_LT(run.result.metrics.makespan, 160);
  EXPECT_GT(run.attempts.back().grant_time.value, 120);
}

TEST(ForagerScheduler, StartsAJobWithOneLongTaskBeforeSmallerJobsThatFillTheCluster) {
  // On 4 containers, the map of 400 s needs 100 s of the cluster, and each of the other jobs 70 s.
  const Assignments jobs{"cluster.vm_mix=medium",
                         "cluster.host_types={host: {frequency: 2.4 GHz, cores: 4, memory: 4 GB}}",
                         "yarn.containers_per_heartbeat=4",
                         "workload.job=[{input: 4000 MB, count: 4, map_memory: 1 GB}, {input: 100 MB, "
                         "map_speed: 250 kB/s, map_memory: 1 GB}]"};
  Assignments forager_assignments = jobs;
  forager_assignments.emplace_back("scheduler=forager");
  EXPECT_LT(
      RecordingObserver(make_scenario(single_vm_cluster, forager_assignments), 1).result.metrics.makespan,
      420);
}

TEST(ForagerScheduler, KeepsTheSplitSizeAndTheRemoteReadBudget) {
  for (const double traffic : {0.0, 0.1}) {
    const RecordingObserver run(
        make_scenario({"scheduler=forager", "split.blocks=4", "workload.input=512 GiB",
                       fmt::format("forager.traffic={}", traffic)}),
        1);
    std::map<TaskId, int> blocks;
    for (const RecordingObserver::ReadRecord& read : run.reads) ++blocks[read.map.task];
    EXPECT_THAT(blocks, testing::AllOf(testing::SizeIs(1024), testing::Each(testing::Pair(testing::_, 4))));
    EXPECT_NEAR(run.result.metrics.nnle + run.result.metrics.blocks_off_rack, traffic * 4096, 0.02 * 4096);
  }
}

TEST(ForagerScheduler, GivesEachReducerAFastHostAndASeparateDisk) {
  const RecordingObserver run(
      make_scenario({"scheduler=forager", "workload.input=256 GiB", "workload.reducers=12"}), 1);
  std::set<ResourceId> disks;
  for (const RecordingObserver::AttemptRecord& task : run.attempts) {
    if (task.kind == TaskKind::map) continue;
    disks.insert(run.get_cluster().vms[task.vm].disk);
    EXPECT_GT(run.get_cluster().get_speed_factor(task.vm), 1.3);
  }
  EXPECT_EQ(disks.size(), 12);
}

TEST(ForagerScheduler, IsNotSlowedByFasterMaps) {
  const Assignments fast_maps{"split.blocks=4", "workload.job=[{input: 64 GiB, map_speed: 200 MB/s}]"};
  const double forager_makespan = compute_mean_makespan(fast_maps, {"scheduler=forager"}, 10);
  EXPECT_LE(forager_makespan, compute_mean_makespan(fast_maps, {"scheduler=fair"}, 10));
  EXPECT_LE(forager_makespan,
            compute_mean_makespan(
                fast_maps, {"scheduler=forager", "workload.job=[{input: 64 GiB, map_speed: 50 MB/s}]"}, 10));
}

TEST(ForagerScheduler, StartsASplitThatIsMuchLargerThanTheInputOnAnyDisk) {
  const Assignments slow_disks{"workload.input=64 GiB", "cluster.disk=5 MB/s", "split.blocks=512"};
  EXPECT_LE(compute_mean_makespan(slow_disks, {"scheduler=forager"}),
            1.05 * compute_mean_makespan(slow_disks, {"scheduler=fifo"}));
}

}  // namespace
}  // namespace pherosweep
