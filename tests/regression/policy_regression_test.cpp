// Compares the results of every policy with those stored in expected_results.tsv. After an intended change of
// the results, run this program with PHEROSWEEP_UPDATE_EXPECTED=1 and review the diff of that file.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>
#include <fstream>
#include <map>
#include <ranges>

#include "core/hash.hpp"
#include "core/string_utils.hpp"
#include "core/text_file.hpp"
#include "scenario/parameter_registry.hpp"
#include "scenario/policy_selection.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

constexpr const char* expected_results_path = PHEROSWEEP_EXPECTED_RESULTS;

const Assignments small_cluster{"cluster.racks=3", "cluster.hosts_per_rack=4", "cluster.vms=16"};

constexpr const char* two_queue_jobs =
    "workload.job=[{queue: batch, input: 24 GiB, reducers: 4, count: 2, interval: 20 s}, "
    "{queue: urgent, profile: kmean, input: 2 GiB, reducers: 2, count: 6, interval: 15 s}]";

const std::map<std::string, Assignments> scenarios{
    {"one_job",
     {"workload.input=48 GiB", "workload.reducers=6", "split.blocks=3", "workload.deadline=400 s"}},
    {"cached_rounds",
     {"workload.input=24 GiB", "workload.reducers=0", "split.blocks=4", "hdfs.replication=2",
      "workload.rounds=3", "cache.size=2 GiB", "cluster.interference=random", "workload.skew=0.3"}},
    {"shared_cluster",
     {two_queue_jobs, "yarn.queues={batch: {weight: 1}, urgent: {weight: 3}}", "workload.arrivals=poisson",
      "workload.deadline_factor=3", "workload.profile_error=0.2", "yarn.master_memory=1 GiB",
      "fair.preemption=5 s"}},
    {"faults",
     {"workload.job={input: 16 GiB, reducers: 4, count: 2, interval: 30 s}", "split.blocks=2",
      "faults.stragglers=0.1", "faults.task_failures=0.05", "faults.lost_nodes=2", "faults.first_loss=20 s",
      "faults.node_timeout=40 s", "faults.fetch_timeout=20 s", "late.wait=10 s"}}};

/// Maps "scenario<TAB>policy" to "makespan<TAB>event count<TAB>hash of all metrics".
using ResultTable = std::map<std::string, std::string>;

/// Hashes the bits of every metric of every round and job, except the timings.
std::uint64_t hash_metrics(const RunResult& result) {
  std::uint64_t hash = 0;
  const auto add_row = [&](const auto& row, const auto& columns) {
    for (const auto& column : columns) {
      if (!column.is_timing) hash = hash_combine({hash, std::bit_cast<std::uint64_t>(row.*column.member)});
    }
  };
  for (const Metrics& round : result.earlier_rounds) add_row(round, get_round_columns());
  add_row(result.metrics, get_metric_columns());
  for (const JobMetrics& job : result.jobs) add_row(job, get_job_columns());
  return hash;
}

ResultTable simulate_every_policy() {
  ResultTable table;
  for (auto [scenario_name, assignments] : scenarios) {
    assignments.append_range(small_cluster);
    for (const PolicyKind& kind : get_policy_kinds()) {
      for (const PolicyInfo* policy : kind.policies) {
        const std::string policy_assignment = kind.parameter.name + "=" + policy->name;
        const RunResult result = simulate(make_scenario(assignments, {policy_assignment}), RandomKey(1));
        table[fmt::format("{}\t{}", scenario_name, policy_assignment)] = fmt::format(
            "{}\t{}\t{}", result.metrics.makespan, result.metrics.events, format_hash(hash_metrics(result)));
      }
    }
  }
  return table;
}

ResultTable read_expected_results() {
  const std::string contents = read_text_file(expected_results_path, mebibyte);
  std::string_view remaining = contents;
  consume_line(remaining);  // The header.
  ResultTable table;
  while (!remaining.empty()) {
    const std::string_view line = consume_line(remaining);
    const std::size_t key_length = line.find('\t', line.find('\t') + 1);
    table.emplace(line.substr(0, key_length), line.substr(key_length + 1));
  }
  return table;
}

void write_expected_results(const ResultTable& table) {
  std::ofstream file(expected_results_path);
  file << "scenario\tpolicy\tmakespan\tevents\tmetrics_hash\n";
  for (const auto& [key, values] : table) file << key << '\t' << values << '\n';
  file.close();
  ASSERT_TRUE(file) << "cannot write " << expected_results_path;
}

TEST(PolicyRegression, EveryPolicyReproducesItsStoredResults) {
  ResultTable actual = simulate_every_policy();
  if (std::getenv("PHEROSWEEP_UPDATE_EXPECTED") != nullptr) write_expected_results(actual);
  const ResultTable expected = read_expected_results();
  ASSERT_FALSE(expected.empty());
  for (const auto& [key, values] : expected) {
    EXPECT_EQ(actual[key], values) << key;
    actual.erase(key);
  }
  // A new policy needs no stored results to pass, but its absence is reported.
  if (!actual.empty())
    GTEST_SKIP() << fmt::format("no stored results for {}", fmt::join(std::views::keys(actual), ", "));
}

}  // namespace
}  // namespace pherosweep
