#include <gmock/gmock.h>

#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

TEST(Workload, PoissonArrivalsHaveExponentialGapsWithTheConfiguredMean) {
  const RecordingObserver run(make_scenario(single_vm_cluster, {"workload.job={count: 2001, interval: 100 s}",
                                                                "workload.arrivals=poisson"}),
                              1);
  const std::vector<JobMetrics>& jobs = run.result.jobs;
  double long_gap_count = 0;
  for (std::size_t job = 1; job < jobs.size(); ++job)
    long_gap_count += jobs[job].submit - jobs[job - 1].submit > 100 ? 1 : 0;
  // Both tolerances are four standard errors.
  EXPECT_NEAR(jobs.back().submit / 2000, 100, 9);
  EXPECT_NEAR(long_gap_count / 2000, 0.368, 0.044);
}

TEST(Workload, RejectsByteTotalsThatWouldOverflow) {
  const auto get_error = [](const Assignments& overrides) {
    return get_input_error([&] {
      make_scenario({"hdfs.block_size=1 TiB",
                     "workload.job=[{input: 1 PiB, shuffle_ratio: 50, output_ratio: 50, reducers: 1}]"},
                    overrides);
    });
  };
  EXPECT_THAT(get_error({"hdfs.replication=4"}), testing::HasSubstr("reads and writes 1.15e+19 bytes"));
  EXPECT_EQ(get_error({"hdfs.replication=1"}), "accepted");
  EXPECT_THAT(get_error({"hdfs.block_size=1 GiB", "workload.job=[{input: 1 PiB, map_memory: 32 TiB}]",
                         "cluster.flavours={huge: {vcpus: 1, memory: 64 TiB}}",
                         "cluster.host_types={huge: {frequency: 1 GHz, cores: 1, memory: 64 TiB}}"}),
              testing::HasSubstr("bytes of memory"));
}

}  // namespace
}  // namespace pherosweep
