#include <gtest/gtest.h>

#include <map>
#include <set>

#include "core/random.hpp"
#include "policies/registry.hpp"
#include "support/policies/placement_helpers.hpp"

namespace pherosweep {
namespace {

TEST(UniformPlacement, DistributesReplicasEvenlyAndPutsTheFirstOnTheWriter) {
  const Cluster cluster(read_cluster_spec({}), RandomKey());
  const auto placement = make_test_placement(get_policy<Placement>("uniform"), cluster);
  RandomStream random{RandomKey(1)};
  std::map<VmId, int> replica_count_by_vm;
  std::vector<VmId> replicas(3);
  for (int block = 0; block < 98000; ++block) {
    placement->choose_targets(std::nullopt, random, replicas);
    for (const VmId vm : std::set(replicas.begin(), replicas.end())) ++replica_count_by_vm[vm];
  }
  ASSERT_EQ(replica_count_by_vm.size(), 98);
  for (const auto& [vm, count] : replica_count_by_vm) EXPECT_NEAR(count, 3000, 250);
  placement->choose_targets(VmId{5}, random, replicas);
  EXPECT_EQ(replicas[0], VmId{5});
}

}  // namespace
}  // namespace pherosweep
