#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/random.hpp"
#include "policies/registry.hpp"
#include "support/policies/placement_helpers.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

/// Returns a cluster of `rack_count` racks, each with `vms_per_rack` equal workers.
Cluster make_uniform_cluster(int rack_count, int vms_per_rack) {
  return {read_cluster_spec(
              make_settings({"cluster.racks=" + std::to_string(rack_count),
                             "cluster.hosts_per_rack=" + std::to_string(vms_per_rack),
                             "cluster.vms=" + std::to_string(rack_count * vms_per_rack), "cluster.masters=0",
                             "cluster.host_mix=type3", "cluster.vm_mix=medium"})),
          RandomKey()};
}

TEST(RackAwarePlacement, PutsTheSecondAndThirdReplicasInOneRemoteRack) {
  const Cluster cluster = make_uniform_cluster(4, 3);
  const auto placement = make_test_placement(get_policy<Placement>("rack_aware"), cluster);
  RandomStream random{RandomKey(1)};
  std::vector<VmId> replicas(3);
  std::set<VmId> second_replica_vms;
  for (int block = 0; block < 500; ++block) {
    placement->choose_targets(VmId{2}, random, replicas);
    ASSERT_EQ(replicas[0], VmId{2});
    ASSERT_EQ(cluster.get_locality(replicas[0], replicas[1]), Locality::off_rack);
    ASSERT_EQ(cluster.get_locality(replicas[1], replicas[2]), Locality::rack);
    second_replica_vms.insert(replicas[1]);
  }
  EXPECT_EQ(second_replica_vms.size(), 9);
}

TEST(RackAwarePlacement, RespectsHadoopsMaximumReplicasPerRack) {
  struct TestCase {
    std::size_t replica_count;
    int rack_count;
    int max_replicas_per_rack;
  };
  for (const TestCase& test_case :
       {TestCase{2, 2, 1}, {3, 2, 2}, {3, 5, 2}, {4, 2, 3}, {5, 2, 4}, {10, 3, 5}, {3, 1, 3}, {16, 2, 8}}) {
    const Cluster cluster = make_uniform_cluster(test_case.rack_count, 8);
    const auto placement = make_test_placement(get_policy<Placement>("rack_aware"), cluster);
    RandomStream random{RandomKey(1)};
    std::vector<VmId> replicas(test_case.replica_count);
    int max_rack_replica_count = 0;
    for (int block = 0; block < 500; ++block) {
      placement->choose_targets(std::nullopt, random, replicas);
      std::map<RackId, int> replica_count_by_rack;
      for (const VmId vm : replicas)
        max_rack_replica_count =
            std::max(max_rack_replica_count, ++replica_count_by_rack[cluster.vms[vm].rack]);
      ASSERT_EQ(std::set(replicas.begin(), replicas.end()).size(), test_case.replica_count);
    }
    EXPECT_EQ(max_rack_replica_count, test_case.max_replicas_per_rack)
        << test_case.replica_count << " replicas on " << test_case.rack_count << " racks";
  }
}

}  // namespace
}  // namespace pherosweep
