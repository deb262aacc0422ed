#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/random.hpp"
#include "scenario/parameter_registry.hpp"
#include "support/random_simulations.hpp"
#include "support/run_invariants.hpp"
#include "support/scenario_generator.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

bool has_failed_before(const RecordingObserver& run, VmId vm, Seconds time) {
  return run.failure_time_by_vm.contains(vm) && run.failure_time_by_vm.at(vm) < time;
}

bool is_all_work_complete(const Metrics& metrics) {
  return metrics.jobs_failed + metrics.jobs_dropped + metrics.shed_bytes == 0;
}

void expect_every_job_accounted_for(const Scenario& scenario, const RecordingObserver& run) {
  const Metrics& metrics = run.result.metrics;
  ASSERT_EQ(metrics.jobs + metrics.jobs_failed + metrics.jobs_dropped, scenario.workload->jobs.size());
  std::set<std::tuple<JobId, TaskKind, TaskId>> succeeded_tasks;
  std::map<std::tuple<JobId, TaskKind, TaskId>, int> failure_count_by_task;
  for (const RecordingObserver::AttemptRecord& task : run.attempts) {
    const JobMetrics& job = run.result.jobs[task.job.value];
    ASSERT_LT(task.vm.value, run.get_cluster().worker_count);
    ASSERT_TRUE(task.grant_time.value >= job.submit && task.end_time.value <= job.finish);
    ASSERT_FALSE(has_failed_before(run, task.vm,
                                   task.outcome == AttemptOutcome::killed ? task.grant_time : task.end_time));
    ASSERT_TRUE(task.outcome != AttemptOutcome::succeeded ||
                succeeded_tasks.insert({task.job, task.kind, task.task}).second);
    if (task.outcome == AttemptOutcome::failed) ++failure_count_by_task[{task.job, task.kind, task.task}];
  }
  for (const auto& [task, failure_count] : failure_count_by_task) {
    ASSERT_LE(failure_count, 4);
    ASSERT_TRUE(failure_count < 4 || run.result.jobs[std::get<0>(task).value].failed == 1);
  }
  for (const JobId id : scenario.workload->jobs.get_ids()) {
    const JobMetrics& job = run.result.jobs[id.value];
    ASSERT_TRUE(!job.is_complete() || job.reduces == scenario.workload->jobs[id].reducer_count);
  }
  EXPECT_EQ(metrics.maps + metrics.reduces, succeeded_tasks.size());
  EXPECT_EQ(metrics.killed_attempts, run.filter_attempts(AttemptOutcome::killed).size());
  EXPECT_EQ(metrics.failed_attempts, run.filter_attempts(AttemptOutcome::failed).size());
  EXPECT_EQ(metrics.maps_redone, run.filter_attempts(AttemptOutcome::reexecuted).size());
}

void expect_lower_bounds_hold(const RunResult& result) {
  std::vector<Metrics> rounds = result.earlier_rounds;
  rounds.push_back(result.metrics);
  for (const Metrics& round : rounds) {
    EXPECT_GE(round.makespan, round.makespan_bound);
    EXPECT_GE(round.nnle, round.nnle_bound);
    EXPECT_FALSE(round.job_latency < round.job_latency_bound);
  }
  for (const JobMetrics& job : result.jobs) EXPECT_GE(job.latency, job.latency_bound);
}

