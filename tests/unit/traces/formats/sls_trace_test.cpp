#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/simulation_helpers.hpp"
#include "support/trace_helpers.hpp"

namespace pherosweep {
namespace {

using testing::HasSubstr;

TEST(SlsTrace, ReadsTheDurationOfEachContainer) {
  const Workload workload = parse_workload_text(
      R"({"num.nodes": 3} {"job.start.ms": 500, "job.count": 2, "job.queue.name": "root.Q 1", "job.tasks": [
    {"count": 3, "container.duration.ms": 7000, "container.memory-mb": 2048}, {"container.start.ms": 1000, "container.end.ms": 6000, "container.type": "reduce"}]})");
  ASSERT_EQ(workload.jobs.size(), 2);
  const JobSpec& job = workload.jobs.back();
  ASSERT_EQ(job.recorded_profile->blocks.size(), 3);
  EXPECT_NEAR(job.recorded_profile->blocks[2].cpu_time.value, 7, 1e-9);
  EXPECT_NEAR(job.reduce.startup_time.value, 5, 1e-9);
  EXPECT_EQ(std::tuple(job.queue, job.reducer_count, job.map.container.memory),
            std::tuple("q_1", 1, gibibyte * 2));
}

JobSpec read_sls_job(const std::string& task_members) {
  return parse_workload_text(fmt::format(R"({{"job.start.ms": 0, "job.tasks": [{{{}}}]}})", task_members))
      .jobs.front();
}

TEST(SlsTrace, FollowsHadoopsKeyPrecedence) {
  const std::string time_members = R"("container.start.ms": 1000, "container.end.ms": 4000)";
  const auto read_work = [](const std::string& members) {
    return read_sls_job(members).recorded_profile->blocks.at(0).cpu_time.value;
  };
  EXPECT_NEAR(read_work(time_members), 3, 1e-9);
  EXPECT_NEAR(read_work(time_members + R"(, "duration.ms": "5000")"), 5, 1e-9);
  EXPECT_NEAR(read_work(time_members + R"(, "duration.ms": 5000, "container.duration.ms": 8000)"), 8, 1e-9);
  EXPECT_EQ(read_sls_job(time_members + R"(, "container.memory": 4096, "container.vcores": 2)").map.container,
            (Resources{2, gibibyte * 4}));
  EXPECT_EQ(
      read_sls_job(time_members + R"(, "container.memory": 4096, "container.memory-mb": 2048)").map.container,
      (Resources{1, gibibyte * 2}));
  EXPECT_EQ(read_sls_job(time_members + R"(, "container.request.delay": 30000)").setup_time.value, 30);
  EXPECT_EQ(read_sls_job(time_members + R"(, "container.request.delay": -5)").setup_time.value, 0);
  EXPECT_NEAR(read_work(time_members + R"(, "count": 0)"), 3, 1e-9);
  EXPECT_EQ(parse_workload_text(R"({"job.start.ms": 0, "job.count": 0, "job.tasks": [{"duration.ms": 1}]})")
                .jobs.size(),
            1);
  EXPECT_THAT(get_input_error([] { read_sls_job(R"("container.type": "map")"); }),
              HasSubstr("a task has no duration"));
}

TEST(SlsTrace, SplitsADagIntoOneJobPerRequestDelay) {
  const std::string tasks =
      R"("job.start.ms": 0, "job.tasks": [{"duration.ms": 1000, "container.request.delay": 9000, "container.type": "reduce"},
    {"duration.ms": 1000, "container.request.delay": 2000, "count": 3}]})";
  const Workload dag = parse_workload_text(R"({"am.type": "dag", )" + tasks);
  ASSERT_EQ(dag.jobs.size(), 2);
  EXPECT_EQ(std::tuple(dag.jobs.front().setup_time.value, dag.jobs.front().recorded_profile->blocks.size()),
            std::tuple(2.0, 3));
  EXPECT_EQ(std::tuple(dag.jobs.back().setup_time.value, dag.jobs.back().reducer_count), std::tuple(9.0, 0));
  EXPECT_EQ(parse_workload_text("{" + tasks).jobs.front().setup_time.value, 2);
  EXPECT_THAT(parse_trace_text("{" + tasks).warnings,
              testing::ElementsAre(HasSubstr("container.request.delay")));
  EXPECT_THAT(get_trace_error(R"({"am.type": "stream", )" + tasks),
              HasSubstr("'stream', which is not supported"));
}

TEST(SlsTrace, SkipsAJobWithoutTasks) {
  const Trace trace = parse_trace_text(
      R"({"job.start.ms": 0, "job.tasks": []} {"job.start.ms": 0, "job.tasks": [{"duration.ms": 1}]})");
  EXPECT_EQ(trace.recorded_jobs.size(), 1);
  EXPECT_THAT(trace.warnings, testing::ElementsAre(HasSubstr("without job.tasks")));
  EXPECT_THAT(get_trace_error(R"({"job.start.ms": 0})"), HasSubstr("no job of the file has job.tasks"));
}

}  // namespace
}  // namespace pherosweep
