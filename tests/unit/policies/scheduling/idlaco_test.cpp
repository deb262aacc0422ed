#include <gtest/gtest.h>

#include "support/arena.hpp"

namespace pherosweep {
namespace {

TEST(IdlacoScheduler, RunsASplitOnTheVmWithMaxLocalBlocks) {
  Arena arena(get_policy<Scheduler>("idlaco"), {"split.blocks=3"});
  arena.submit({{1}, {0}, {0}, {0}, {1}, {1}});
  EXPECT_EQ(arena.offer(2), "pass");
  EXPECT_EQ(arena.offer(0), "job 0 map 0");
  EXPECT_EQ(arena.offer(1), "job 0 map 1");
}

TEST(IdlacoScheduler, BreaksTiesByRackLocalBlocks) {
  Arena arena(get_policy<Scheduler>("idlaco"), {"split.blocks=3"});
  arena.submit({{0}, {1}, {3}});
  EXPECT_EQ(arena.offer(0), "pass");
}

TEST(IdlacoScheduler, ReservesForAVmTheOnlyMapsThatItCanRunLocally) {
  // The fair scheduler would give VM 1 the first two maps, which leaves VM 0 no local map.
  Arena arena(get_policy<Scheduler>("idlaco"));
  arena.submit({{0, 1}, {0, 1}, {1, 2}, {1, 2}, {2, 3}, {2, 3}, {2, 3}, {2, 3}});
  EXPECT_EQ(arena.offer(1), "job 0 map 2");
  EXPECT_EQ(arena.offer(1), "job 0 map 3");
  EXPECT_EQ(arena.offer(0), "job 0 map 0");
}

TEST(IdlacoScheduler, ReassignsAMapFromABusyVmToAnIdleVm) {
  Arena arena(get_policy<Scheduler>("idlaco"));
  arena.submit({{1}, {0}});
  EXPECT_EQ(arena.offer(2), "pass");
  arena.fill_vm(0);
  arena.fill_vm(1);
  EXPECT_EQ(arena.offer(2), "job 0 map 1");
  EXPECT_EQ(arena.offer(2), "job 0 map 0");
}

TEST(IdlacoScheduler, LimitsAVmToItsReducerQuotaWhileItCanRunAMap) {
  Arena arena(get_policy<Scheduler>("idlaco"));
  arena.submit({{0}}, 4);
  EXPECT_EQ(arena.offer(0), "job 0 reduce");
  EXPECT_EQ(arena.offer(0), "job 0 map 0");
  EXPECT_EQ(arena.offer(1), "job 0 reduce");
  EXPECT_EQ(arena.offer(1), "job 0 reduce");
}

TEST(IdlacoScheduler, RunsAnUnassignedMapInTheRackOfItsData) {
  // VMs 0 and 1 each have a quota of 4 of the 16 maps, which leaves 8 maps unassigned.
  Arena arena(get_policy<Scheduler>("idlaco"));
  std::vector<std::vector<int>> blocks(8, {0});
  blocks.resize(16, {1});
  arena.submit(blocks);
  EXPECT_LT(std::stoi(arena.offer(2).substr(10)), 8);
  EXPECT_GE(std::stoi(arena.offer(3).substr(10)), 8);
}

TEST(IdlacoScheduler, PrefersAVmThatCachesOrLastFetchedTheSplit) {
  // Each split has as many replicas on VM 0 as on VM 1.
  for (const bool is_cached : {true, false}) {
    Arena arena(get_policy<Scheduler>("idlaco"), {"split.blocks=2"});
    arena.submit({{0}, {1}, {0}, {1}});
    InputFile& input = arena.get_job(0).input;
    for (const auto& [block, vm] : {std::pair{BlockId{0}, VmId{1}}, {BlockId{3}, VmId{0}}}) {
      is_cached ? input.add_cached_vm(block, vm) : input.record_read(block, vm);
    }
    EXPECT_EQ(arena.offer(0), "job 0 map 1");
    EXPECT_EQ(arena.offer(1), "job 0 map 0");
  }
}

}  // namespace
}  // namespace pherosweep
