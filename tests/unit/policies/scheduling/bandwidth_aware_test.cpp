#include <gtest/gtest.h>

#include "support/arena.hpp"

namespace pherosweep {
namespace {

TEST(BandwidthAwareScheduler, DeclinesAMapThatAReplicaVmWouldCompleteSooner) {
  Arena arena(get_policy<Scheduler>("bandwidth_aware"));
  arena.submit({{0}, {0}, {0}});
  EXPECT_EQ(arena.offer(0), "job 0 map 0");
  EXPECT_EQ(arena.offer(0), "job 0 map 1");
  EXPECT_TRUE(arena.get_last_grant().reservations.empty());
  // The replica VM becomes idle in 1.2 s and then needs 8.2 s. Transferring the block at 90 MB/s would add
  // 1.5 s.
  arena.advance_time(7);
  EXPECT_EQ(arena.offer(1), "pass");
  // The replica VM's maps are now 1.8 s overdue.
  arena.advance_time(3);
  EXPECT_EQ(arena.offer(1), "job 0 map 2");
}

TEST(BandwidthAwareScheduler, RunsMapsRemotelyWhileThePathHasUnreservedBandwidth) {
  // Each map reserves 20 MB/s for 7 s, of the 90 MB/s that can be reserved on the replica VM's disk.
  Arena arena(get_policy<Scheduler>("bandwidth_aware"));
  arena.submit(std::vector<std::vector<int>>(8, {0}));
  for (const int vm : {1, 1, 2, 2}) {
    ASSERT_NE(arena.offer(vm), "pass");
    ASSERT_EQ(arena.get_last_grant().reservations.size(), 1);
    EXPECT_EQ(arena.get_last_grant().reservations[0].rate, Rate{20e6});
    EXPECT_EQ(arena.get_last_grant().reservations[0].duration, Seconds{7});
  }
  arena.advance_time(6);
  EXPECT_EQ(arena.offer(3), "pass");
  arena.advance_time(1);
  EXPECT_EQ(arena.offer(3), "job 0 map 4");
}

TEST(BandwidthAwareScheduler, RunsAMapWithoutAReservationIfNoReplicaVmCanRunIt) {
  Arena arena(get_policy<Scheduler>("bandwidth_aware"), {"cluster.disk=30 MB/s"});
  arena.submit({{0}, {0}});
  arena.fill_vm(0);
  EXPECT_EQ(arena.offer(1), "job 0 map 0");
  EXPECT_EQ(arena.offer(1), "job 0 map 1");
  EXPECT_TRUE(arena.get_last_grant().reservations.empty());
}

}  // namespace
}  // namespace pherosweep
