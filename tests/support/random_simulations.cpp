#include "support/random_simulations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "scenario/parameter_registry.hpp"
#include "scenario/policy_selection.hpp"

namespace pherosweep {
namespace {

/// The values to draw from, for each parameter.
using ValueChoices = std::vector<std::pair<const char*, std::vector<const char*>>>;

const ValueChoices job_field_choices{{"profile", {"wordcount", "wordmean", "wordmedian", "kmean"}},
                                     {"input", {"0", "1 B", "140 MiB", "700 MB", "2 GiB", "3333 MB"}},
                                     {"reducers", {"0", "1", "3", "7"}},
                                     {"submit", {"0", "0.3", "25", "60"}},
                                     {"shuffle_ratio", {"0", "0.1", "1"}},
                                     {"queue", {"a", "b", "c"}}};

const ValueChoices scenario_parameter_choices{
    {"cluster.racks", {"2", "3"}},
    {"cluster.hosts_per_rack", {"2", "3"}},
    {"cluster.host_types",
     {"{slow: {frequency: 2 GHz, cores: 2, memory: 32 GB}, fast: {frequency: 3 GHz, cores: 4, memory: 32 GB, "
      "disks: 2}}"}},
    {"cluster.overcommit", {"4"}},
    {"cluster.vms", {"2", "4", "9"}},
    {"cluster.masters", {"0", "1"}},
    {"cluster.vm_mix", {"small", "medium", "very_small=1,small=1,medium=2"}},
    {"cluster.uplink", {"10 MB/s", "1 Gb/s"}},
    {"cluster.interference", {"none", "random"}},
    {"interference.persistence", {"1 min"}},
    {"hdfs.replication", {"1", "3", "7"}},
    {"split.size", {"128 MiB", "384 MiB", "100 MB"}},
    {"workload.skew", {"0", "0.5"}},
    {"workload.arrivals", {"fixed", "poisson", "chained"}},
    {"workload.deadline_factor", {"none", "1", "3", "30"}},
    {"cache.size", {"0", "300 MB"}},
    {"cache.fetches", {"1"}},
    {"reduce.slowstart", {"0", "0.05", "1"}},
    {"yarn.containers_per_heartbeat", {"1", "4"}},
    {"yarn.queues", {"none", "{a: {weight: 5, budget: 100}, b: {minimum: 0.5}, c: {maximum: 0.2}}"}},
    {"pbdbp.drift", {"0"}},
    {"fair.delay", {"0", "1"}},
    {"fair.preemption", {"never", "0"}},
    {"dynamic_priority.preemption", {"false", "true"}},
    {"bandwidth_aware.slot", {"1 s", "10 ms"}},
    {"least_work.rule", {"least_work", "round_robin", "least_weight"}},
    {"least_work.queue", {"1", "8"}},
    {"least_work.ready", {"0", "0.5", "1"}},
    {"least_work.calm", {"0", "30"}},
    {"least_work.shedding", {"0", "0.5"}},
    {"least_work.dropping", {"false", "false", "true"}},
    {"forager.traffic", {"0", "0.3", "2"}},
    {"late.wait", {"1 s"}},
    {"late.cap", {"0.1", "1"}},
    {"aco.iterations", {"2"}}};

const ValueChoices fault_parameter_choices{{"faults.stragglers", {"0", "0.2"}},
                                           {"faults.task_failures", {"0", "0.05", "0.3"}},
                                           {"faults.first_loss", {"0", "7", "40", "100"}},
                                           {"faults.loss_interval", {"0", "13"}},
                                           {"faults.node_timeout", {"0", "20", "600"}},
                                           {"faults.fetch_timeout", {"0", "5", "180"}}};

Assignments draw_assignments(const ValueChoices& choices, const char* separator, RandomStream& random) {
  Assignments assignments;
  for (const auto& [name, values] : choices)
    assignments.push_back(
        fmt::format("{}{}{}", name, separator, values[random.uniform_index(values.size())]));
  return assignments;
}

}  // namespace

std::size_t count_policy_combinations() {
  std::size_t count = 1;
  for (const PolicyKind& kind : get_policy_kinds()) count *= kind.policies.size();
  return count;
}

Assignments make_random_assignments(std::uint64_t seed) {
  RandomStream random{RandomKey(seed)};
  Assignments assignments = draw_assignments(scenario_parameter_choices, "=", random);
  std::vector<std::string> jobs(1 + random.uniform_index(5));
  for (std::string& job : jobs)
    job = fmt::format("{{{}}}", fmt::join(draw_assignments(job_field_choices, ": ", random), ", "));
  assignments.push_back(fmt::format("workload.job=[{}]", fmt::join(jobs, ", ")));

  // A prime stride, so that a few seeds already vary every kind of policy.
  constexpr std::uint64_t stride = 1'000'003;
  std::uint64_t combination_index = seed * stride % count_policy_combinations();
  for (const PolicyKind& kind : get_policy_kinds()) {
    assignments.push_back(kind.parameter.name + "=" +
                          kind.policies[combination_index % kind.policies.size()]->name);
    combination_index /= kind.policies.size();
  }
  if (random.uniform_index(2) == 0) return assignments;
  for (std::string& fault : draw_assignments(fault_parameter_choices, "=", random))
    assignments.push_back(std::move(fault));
  const std::size_t eligible_worker_count =
      read_cluster_spec(make_settings(assignments)).count_fitting_workers({2, gibibyte * 3});
  assignments.push_back(fmt::format("faults.lost_nodes={}", random.uniform_index(eligible_worker_count)));
  return assignments;
}

void for_each_random_simulation(
    std::size_t seed_count, const Assignments& overrides,
    const std::function<void(const Scenario&, const RecordingObserver&, std::uint64_t seed)>& check) {
  if (const char* seed_multiplier = std::getenv("PHEROSWEEP_SOAK")) seed_count *= std::stoul(seed_multiplier);
  for (std::uint64_t seed = 0; seed < seed_count && !testing::Test::HasFailure(); ++seed) {
    const Assignments assignments = make_random_assignments(seed);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, fmt::join(assignments, "; ")));
    const Scenario scenario = make_scenario(assignments, overrides);
    ASSERT_NO_THROW(check(scenario, RecordingObserver(scenario, seed), seed));
  }
}

}  // namespace pherosweep
