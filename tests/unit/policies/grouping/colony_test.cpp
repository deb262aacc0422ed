#include <gmock/gmock.h>

#include "support/arena.hpp"

namespace pherosweep {
namespace {

TEST(AcoColonyGrouping, FindsTheOnlyGroupingThatMakesEverySplitLocal) {
  Arena arena(get_policy<Scheduler>("fair"), {"split.blocks=2"});
  arena.submit({{0, 1}, {1, 2}, {2, 3}, {3, 2}, {0, 1}, {1, 2}, {2, 3}, {2, 3}});
  EXPECT_THAT(arena.format_splits(get_policy<Grouping>("colony")),
              testing::MatchesRegex("0 4 on 0; 1 5 on 1; [2367] [2367] on 2; [2367] [2367] on 3"));
}

TEST(AcoColonyGrouping, AddsAnUnassignedBlockToASplitInItsRack) {
  Arena arena(get_policy<Scheduler>("fair"), {"split.blocks=2"});
  arena.submit({{1}, {1}, {1}, {0}, {0}, {0}, {2}, {3}});
  // The weights are 2, 2, 1 and 1, which gives each VM one of the four splits.
  EXPECT_EQ(arena.format_splits(get_policy<Grouping>("colony")), "3 4 on 0; 0 1 on 1; 6 5 on 2; 7 2 on 3");
}

}  // namespace
}  // namespace pherosweep