/// Also expects each read to use the nearest replica, unless `scheduler_selects_replicas` is set.
void expect_every_block_read_once(const Scenario& scenario, const RecordingObserver& run,
                                  bool scheduler_selects_replicas) {
  std::map<std::pair<JobId, BlockId>, Bytes> unread_bytes;
  for (const JobId job : scenario.workload->jobs.get_ids()) {
    Bytes remaining_bytes = scenario.workload->jobs[job].input_bytes;
    for (std::size_t block = 0; remaining_bytes.value > 0; ++block) {
      remaining_bytes -= unread_bytes[{job, BlockId{block}}] =
          std::min(remaining_bytes, scenario.config.block_size);
    }
  }
  std::map<Locality, double> block_count_by_locality;
  for (const RecordingObserver::ReadRecord& read : run.reads) {
    ASSERT_GE((unread_bytes.at({read.map.job, read.block}) -= read.bytes).value, 0);
    const Locality locality = run.get_cluster().get_locality(read.source, read.map.vm);
    ++block_count_by_locality[locality];
    ASSERT_EQ(std::count(read.replicas.begin(), read.replicas.end(), read.source), 1);
    ASSERT_FALSE(has_failed_before(run, read.source, read.map.grant_time));
    for (const VmId replica : read.replicas) {
      ASSERT_TRUE(run.get_cluster().get_locality(replica, read.map.vm) >= locality ||
                  run.failure_time_by_vm.contains(replica) || scheduler_selects_replicas);
    }
  }
  const Metrics& metrics = run.result.metrics;
  Bytes skipped_bytes;
  for (const auto& [block, bytes] : unread_bytes)
    skipped_bytes += run.result.jobs[block.first.value].is_complete() ? bytes : Bytes{};
  EXPECT_TRUE(metrics.jobs == scenario.workload->jobs.size()
                  ? skipped_bytes.to_double() == metrics.shed_bytes
                  : skipped_bytes.to_double() <= metrics.shed_bytes);
  EXPECT_EQ(metrics.blocks_node_local, block_count_by_locality[Locality::node]);
  EXPECT_EQ(metrics.blocks_off_rack, block_count_by_locality[Locality::off_rack]);
  EXPECT_EQ(metrics.nnle,
            block_count_by_locality[Locality::rack] + block_count_by_locality[Locality::off_rack]);
}

/// A container counts against the resources of its source VM, and against those of the host on which it runs.
void expect_nothing_overcommitted(const Scenario& scenario, const RecordingObserver& run) {
  const Cluster& cluster = run.get_cluster();
  std::vector<std::tuple<Seconds, int, const RecordingObserver::PhaseRecord*>> allocation_changes;
  for (const RecordingObserver::PhaseRecord& span : run.phases) {
    if (span.end > span.start)
      allocation_changes.insert(allocation_changes.end(), {{span.start, 1, &span}, {span.end, -1, &span}});
    const bool is_compute_phase = span.phase == Phase::map || span.phase == Phase::reduce;
    ASSERT_TRUE(!is_compute_phase || span.allocation == span.attempt.container);
  }
  std::ranges::sort(allocation_changes);
  IdVector<VmId, Resources> usage_by_vm(cluster.vms.size());
  IdVector<HostId, Resources> usage_by_host(cluster.hosts.size());
  for (const auto& [time, sign, span] : allocation_changes) {
    const HostId host = cluster.vms[span->attempt.vm].host;
    const Resources host_resources = scenario.cluster.host_types[cluster.hosts[host].type_index].resources;
    ASSERT_TRUE(cluster.vms[span->attempt.source_vm].resources.can_fit(usage_by_vm[span->attempt.source_vm] +=
                                                                       span->allocation * sign));
    ASSERT_TRUE(
        (Resources{std::llround(scenario.cluster.overcommit) * host_resources.vcpus, host_resources.memory})
            .can_fit(usage_by_host[host] += span->allocation * sign));
  }
  for (const CapacityChange& change : run.capacity_changes) ASSERT_GT(change.capacity, 0);
  const Metrics& metrics = run.result.metrics;
  for (const double fraction :
       {metrics.vcpu_utilisation, metrics.memory_utilisation, metrics.disk_utilisation,
        metrics.network_utilisation, metrics.uplink_utilisation, metrics.fairness}) {
    EXPECT_FALSE(fraction < 0 || fraction > 1.001);
  }
}

