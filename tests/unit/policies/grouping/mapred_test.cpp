#include <gtest/gtest.h>

#include "support/arena.hpp"

namespace pherosweep {
namespace {

TEST(MapredGrouping, RanksRacksAndThenTheirVmsByTheBytesOfTheSplit) {
  // Even VMs are in rack 0. In the first split, rack 1 has all three blocks and rack 0 has two, so VM 0 is
  // omitted although it stores the most bytes. In the second split the racks tie, and rack 0 appears first.
  Arena arena(get_policy<Scheduler>("fair"), {"cluster.hosts_per_rack=3", "cluster.vms=6", "split.blocks=3"});
  arena.submit({{0, 1}, {0, 3}, {5, 3}, {2, 3}, {4, 1}, {4, 5}, {1, 0}});
  EXPECT_EQ(arena.format_splits(get_policy<Grouping>("mapred")), "0 1 2 on 3 1; 3 4 5 on 4 2; 6 on 1 0");
}

}  // namespace
}  // namespace pherosweep
