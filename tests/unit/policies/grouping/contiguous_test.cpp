#include <gtest/gtest.h>

#include "support/arena.hpp"

namespace pherosweep {
namespace {

TEST(ContiguousGrouping, KeepsTheSplitsOfTheInputFile) {
  Arena arena(get_policy<Scheduler>("fair"), {"split.blocks=2"});
  arena.submit({{0}, {1}, {0}, {1}});
  // An empty result tells the model not to replace the splits.
  EXPECT_TRUE(arena.make_policy(get_policy<Grouping>("contiguous"))->create_splits(arena.get_job(0)).empty());
}

}  // namespace
}  // namespace pherosweep
