#include "model/cluster/cluster.hpp"

#include <gmock/gmock.h>

#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Cluster, DefaultsToTheThesisClusterWithTheSmallestVmsAsMasters) {
  const Cluster cluster(read_cluster_spec({}), RandomKey(1));
  EXPECT_EQ(cluster.hosts.size(), 100);
  EXPECT_EQ(cluster.worker_count, 98);
  Resources total_resources;
  for (const Vm& vm : cluster.vms) total_resources += vm.resources;
  EXPECT_EQ(total_resources, (Resources{540, gibibyte * 1000}));
  EXPECT_EQ(cluster.vms[VmId{98}].resources.vcpus + cluster.vms[VmId{99}].resources.vcpus, 2);
}

TEST(Cluster, RejectsVmsThatDoNotFitAndReportsTheRequiredOvercommit) {
  // Without overcommit, only the 25 hosts with 28 cores fit large VMs. Four per host need 32 vCPUs, and 32 /
  // 28 is 1.143.
  EXPECT_THAT(get_input_error([] { make_scenario({"cluster.vm_mix=large"}); }),
              HasSubstr("need cluster.overcommit: 1.15"));
  EXPECT_EQ(get_input_error([] { make_scenario({"cluster.vm_mix=large", "cluster.overcommit=1.15"}); }),
            "accepted");
  EXPECT_THAT(get_input_error([] { make_scenario({"cluster.vm_mix=extra_large", "cluster.vms=1000"}); }),
              HasSubstr("lack the memory"));
}

TEST(Cluster, PacksAnExactFitForEverySeed) {
  const ClusterSpec cluster_spec = read_cluster_spec(
      make_settings({"cluster.vm_mix=extra_large=25,large=50,small=175", "cluster.vms=250"}));
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Cluster cluster(cluster_spec, RandomKey(seed));
    ASSERT_EQ(cluster.vms.size(), 250);
    for (const Host& host : cluster.hosts) ASSERT_EQ(host.hosted_vcpus, host.core_count);
  }
}

TEST(Cluster, DistributesVmsOverDisksAndRoutesByLocality) {
  const Cluster cluster(
      read_cluster_spec(make_settings({"cluster.racks=2", "cluster.hosts_per_rack=2",
                                       "cluster.host_mix=type2", "cluster.vms=28", "cluster.vm_mix=medium"})),
      RandomKey(1));
  const auto names = cluster.make_resource_names();
  IdVector<HostId, std::vector<VmId>> vms_by_host(4);
  for (const VmId vm : cluster.vms.get_ids()) vms_by_host[cluster.vms[vm].host].push_back(vm);
  const auto get_path_names = [&](std::size_t replica_host, std::size_t replica_vm_index,
                                  std::size_t reader_host) {
    std::vector<std::string> path_names;
    for (const ResourceId id : cluster.get_read_path(vms_by_host[HostId{replica_host}][replica_vm_index],
                                                     vms_by_host[HostId{reader_host}].back())) {
      path_names.push_back(names[id]);
    }
    return path_names;
  };
  EXPECT_THAT(get_path_names(0, 0, 0), ElementsAre("host0.disk0"));
  EXPECT_THAT(get_path_names(0, 2, 2), ElementsAre("host0.disk2", "host0.out", "host2.in"));
  EXPECT_THAT(get_path_names(0, 4, 3),
              ElementsAre("host0.disk1", "host0.out", "rack0.out", "rack1.in", "host3.in"));
}

TEST(Cluster, RejectsAContainerThatFitsNoWorker) {
  const Assignments very_small_vms{"cluster.vm_mix=very_small", "workload.job=kmean"};
  EXPECT_THAT(get_input_error([&] { make_scenario(very_small_vms); }),
              HasSubstr("a map's container of 2 vCPU and 2 GiB fits no VM"));
  EXPECT_THAT(get_input_error([&] { make_scenario(very_small_vms, {"workload.job=wordmean"}); }),
              HasSubstr("a reducer's container"));
  EXPECT_EQ(get_input_error(
                [&] { make_scenario(very_small_vms, {"workload.job=wordmean", "workload.reducers=0"}); }),
            "accepted");
  EXPECT_THAT(get_input_error([] { make_scenario({"cluster.vms=2"}); }), HasSubstr("leave no worker"));
}

}  // namespace
}  // namespace pherosweep
