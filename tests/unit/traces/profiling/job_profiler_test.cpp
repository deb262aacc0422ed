#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "support/simulation_helpers.hpp"
#include "support/trace_helpers.hpp"

namespace pherosweep {
namespace {

/// Returns the JSON of a Rumen job whose maps all start at 10 s on node "a" and read `megabytes` each. `maps`
/// gives the duration and the CPU time of each, in seconds.
std::string format_rumen_job(const std::vector<std::pair<double, double>>& maps, double megabytes,
                             const char* outcome = "SUCCESS") {
  std::vector<std::string> tasks;
  double max_duration = 0;
  for (const auto& [seconds, cpu_seconds] : maps) {
    max_duration = std::max(max_duration, seconds);
    tasks.push_back(fmt::format(
        R"({{"preferredLocations": [{{"layers": ["r", "a"]}}], "attempts": [{{"result": "SUCCESS", "hostName": "/r/a",
      "startTime": 10000, "finishTime": {}, "hdfsBytesRead": {}, "resourceUsageMetrics": {{"cumulativeCpuUsage": {}}}}}]}})",
        10000 + 1000 * seconds, megabytes * 1e6, 1000 * cpu_seconds));
  }
  return fmt::format(
      R"({{"jobID": "j", "outcome": "{}", "submitTime": 4000, "launchTime": 8000, "finishTime": {}, "mapTasks": [{}]}})",
      outcome, 12000 + 1000 * max_duration, fmt::join(tasks, ","));
}

const Assignments two_vcpu_recording{"recorded.vcpus=2", "recorded.startup_threads=2",
                                     "recorded.task_overhead=3 s", "recorded.overhead_cpu=2 s"};

TEST(JobProfiler, SubtractsVcpuContention) {
  // The four maps take 12 s to start, each with a quarter of the 2 vCPUs that it could use. Each then has
  // half a vCPU until three of them end.
  const JobSpec job =
      parse_workload_text(format_rumen_job({{32, 12}, {32, 12}, {32, 12}, {37, 17}}, 100), two_vcpu_recording)
          .jobs.front();
  EXPECT_NEAR(job.recorded_profile->blocks[0].startup_time.value, 3, 1e-9);
  EXPECT_NEAR(job.recorded_profile->blocks[0].cpu_time.value, 10, 1e-9);
  EXPECT_NEAR(job.recorded_profile->blocks[3].cpu_time.value, 15, 1e-9);
  EXPECT_EQ(job.recorded_profile->blocks[0].disk_cost, 1);
  EXPECT_EQ(std::tuple(job.submit_time.value, job.setup_time.value, job.cleanup_time.value),
            std::tuple(0.0, 2.5, 2.0));
}

TEST(JobProfiler, SubtractsDiskWaitAndDetectsCachedInput) {
  // The two maps take 6 s to start, and then share 100 MB/s for 10 s, in which each reads 400 MB and computes
  // for 4 s.
  const JobSpec disk_bound_job =
      parse_workload_text(format_rumen_job({{16, 6}, {16, 6}}, 400), two_vcpu_recording).jobs.front();
  EXPECT_NEAR(disk_bound_job.recorded_profile->blocks[0].cpu_time.value, 4, 1e-9);
  EXPECT_NEAR(disk_bound_job.recorded_profile->blocks[0].disk_cost, 1.25, 1e-9);
  EXPECT_EQ(parse_workload_text(format_rumen_job({{16, 12}, {16, 12}}, 900), two_vcpu_recording)
                .jobs.front()
                .recorded_profile->blocks[0]
                .disk_cost,
            0);
}

TEST(JobProfiler, PredictsTheJobOnAnotherCluster) {
  const auto get_makespan = [](const Assignments& overrides) {
    Assignments cluster{"cluster.vm_mix=small", "yarn.count_vcpus=false", "yarn.containers_per_heartbeat=9",
                        "cluster.startup_threads=2"};
    cluster.append_range(overrides);
    InputFileCache input_files;
    const auto jobs = std::make_shared<Workload>(
        parse_workload_text(format_rumen_job({{16, 6}, {16, 6}}, 400), two_vcpu_recording));
    return RecordingObserver(build_scenario(make_settings(single_vm_cluster, cluster), jobs, input_files), 1)
        .result.metrics.makespan;
  };
  // The application master launches in 1.5 s and sets up in 2.5 s, the maps launch at 5 s, and the job cleans
  // up for 2 s.
  EXPECT_NEAR(get_makespan({}), 5 + 6 + 10 + 2, 1e-3);
  EXPECT_NEAR(get_makespan({"cluster.disk=50 MB/s"}), 5 + 6 + 20 + 2, 1e-3);
  EXPECT_NEAR(get_makespan({"cluster.disk=1 GB/s"}), 5 + 6 + 4 + 2, 1e-3);
  // With both blocks in one split, a single map starts without contention and reads them sequentially.
  EXPECT_NEAR(get_makespan({"split.blocks=2"}), 5 + 3 + 10 + 2, 1e-3);
}

TEST(JobProfiler, ReplaysAFailedJobAndCountsItAsFailed) {
  InputFileCache input_files;
  const auto jobs = std::make_shared<Workload>(parse_workload_text(format_rumen_job({{16, 6}}, 1, "FAILED") +
                                                                   format_rumen_job({}, 1, "KILLED") +
                                                                   format_rumen_job({{16, 6}}, 1)));
  const Metrics metrics =
      RecordingObserver(build_scenario(make_settings(single_vm_cluster), jobs, input_files), 1)
          .result.metrics;
  EXPECT_EQ(metrics.jobs_failed, 2);
  EXPECT_EQ(metrics.jobs, 1);
}

}  // namespace
}  // namespace pherosweep
