#include <gmock/gmock.h>

#include "support/simulation_helpers.hpp"
#include "support/trace_helpers.hpp"

namespace pherosweep {
namespace {

using testing::HasSubstr;

TEST(JsonTraces, TopologyCreatesAHostAndAVmForEachNode) {
  const Trace trace = parse_trace_text(
      R"({"rack": "r1", "nodes": [{"node": "a"}, {}]} {"rack": "r2", "nodes": [{"node": "b", "vcores": 12, "memory-mb": 1024}, {"node": "c"}]})");
  const Cluster cluster(read_cluster_spec(make_settings({"node.vcpus=2"}), trace.nodes), RandomKey());
  ASSERT_EQ(cluster.worker_count, 3);
  EXPECT_EQ(cluster.vms[VmId{0}].resources, (Resources{12, gibibyte}));
  EXPECT_EQ(cluster.vms[VmId{1}].resources, (Resources{2, gibibyte * 8}));
  EXPECT_EQ(cluster.get_locality(VmId{0}, VmId{1}), Locality::off_rack);
  EXPECT_EQ(cluster.get_locality(VmId{0}, VmId{2}), Locality::rack);
  EXPECT_EQ(
      parse_trace_text(
          R"({"name": "<root>", "children": [{"name": "r", "children": [{"name": "a\\.b", "children": null}]}]})")
          .nodes.at(0)
          .name,
      "a.b");
}

TEST(JsonTraces, RejectsInvalidInputWithTheLineAndTheCause) {
  EXPECT_THAT(get_trace_error("{\"jobID\": \"j\",\n\"submitTime\": 1}\n{\"jobID\":\n\"k"),
              HasSubstr("trace:4: is truncated within the object that begins on line 3"));
  EXPECT_THAT(get_trace_error("{\"jobID\": \"j\",\n\n\"submitTime\" 1}"),
              HasSubstr("trace:3: is not valid JSON"));
  EXPECT_THAT(get_trace_error("\n{\"jobID\": \"j\"}"), HasSubstr("trace:2: 'submitTime' is missing"));
  EXPECT_THAT(get_trace_error(R"({"jobID": "j", "submitTime": 1, "mapTasks": 3})"),
              HasSubstr("'mapTasks' is not a list"));
  EXPECT_THAT(
      get_trace_error(R"({"job.start.ms": 0, "job.tasks": [{"count": 1e12, "container.duration.ms": 1}]})"),
      HasSubstr("the limit is"));
  EXPECT_THAT(get_trace_error(R"({"rack": "r", "nodes": [{"node": "a"}, {"node": "a"}]})"),
              HasSubstr("is listed twice"));
  EXPECT_THAT(get_trace_error(R"({"rack": "r", "nodes": [{"node": "a"}]})"),
              HasSubstr("belongs in cluster.topology"));
  EXPECT_THAT(get_trace_error("{\"a\":" + std::string(2000, '[') + std::string(2000, ']') + "}"),
              HasSubstr("nested deeper"));
  EXPECT_THAT(get_trace_error("Meta VERSION=\"1\" ."), HasSubstr("TraceBuilder"));
}

}  // namespace
}  // namespace pherosweep