void expect_flows_conserve_bytes(const Scenario& scenario, const RecordingObserver& run) {
  std::map<TransferType, double> bytes_by_type;
  for (std::size_t flow_index = 0; flow_index < run.flows.size(); ++flow_index)
    bytes_by_type[run.transfer_types[flow_index]] += run.flows[flow_index].bytes;
  Bytes read_bytes;
  for (const RecordingObserver::ReadRecord& read : run.reads) read_bytes += read.bytes;
  const Metrics& metrics = run.result.metrics;
  EXPECT_EQ(bytes_by_type[TransferType::read] + bytes_by_type[TransferType::fetch],
            read_bytes.to_double() + metrics.shuffle_bytes + metrics.wasted_bytes);
  EXPECT_EQ(bytes_by_type[TransferType::cache_fill], metrics.cache_bytes);
  EXPECT_EQ(bytes_by_type[TransferType::migration], metrics.migration_bytes);
  EXPECT_EQ(bytes_by_type[TransferType::repair], metrics.repair_bytes);
  if (!is_all_work_complete(metrics)) return;

  Bytes shuffle_bytes;
  Bytes output_bytes;
  for (const JobSpec& job : scenario.workload->jobs) {
    (job.reducer_count > 0 ? shuffle_bytes : output_bytes) += job.shuffle_bytes;
    if (job.reducer_count > 0) output_bytes += job.output_bytes;
  }
  EXPECT_EQ(metrics.shuffle_bytes, shuffle_bytes.to_double());
  EXPECT_GE(bytes_by_type[TransferType::write], output_bytes.to_double());
  EXPECT_GE(bytes_by_type[TransferType::map_output], shuffle_bytes.to_double());
  if (metrics.nodes_lost + metrics.killed_attempts > 0) return;
  EXPECT_EQ(bytes_by_type[TransferType::map_output], shuffle_bytes.to_double());
  // Under pbdbp there are no more replicas than hosts.
  const auto compute_replicated_bytes = [&](std::size_t location_count) {
    return output_bytes.to_double() *
           static_cast<double>(std::min(scenario.config.replication, location_count));
  };
  EXPECT_TRUE(metrics.output_bytes == compute_replicated_bytes(run.get_cluster().worker_count) ||
              metrics.output_bytes ==
                  compute_replicated_bytes(run.get_cluster().select_one_worker_per(&Vm::host).size()));
}

TEST(SimulationInvariants, HoldForEveryPolicyCombination) {
  std::map<std::string, double> nonzero_count_by_metric;
  for_each_random_simulation(
      2 * count_policy_combinations(), {},
      [&](const Scenario& scenario, const RecordingObserver& run, std::uint64_t seed) {
        expect_every_job_accounted_for(scenario, run);
        expect_every_block_read_once(
            scenario, run,
            make_settings(make_random_assignments(seed))
                    .get_string(*find_parameter(get_all_parameters(), "scheduler")) == "forager");
        expect_lower_bounds_hold(run.result);
        expect_nothing_overcommitted(scenario, run);
        expect_flows_conserve_bytes(scenario, run);
        EXPECT_EQ(get_metric_bits(simulate(scenario, RandomKey(seed)).metrics),
                  get_metric_bits(run.result.metrics));
        for (const auto& column : get_round_columns())
          nonzero_count_by_metric[column.name] += run.result.metrics.*column.member > 0 ? 1 : 0;
      });
  for (const auto& [name, run_count] : nonzero_count_by_metric)
    EXPECT_TRUE(run_count > 0 || HasFailure()) << "metric " << name << " is zero in every scenario";
}

TEST(SimulationInvariants, HoldOverSeveralRoundsWithCachingAndMigration) {
  double cached_block_count = 0;
  double migrated_bytes = 0;
  for_each_random_simulation(
      360, {"workload.rounds=3"}, [&](const Scenario& scenario, const RecordingObserver& run, std::uint64_t) {
        expect_lower_bounds_hold(run.result);
        const auto& jobs = scenario.workload->jobs;
        std::map<JobId, Bytes> read_bytes;
        for (const RecordingObserver::ReadRecord& read : run.reads) {
          read_bytes[read.map.job] += read.bytes;
          ASSERT_EQ(std::count(read.replicas.begin(), read.replicas.end(), read.source), 1);
          ASSERT_EQ(std::set(read.replicas.begin(), read.replicas.end()).size(), read.replicas.size());
        }
        std::vector<Metrics> rounds = run.result.earlier_rounds;
        rounds.push_back(run.result.metrics);
        ASSERT_EQ(rounds.size(), 3);
        for (const JobId job : make_id_range<JobId>(3 * jobs.size())) {
          const Metrics& round = rounds[job.value / jobs.size()];
          ASSERT_EQ(round.jobs + round.jobs_failed + round.jobs_dropped, jobs.size());
          ASSERT_TRUE(read_bytes[job] == jobs[JobId{job.value % jobs.size()}].input_bytes ||
                      !is_all_work_complete(round));
        }
        EXPECT_TRUE(rounds.front().blocks_cached == 0 || rounds.front().wasted_bytes > 0);
        EXPECT_LE(rounds.front().cache_bytes, scenario.config.cache_size.to_double() *
                                                  static_cast<double>(run.get_cluster().worker_count));
        cached_block_count += run.result.metrics.blocks_cached;
        migrated_bytes += run.result.metrics.migration_bytes;
      });
  EXPECT_GT(cached_block_count, 0);
  EXPECT_GT(migrated_bytes, 0);
}

