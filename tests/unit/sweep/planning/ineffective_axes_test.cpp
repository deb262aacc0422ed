#include "sweep/planning/ineffective_axes.hpp"

#include <gmock/gmock.h>

#include "support/sweep/sweep_helpers.hpp"

namespace pherosweep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(IneffectiveAxes, AreReportedIfNoSimulationDependsOnThem) {
  const auto get_warnings = [](const std::string& text) {
    return find_unread_axes(SweepFixture(text).validated_sweep);
  };
  EXPECT_THAT(get_warnings("sweep: {aco.ants: [8, 16], split.blocks: [1, 2]}"),
              ElementsAre(HasSubstr("'aco.ants' changes nothing")));
  EXPECT_THAT(get_warnings("zip: [{aco.ants: [8, 16], split.blocks: [1, 2]}]"),
              ElementsAre(HasSubstr("a parameter that changes nothing: aco.ants")));
  EXPECT_THAT(get_warnings("cases: {system: {a: {}, b: {faults.slowdown: 9}}}"),
              ElementsAre(HasSubstr("the same simulation")));
  EXPECT_THAT(get_warnings("cases: {system: {a: {aco.ants: [8, 16]}, b: {scheduler: idlaco}}}"),
              ElementsAre(HasSubstr("'aco.ants' within 'system'")));
  for (const char* text :
       {"sweep: {aco.ants: [8, 16], scheduler: [fair, idlaco]}", "sweep: {aco.ants: [8]}",
        "base: {workload.job: [{input: 1 GiB}, kmean]}\nsweep: {workload.input: [1 GiB, 2 GiB]}",
        "sweep: {split.blocks: [1, 2], hdfs.replication: [1, 2]}\n"
        "exclude: [{split.blocks: 1, hdfs.replication: 2}, {split.blocks: 2, hdfs.replication: 1}]"}) {
    EXPECT_THAT(get_warnings(text), testing::IsEmpty()) << text;
  }
}

}  // namespace
}  // namespace pherosweep
