#include "model/hdfs/input_file.hpp"

#include <gmock/gmock.h>

#include "policies/ordered_scheduler.hpp"
#include "policies/registry.hpp"
#include "support/policies/placement_helpers.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

using testing::ElementsAre;

InputFile make_test_input(Bytes size, const Assignments& assignments) {
  const Settings settings = make_settings(assignments);
  const Cluster cluster(read_cluster_spec(settings), RandomKey());
  return {size, read_simulation_config(settings, Workload({})), 3,
          *make_test_placement(get_policy<Placement>("uniform"), cluster), RandomKey()};
}

std::vector<double> get_split_sizes_mib(Bytes size, const Assignments& assignments = {}) {
  const InputFile input = make_test_input(size, assignments);
  std::vector<double> sizes;
  for (const TaskId map : make_id_range<TaskId>(input.get_split_count()))
    sizes.push_back(input.get_split_size(map) / mebibyte);
  return sizes;
}

TEST(InputFile, CreatesSplitsWithHadoopsSlopFactorLargestFirst) {
  EXPECT_THAT(get_split_sizes_mib(mebibyte * 140), ElementsAre(140));
  EXPECT_THAT(get_split_sizes_mib(mebibyte * 141), ElementsAre(128, 13));
  EXPECT_THAT(get_split_sizes_mib(mebibyte * 390), ElementsAre(134, 128, 128));
  EXPECT_THAT(get_split_sizes_mib(gibibyte, {"split.blocks=3"}), ElementsAre(384, 384, 256));
  EXPECT_THAT(get_split_sizes_mib({0}), ElementsAre(0));
}

TEST(InputFile, SplitsSpanBlocksAndPreferTheHostsOfTheirFirstBlock) {
  const InputFile input = make_test_input(mebibyte * 400, {"split.size=200 MiB"});
  std::vector<std::pair<std::uint32_t, double>> slices;
  for (const BlockSlice& slice : input.get_slices(TaskId{1})) {
    slices.emplace_back(slice.block.value, slice.bytes / mebibyte);
  }
  EXPECT_THAT(slices, ElementsAre(std::pair(1, 56), std::pair(2, 128), std::pair(3, 16)));
  EXPECT_EQ(input.hints(TaskId{1}).data(), input.get_replicas(BlockId{1}).data());
  EXPECT_EQ(input.get_proportional_bytes(TaskId{0}, {7}) + input.get_proportional_bytes(TaskId{1}, {7}),
            Bytes{7});
  EXPECT_TRUE(make_test_input({0}, {}).hints(TaskId{0}).empty());
}

/// Assigns the first slice of the last split to every map that it grants.
class SliceSwappingScheduler : public OrderedScheduler {
 public:
  using OrderedScheduler::OrderedScheduler;

 private:
  std::optional<Grant> grant_map(JobId id, VmId vm) override {
    const Job& job = view().job(id);
    return Grant{.job = id,
                 .kind = TaskKind::map,
                 .map = job.waiting_maps.get_first(),
                 .read_assignments = {{{TaskId{job.input.get_split_count() - 1}, 0}, vm}}};
  }
};

TEST(InputFile, SwapsOnlySlicesOfEqualSize) {
  const auto get_read_blocks = [](const char* input) {
    Scenario scenario = make_scenario(single_vm_cluster, {input});
    scenario.make_scheduler = [](const View& view, PolicyServices&) {
      return std::make_unique<SliceSwappingScheduler>(view);
    };
    std::vector<std::uint32_t> blocks;
    for (const RecordingObserver::ReadRecord& read : RecordingObserver(scenario, 1).reads)
      blocks.push_back(read.block.value);
    return blocks;
  };
  EXPECT_THAT(get_read_blocks("workload.input=300 MB"), testing::ElementsAre(2, 0, 1));
  EXPECT_THROW(get_read_blocks("workload.input=250 MB"), std::logic_error);
}

}  // namespace
}  // namespace pherosweep
