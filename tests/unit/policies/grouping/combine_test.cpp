#include <gmock/gmock.h>

#include "policies/grouping/block_slicing.hpp"
#include "support/arena.hpp"

namespace pherosweep {
namespace {

using testing::ElementsAre;

std::string format_combined_splits(const std::vector<std::vector<int>>& replicas_by_block,
                                   const Assignments& assignments) {
  Arena arena(get_policy<Scheduler>("fair"), assignments);
  arena.submit(replicas_by_block);
  return arena.format_splits(get_policy<Grouping>("combine"));
}

TEST(CombineGrouping, MatchesHadoopsCombineFileInputFormat) {
  // For blocks on nodes {0,3} {1,4} {1,5} {1,4} {2,3} {0,5}, with nodes 0 to 2 in one rack, Hadoop 3.3.4
  // gives blocks {0,5} on node 0, {1,2} on node 1, and {3,4} on nodes 0 to 2. Its nodes are our VMs 0, 2, 4,
  // 1, 3 and 5.
  const std::vector<std::vector<int>> replicas_by_block{{0, 1}, {2, 3}, {2, 5}, {2, 3}, {4, 1}, {0, 5}};
  const Assignments six_vm_cluster{"cluster.hosts_per_rack=3", "cluster.vms=6"};
  const auto format_splits = [&](const char* size_assignment) {
    Assignments assignments = six_vm_cluster;
    assignments.emplace_back(size_assignment);
    return format_combined_splits(replicas_by_block, assignments);
  };
  EXPECT_EQ(format_splits("split.size=256 MiB"), "0 5 on 0; 1 2 on 2; 3 4 on 0 2 4");
  EXPECT_EQ(format_splits("split.size=1 TiB"), "0 1 2 3 4 5 on 0 1 2 3 4 5");
}

TEST(CombineGrouping, VisitsNodesRoundRobinOvershootsTheSplitSizeAndCombinesRackRemainders) {
  EXPECT_EQ(format_combined_splits({{0, 1}, {0, 1}, {0, 1}, {0, 1}}, {"split.size=200 MiB"}),
            "0 1 on 0; 2 3 on 1");
  EXPECT_EQ(format_combined_splits({{0}, {1}, {2}, {3}, {3}, {3}, {3}, {3}}, {"split.blocks=3"}),
            "3 4 5 on 3; 1 6 7 on 1 3; 0 2 on 0 2");
  EXPECT_EQ(format_combined_splits({{0}, {1}, {2}, {3}}, {"split.blocks=3"}), "0 2 1 on 0 1 2 3; 3 on 1 3");
}

TEST(CombineGrouping, SlicesLargeBlocksAndHalvesARemainderBelowTwoSlices) {
  Arena arena(get_policy<Scheduler>("fair"));
  arena.submit({{0}});
  std::vector<double> sizes;
  for (const BlockSlice& slice : slice_blocks(arena.get_job(0).input, mebibyte * 50))
    sizes.push_back(slice.bytes / mebibyte);
  EXPECT_THAT(sizes, ElementsAre(50, 39, 39));
}

}  // namespace
}  // namespace pherosweep
