#include "model/state/shuffle_fetcher.hpp"

#include <gtest/gtest.h>

#include "core/random.hpp"

namespace pherosweep {
namespace {

TEST(ShuffleFetcher, FetchesUpToTwentyKnownOutputsFromASourceAtATime) {
  MapOutputs outputs;
  for (const TaskId map : make_id_range<TaskId>(25)) outputs.add(map, VmId{3}, {100});
  ShuffleFetcher fetcher(TaskId{0}, 4);
  RandomStream random;
  EXPECT_FALSE(fetcher.can_fetch());
  fetcher.update_map_outputs(outputs);
  outputs.add(TaskId{25}, VmId{3}, {100});

  const ShuffleFetcher::Fetch first_fetch = fetcher.begin_fetch(outputs, random);
  EXPECT_EQ(first_fetch.bytes, Bytes{500});
  EXPECT_FALSE(fetcher.can_fetch());
  fetcher.end_fetch(first_fetch.source);
  EXPECT_EQ(fetcher.begin_fetch(outputs, random).bytes, Bytes{125});
  fetcher.end_fetch(first_fetch.source);
  EXPECT_FALSE(fetcher.can_fetch());
}

TEST(ShuffleFetcher, FetchesAReexecutedOutputOnlyIfTheOriginalWasNotFetched) {
  MapOutputs outputs;
  outputs.add(TaskId{0}, VmId{3}, {101});
  ShuffleFetcher fetcher(TaskId{1}, 2);
  RandomStream random;
  fetcher.update_map_outputs(outputs);
  const ShuffleFetcher::Fetch first_fetch = fetcher.begin_fetch(outputs, random);
  fetcher.end_fetch(first_fetch.source);
  outputs.add(TaskId{1}, VmId{3}, {101});

  EXPECT_EQ(outputs.invalidate_vm(VmId{3}), (std::vector{TaskId{0}, TaskId{1}}));
  EXPECT_TRUE(outputs.invalidate_vm(VmId{3}).empty());
  outputs.add(TaskId{1}, VmId{4}, {101});
  outputs.add(TaskId{0}, VmId{5}, {101});
  fetcher.update_map_outputs(outputs);
  Bytes bytes = first_fetch.bytes;
  while (fetcher.can_fetch()) {
    const ShuffleFetcher::Fetch fetch = fetcher.begin_fetch(outputs, random);
    if (outputs.get_vm(fetch.source) == VmId{3}) continue;
    EXPECT_EQ(outputs.get_vm(fetch.source), VmId{4});
    fetcher.end_fetch(fetch.source);
    bytes += fetch.bytes;
  }
  EXPECT_EQ(fetcher.get_fetched_count(), 2);
  EXPECT_EQ(bytes, Bytes{101});
}

}  // namespace
}  // namespace pherosweep
