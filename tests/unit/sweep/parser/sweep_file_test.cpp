#include "sweep/parser/sweep_file.hpp"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "support/sweep/sweep_helpers.hpp"

namespace pherosweep {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(SweepParser, ExpandsTheProductOfAxesWithTheLastAxisVaryingFastest) {
  const Sweep sweep = make_sweep(R"(
repeats: 3
base: {hdfs.replication: 9, cluster: {disk: 50 MB/s}}
zip: [{hdfs.replication: [3, 6], split.blocks: [1, 4]}]
cases:
  system:
    plain: {}
    ants: {scheduler: idlaco, cluster.disk: 1 GB/s}
)");
  EXPECT_EQ(sweep.get_row_count(), 12);
  EXPECT_THAT(get_parameter_values(sweep, "hdfs.replication"), ElementsAre("3", "3", "6", "6"));
  EXPECT_THAT(get_parameter_values(sweep, "split.blocks"), ElementsAre("1", "1", "4", "4"));
  EXPECT_THAT(get_parameter_values(sweep, "scheduler"), ElementsAre("fair", "idlaco", "fair", "idlaco"));
  EXPECT_THAT(get_parameter_values(sweep, "cluster.disk"),
              ElementsAre("50 MB/s", "1 GB/s", "50 MB/s", "1 GB/s"));
}

TEST(SweepParser, ParsesRangesMixesAndJobLists) {
  EXPECT_THAT(
      get_parameter_values(make_sweep("sweep: {aco.alpha: {from: 0.1, to: 0.3, step: 0.1}}"), "aco.alpha"),
      ElementsAre("0.1", "0.2", "0.3"));
  EXPECT_THAT(get_parameter_values(
                  make_sweep("sweep: {split.size: {from: 64 MiB, to: 200 MiB, step: 64 MiB}}"), "split.size"),
              ElementsAre("64 MiB", "128 MiB", "192 MiB"));
  EXPECT_THAT(
      get_parameter_values(
          make_sweep(
              "sweep: {cluster.vm_mix: [even, {small: 3, extra_large: 1}, 'small=1,large=2', medium]}"),
          "cluster.vm_mix"),
      ElementsAre("even", "small=3,extra_large=1", "small=1,large=2", "medium=1"));
  EXPECT_THAT(
      get_parameter_values(make_sweep("base: {workload.job: [kmean, {profile: wordmean, input: 1 GiB}]}"),
                           "workload.job"),
      ElementsAre("kmean,wordmean(input=1 GiB)"));
  EXPECT_THAT(
      get_parameter_values(make_sweep("sweep: {workload.job: [kmean, [kmean, wordmean]]}"), "workload.job"),
      ElementsAre("kmean", "kmean,wordmean"));
}

TEST(SweepParser, ParsesEquivalentSpellingsIdentically) {
  const auto expected_ids =
      get_simulation_ids("base: {hdfs.replication: 2, scheduler: fifo, cluster.nic: 1 Gb/s}");
  for (const char* text : {"BASE:\r\n  HDFS.Replication: 2\r\n  Scheduler: FIFO\r\n",
                           "base:\r  hdfs: {replication: '2'}\r  scheduler: fifo\r",
                           "---\n# A title\n\nbase: {scheduler: fifo, hdfs.replication: 2.0}\nsweep:\n...\n",
                           "base: {scheduler: fifo, hdfs.replication: 2, cluster.nic: 125MB/s}",
                           "base: {<<: {scheduler: fifo, hdfs.replication: 5}, hdfs.replication: 2}",
                           "base:\n\u00a0 scheduler:\u00a0fifo\n  hdfs.replication: 2",
                           "sweep: {hdfs.replication: 2, scheduler: [fifo]}"}) {
    EXPECT_EQ(get_simulation_ids(text), expected_ids) << text;
  }
}

TEST(SweepParser, ReportsTheLocationTheValueAndTheAllowedValues) {
  EXPECT_THAT(get_sweep_error("base:\n  hdfs.replicaton: 3"),
              AllOf(HasSubstr("sweep.yaml:2"), HasSubstr("did you mean 'hdfs.replication'")));
  EXPECT_THAT(get_sweep_error("sweep:\n  hdfs.replication:\n    - 3\n    - 0"),
              AllOf(HasSubstr("sweep.yaml:4"), HasSubstr("'0'"), HasSubstr("1 to 512")));
  EXPECT_THAT(get_sweep_error("base:\n  cluster.nic: 1 GiB"),
              AllOf(HasSubstr("sweep.yaml:2"), HasSubstr("'1 GiB'"), HasSubstr("Gb/s")));
  EXPECT_THAT(get_sweep_error("base: {scheduler: fare}"),
              HasSubstr("did you mean 'fair'? allowed: bandwidth_aware, capacity,"));
  EXPECT_THAT(get_sweep_error("base: {split.blocks: 1.5}"), HasSubstr("not an integer"));
  EXPECT_THAT(get_sweep_error("base: {split.blocks: [1, 2]}"), HasSubstr("under 'sweep'"));
  EXPECT_THAT(get_sweep_error("base:\n  split.blocks:\nrepeats: 2"),
              HasSubstr("sweep.yaml:2: split.blocks is empty"));
  EXPECT_THAT(get_sweep_error("sweep:\n  cluster.vm_mix:\n  - even\n  - {smal: 1}"),
              AllOf(HasSubstr("sweep.yaml:4"), HasSubstr("did you mean 'small'")));
  EXPECT_THAT(get_sweep_error("base: {cluster.flavours: {tiny: {vcpus: 1}}}"), HasSubstr("lacks 'memory'"));
  EXPECT_THAT(get_sweep_error("base: {workload.trace: no-such-file}"),
              AllOf(HasSubstr("sweep.yaml:1"), HasSubstr("no-such-file")));
  EXPECT_THAT(get_sweep_error("repeat: 3"), HasSubstr("did you mean 'repeats'"));
  EXPECT_THAT(get_sweep_error("base:\n\tscheduler: fifo"), HasSubstr("tab"));
  EXPECT_THAT(get_sweep_error(""), HasSubstr("is empty"));
}

TEST(SweepParser, RejectsDuplicateAndConflictingSettings) {
  EXPECT_THAT(get_sweep_error("repeats: 1\nrepeats: 2"), HasSubstr("sweep.yaml:2: 'repeats' is given twice"));
  EXPECT_THAT(get_sweep_error("base: {hdfs.replication: 1, hdfs: {replication: 2}}"), HasSubstr("conflicts"));
  EXPECT_THAT(get_sweep_error("base: {split.blocks: 2, split.size: 1 GiB}"),
              HasSubstr("split.size conflicts with split.blocks"));
  EXPECT_THAT(get_sweep_error("sweep: {scheduler: [fair]}\ncases: {system: {a: {scheduler: fifo}}}"),
              HasSubstr("sweep.yaml:2: scheduler conflicts with scheduler at sweep.yaml:1"));
  EXPECT_THAT(get_sweep_error("zip: [{split.blocks: [1, 2], hdfs.replication: [3]}]"),
              HasSubstr("same zip has 2"));
  EXPECT_THAT(get_sweep_error("cases: {makespan: {a: {}}}"), HasSubstr("cannot be named"));
  EXPECT_THAT(get_sweep_error("repeats: 1\n---\nrepeats: 2"), HasSubstr("second YAML document"));
}

TEST(SweepParser, RejectsInputThatExceedsALimit) {
  EXPECT_THAT(get_sweep_error("sweep: {aco.alpha: {from: 0, to: 1, step: 1e-12}}"),
              HasSubstr("the limit is 10000000"));
  std::string aliases = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 20; ++level)
    aliases += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", level, level - 1);
  EXPECT_THAT(get_sweep_error(aliases), HasSubstr("limit of 1000000 values"));
  EXPECT_THAT(get_sweep_error(fmt::format("a: &a {}\nb: [{}]", std::string(1 << 20, 'x'),
                                          fmt::join(std::vector<std::string>(100, "*a"), ","))),
              HasSubstr("64 MiB"));
  EXPECT_THAT(
      get_sweep_error("sample: {method: sobol, count: 1e7, ranges: {aco.alpha: [0, 1], aco.beta: [0, 1]}}"),
      HasSubstr("limit of 10000000 values"));
  EXPECT_THAT(get_sweep_error("repeats: 10000\nsweep: {aco.ants: {from: 1, to: 4000}}"),
              HasSubstr("limit of 10000000 rows"));
  EXPECT_THAT(get_sweep_error("base: " + std::string(100000, '[')), HasSubstr("nested too deeply"));
  EXPECT_THAT(get_sweep_error("base: &loop {<<: *loop}"), HasSubstr("deep"));
  EXPECT_THAT(get_sweep_error("base: {workload.input: 1 PiB, hdfs.block_size: 1 MiB}"),
              HasSubstr("the limit is"));
}

}  // namespace
}  // namespace pherosweep
