#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "policies/placement/pbdbp/disk_forecast.hpp"
#include "support/arena.hpp"
#include "support/policies/placement_helpers.hpp"

namespace pherosweep {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

TEST(LinearRegression, FitsTheLeastSquaresLine) {
  // The means are 2.5 and 4, and the sums of products and squares 7 and 5, so y = 1.4 x + 0.5.
  LinearRegression regression;
  regression.add_sample(1, 2);
  EXPECT_EQ(regression.predict(9), 2);
  regression.add_sample(2, 3);
  regression.add_sample(3, 5);
  regression.add_sample(4, 6);
  EXPECT_NEAR(regression.predict(0), 0.5, 1e-12);
  EXPECT_NEAR(regression.predict(10), 14.5, 1e-12);
}

TEST(DiskForecast, EvaluatesEachRegressionAtTheMeanAccessCountOfTheLastTwoMinutes) {
  Arena arena(get_policy<Scheduler>("fair"));
  ConstantInterference interference;
  interference.initial_disk_utilization = {0.8, 0.2, 0, 0};
  interference.disk_utilization = {0.4, 0.2, 0, 0};
  arena.get_view().monitor = &interference;
  DiskForecast forecast(arena.get_view());
  forecast.update();
  EXPECT_NEAR(forecast.get_utilization(VmId{0}), 0.8, 1e-9);
  interference.current_period = 5;  // 6 of the last 24 samples are new.
  forecast.update();
  EXPECT_NEAR(forecast.get_utilization(VmId{0}), 0.7, 1e-9);
  EXPECT_NEAR(forecast.get_utilization(VmId{1}), 0.2, 1e-9);
}

TEST(PbdbpPlacement, MatchesTheThesisExampleInBothShareModes) {
  // Table 3.2 predicts 80, 65 and 30 of 100 MB/s in use.
  const std::map<std::string, std::vector<double>> expected{{"free", {20 / 125.0, 35 / 125.0, 70 / 125.0}},
                                                            {"used", {80 / 175.0, 65 / 175.0, 30 / 175.0}}};
  for (const auto& [share_mode, fractions] : expected) {
    Arena arena(get_policy<Scheduler>("fair"), {"cluster.masters=1", "pbdbp.share=" + share_mode});
    ConstantInterference interference;
    interference.initial_disk_utilization = {0.80, 0.65, 0.30};
    arena.get_view().monitor = &interference;
    EXPECT_THAT(sample_block_fractions(*arena.make_policy(get_policy<Placement>("pbdbp")), 3),
                Pointwise(DoubleNear(0.005), fractions));
  }
}

TEST(PbdbpPlacement, MovesBlocksWithoutPendingMapsOffABusyDisk) {
  Arena arena(get_policy<Scheduler>("fair"));
  ConstantInterference interference;
  interference.initial_disk_utilization = {0, 0, 0, 0};
  interference.disk_utilization = {0.9, 0, 0, 0.2};
  arena.get_view().monitor = &interference;
  std::vector<std::vector<int>> blocks(400);
  for (std::size_t block = 0; block < blocks.size(); ++block) blocks[block] = {static_cast<int>(block % 4)};
  arena.submit(blocks);
  const std::unique_ptr<Placement> placement = arena.make_policy(get_policy<Placement>("pbdbp"));
  std::vector<Dataset> datasets{{DatasetId{0}, arena.get_job(0).input, nullptr}};
  EXPECT_TRUE(placement->plan_rebalancing(datasets).empty());

  // VM 0's target is now 400 x 0.1 / 2.9 = 14 blocks, and it has 100. VM 3's target is 110, which is within
  // the tolerance.
  interference.current_period = 30;
  const std::vector<BlockCopy> moves = placement->plan_rebalancing(datasets);
  ASSERT_EQ(moves.size(), 2);
  for (const BlockCopy& move : moves) {
    EXPECT_EQ(move.from, VmId{0});
    EXPECT_EQ(move.block.block.value % 4, 0);
    EXPECT_THAT(move.to.value, testing::AnyOf(1, 2));
  }
  datasets.front().pending_maps = &arena.get_job(0).waiting_maps;
  EXPECT_TRUE(placement->plan_rebalancing(datasets).empty());
}

TEST(PbdbpPlacement, NeverPutsTwoReplicasOnOneHostDuringRebalancing) {
  std::int64_t move_count = 0;
  for (const char* replication : {"hdfs.replication=3", "hdfs.replication=20"}) {
    const RecordingObserver run(
        make_scenario({"cluster.racks=2", "cluster.hosts_per_rack=4", "cluster.host_mix=type2",
                       "cluster.vms=24", "workload.input=64 GiB", "workload.rounds=4", "hdfs.placement=pbdbp",
                       replication, "cluster.interference=random", "interference.persistence=5 min"}),
        1);
    for (const RecordingObserver::ReadRecord& read : run.reads) {
      std::set<HostId> hosts;
      for (const VmId vm : read.replicas) ASSERT_TRUE(hosts.insert(run.get_cluster().vms[vm].host).second);
    }
    move_count += std::count(run.transfer_types.begin(), run.transfer_types.end(), TransferType::migration);
  }
  EXPECT_GT(move_count, 0);
}

}  // namespace
}  // namespace pherosweep
