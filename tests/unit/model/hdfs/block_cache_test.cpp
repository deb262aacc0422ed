#include "model/hdfs/block_cache.hpp"

#include <gmock/gmock.h>

namespace pherosweep {
namespace {

TEST(BlockCache, AdmitsOnTheSecondFetchAndEvictsBlocksUnreadForARound) {
  BlockCache cache(1, {2}, 2);
  std::vector<DatasetBlock> evicted_blocks;
  const auto make_block = [](std::size_t block_index) { return DatasetBlock{{}, BlockId{block_index}}; };
  const auto fetch_block = [&](std::size_t block_index, int round) {
    return cache.try_admit({}, make_block(block_index), {1}, round, evicted_blocks);
  };
  EXPECT_FALSE(fetch_block(0, 0) || fetch_block(1, 0) || fetch_block(2, 0));
  EXPECT_TRUE(fetch_block(0, 1) && fetch_block(1, 1));
  EXPECT_FALSE(fetch_block(2, 1) || fetch_block(2, 2));
  cache.record_access({}, make_block(0), 2);
  EXPECT_TRUE(evicted_blocks.empty());
  EXPECT_TRUE(fetch_block(2, 3));
  EXPECT_THAT(evicted_blocks, testing::ElementsAre(make_block(1)));
  EXPECT_TRUE(cache.contains({}, make_block(0)));
}

}  // namespace
}  // namespace pherosweep