/// Returns the random scenario of `seed` with synthetic recorded profiles of uneven tasks. Depending on
/// `seed`, YARN allocates only memory, or application masters get containers.
Scenario make_recorded_scenario(std::uint64_t seed) {
  RandomStream random(RandomKey(seed) / "profiles");
  const Settings settings = make_settings(
      make_random_assignments(seed), {seed % 2 == 0 ? "yarn.count_vcpus=false" : "yarn.count_vcpus=true",
                                      seed % 4 == 0 ? "yarn.master_memory=1 GB" : "yarn.master_memory=0",
                                      seed % 3 == 0 ? "cluster.page_cache=0" : "cluster.page_cache=auto"});
  std::vector<JobSpec> jobs = read_listed_jobs(settings).jobs;
  for (JobSpec& job : jobs) {
    JobProfile profile;
    job.input_bytes = {};
    for (std::size_t remaining_count = 1 + random.uniform_index(9); remaining_count > 0; --remaining_count) {
      const Bytes bytes{
          1 + static_cast<std::int64_t>(random.uniform_index(2) * random.uniform_index(300'000'000))};
      job.input_bytes += bytes;
      profile.blocks.push_back({bytes,
                                {3 * random.uniform_real()},
                                {9 * random.uniform_real()},
                                0.7 * static_cast<double>(random.uniform_index(3)),
                                {static_cast<std::uint32_t>(random.uniform_index(2))}});
    }
    profile.reducers.assign(3, {1.0 / 3, {2}, 0.5 + random.uniform_real()});
    job.recorded_profile = std::make_shared<JobProfile>(std::move(profile));
    job.merge_speed = {30e6};
    job.setup_time = {9 * random.uniform_real()};
    job.cleanup_time = {random.uniform_real()};
  }
  InputFileCache input_files;
  return build_scenario(settings,
                        std::make_shared<Workload>(jobs, std::make_shared<Workload::RecordedNodes>(
                                                             Workload::RecordedNodes{{"a", "b"}, 4})),
                        input_files);
}

TEST(SimulationInvariants, HoldForRecordedJobsUnderEveryPolicyCombination) {
  for (std::uint64_t seed = 0; seed < count_policy_combinations() && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Scenario scenario = make_recorded_scenario(seed);
    const RecordingObserver run(scenario, seed);
    expect_every_job_accounted_for(scenario, run);
    expect_nothing_overcommitted(scenario, run);
    expect_lower_bounds_hold(run.result);
    Bytes unread_bytes;
    for (const JobSpec& job : scenario.workload->jobs) unread_bytes += job.input_bytes;
    for (const RecordingObserver::ReadRecord& read : run.reads) unread_bytes -= read.bytes;
    EXPECT_TRUE(unread_bytes.value == 0 || !is_all_work_complete(run.result.metrics));
    EXPECT_EQ(get_metric_bits(simulate(scenario, RandomKey(seed)).metrics),
              get_metric_bits(run.result.metrics));
  }
}

/// The reference solver's rates never exceed a capacity, so flows with the same end times respect the
/// capacities too.
TEST(SimulationInvariants, ExactFlowsMatchTheReferenceSolver) {
  for_each_random_simulation(360, {"engine.exact=true"},
                             [](const Scenario&, const RecordingObserver& run, std::uint64_t) {
                               expect_lower_bounds_hold(run.result);
                               for (const double error : run.compute_flow_errors()) ASSERT_LT(error, 1e-5);
                             });
}

TEST(SimulationInvariants, HoldForGeneratedScenarios) {
  constexpr std::uint64_t scenario_count = 1500;
  for (std::uint64_t seed = 0; seed < scenario_count && !HasFailure(); ++seed) {
    const Assignments assignments = generate_scenario(seed);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, fmt::join(assignments, "; ")));
    const Scenario scenario = make_scenario(assignments);
    EXPECT_NO_THROW(EXPECT_EQ(find_violation(scenario, simulate_with_budget(scenario, seed)), std::nullopt));
  }
}

}  // namespace
}  // namespace pherosweep
