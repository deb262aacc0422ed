#include <gmock/gmock.h>

#include <algorithm>
#include <array>

#include "core/random.hpp"
#include "policies/ordered_scheduler.hpp"
#include "support/simulation_helpers.hpp"

namespace pherosweep {
namespace {

using testing::HasSubstr;

constexpr VmId unknown_vm{99};
constexpr JobId unknown_job{99};

/// Returns the error message of a run of two 100 MB blocks on two VMs, after `mutate` has replaced a policy.
std::string get_run_error(const std::function<void(Scenario&)>& mutate) {
  Scenario scenario =
      make_scenario(single_vm_cluster, {"cluster.vms=2", "workload.input=200 MB", "workload.reducers=1"});
  mutate(scenario);
  try {
    simulate(scenario, RandomKey(1), {.budget = {.max_events = 1e5}});
  } catch (const std::logic_error& error) {
    return error.what();
  }
  return "no error";
}

struct SchedulerFaults {
  std::function<void(Grant&)> mutate_grant = [](Grant&) {};
  std::function<std::optional<TaskId>()> choose_map{};  ///< if set, replaces the choice of the nearest map
  Orders orders{};
  Seconds review_time{0.5};
  double rank = 0;
  std::optional<Resources> headroom{};
  SchedulerMetrics metrics{};
};

class FaultyScheduler : public OrderedScheduler {
 public:
  FaultyScheduler(const View& view, SchedulerFaults faults)
      : OrderedScheduler(view), faults_(std::move(faults)) {
    review_by(faults_.review_time);
  }
  std::optional<Grant> offer(VmId vm) override {
    std::optional<Grant> grant = OrderedScheduler::offer(vm);
    if (grant) faults_.mutate_grant(*grant);
    return grant;
  }
  Resources get_headroom(const Job& /*job*/, const View& view) const override {
    return faults_.headroom.value_or(view.headroom);
  }
  SchedulerMetrics take_metrics() override { return faults_.metrics; }

 private:
  double rank(const Job& /*job*/) const override { return faults_.rank; }
  std::optional<TaskId> choose_map(JobId id, VmId vm) override {
    return faults_.choose_map ? faults_.choose_map() : OrderedScheduler::choose_map(id, vm);
  }
  Orders review() override { return faults_.orders; }

  SchedulerFaults faults_;
};

std::string get_scheduler_error(const SchedulerFaults& faults) {
  return get_run_error([&](Scenario& scenario) {
    scenario.make_scheduler = [&](const View& view, PolicyServices&) {
      return std::make_unique<FaultyScheduler>(view, faults);
    };
  });
}

TEST(PolicyValidation, RejectsEachInvalidFieldOfAGrant) {
  const std::vector<std::pair<const char*, std::function<void(Grant&)>>> cases{
      {"no error", [](Grant&) {}},
      {"job 99 is not running", [](Grant& grant) { grant.job = unknown_job; }},
      {"map 7 of job 0 is not waiting", [](Grant& grant) { grant.map = TaskId{7}; }},
      {"job 0 requests no reducer", [](Grant& grant) { grant.kind = TaskKind::reduce; }},
      {"requests no speculative map", [](Grant& grant) { grant.is_speculative = true; }},
      {"attempt 5 is not paused", [](Grant& grant) { grant.resumed = AttemptId{5}; }},
      {"invalid loan: VM 99 is not one of the 2 workers",
       [](Grant& grant) { grant.loan = {unknown_vm, {}}; }},
      {"invalid loan: delay is -1 s", [](Grant& grant) { grant.loan = {VmId{0}, {-1}}; }},
      {"has 2 reservations; expected none or 1", [](Grant& grant) { grant.reservations.resize(2); }},
      {"rate is nan B/s", [](Grant& grant) { grant.reservations = {{{no_value}, {1}}}; }},
      {"invalid read assignment: VM 99",
       [](Grant& grant) { grant.read_assignments = {{{grant.map, 0}, unknown_vm}}; }},
      {"invalid read assignment: map 9",
       [](Grant& grant) { grant.read_assignments = {{{TaskId{9}, 0}, VmId{0}}}; }},
      {"at index 3", [](Grant& grant) { grant.read_assignments = {{{grant.map, 3}, VmId{0}}}; }}};
  for (const auto& [expected, mutate] : cases)
    EXPECT_THAT(get_scheduler_error({mutate}), HasSubstr(expected));
}

TEST(PolicyValidation, RejectsInvalidOrdersRanksHeadroomAndMetrics) {
  const std::vector<std::pair<const char*, SchedulerFaults>> cases{
      {"attempt 99 does not exist", {.orders = {.preempted_attempts = {AttemptId{99}}}}},
      {"job 99 has not been submitted", {.orders = {.shed_maps = {{unknown_job, 1}}}}},
      {"job 99 has not been submitted", {.orders = {.dropped_jobs = {unknown_job}}}},
      {"planned finish of job 0 is nan", {.orders = {.planned_finishes = {{JobId{0}, {no_value}}}}}},
      {"invalid review", {.review_time = {no_value}}},
      {"no error", {.review_time = {-5}}},
      {"invalid rank", {.rank = no_value}},
      {"invalid headroom", {.headroom = Resources{-1, {}}}},
      {"alerts is -1", {.metrics = {.alerts = -1}}}};
  for (const auto& [expected, faults] : cases) EXPECT_THAT(get_scheduler_error(faults), HasSubstr(expected));
}

TEST(PolicyValidation, FailsTheRunInsteadOfHangingOrRunningAMapTwice) {
  Scenario scenario = make_scenario(single_vm_cluster, {"workload.input=200 MB"});
  for (const std::optional<TaskId> fixed_map : {std::optional<TaskId>(), std::optional(TaskId{0})}) {
    scenario.make_scheduler = [&](const View& view, PolicyServices&) {
      return std::make_unique<FaultyScheduler>(view,
                                               SchedulerFaults{.choose_map = [=] { return fixed_map; }});
    };
    EXPECT_THROW(simulate(scenario, RandomKey()), std::logic_error);
  }
}

struct FixedPlacement : Placement {
  void choose_targets(std::optional<VmId> /*writer*/, RandomStream& /*random*/,
                      std::span<VmId> replicas) override {
    std::ranges::fill(replicas, target);
  }
  std::size_t get_max_replicas() const override { return max_replicas; }
  Seconds get_rebalancing_period() const override { return period; }
  std::vector<BlockCopy> plan_rebalancing(std::span<const Dataset> /*datasets*/) override {
    return std::exchange(moves, {});
  }

  VmId target;
  std::size_t max_replicas = 1;
  Seconds period{1};
  std::vector<BlockCopy> moves;
};

TEST(PolicyValidation, RejectsInvalidPlacementsAndMoves) {
  constexpr BlockCopy valid_move{{}, VmId{0}, VmId{1}};
  const std::vector<std::pair<const char*, std::function<void(FixedPlacement&)>>> cases{
      {"no error", [&](auto& placement) { placement.moves = {valid_move}; }},
      {"invalid placement: VM 99", [](auto& placement) { placement.target = unknown_vm; }},
      {"VM 0 has two replicas", [](auto& placement) { placement.max_replicas = 2; }},
      {"get_max_replicas() is 0", [](auto& placement) { placement.max_replicas = 0; }},
      {"get_rebalancing_period() is 0 s", [](auto& placement) { placement.period = {}; }},
      {"dataset 0 has no block 2", [](auto& placement) { placement.moves = {{{{}, BlockId{2}}, {}, {}}}; }},
      {"must have a replica on VM 1", [](auto& placement) { placement.moves = {{{}, VmId{1}, VmId{1}}}; }},
      {"moves twice", [&](auto& placement) { placement.moves = {valid_move, valid_move}; }}};
  for (const auto& [expected, mutate] : cases) {
    FixedPlacement placement;
    mutate(placement);
    const std::string error = get_run_error([&](Scenario& scenario) {
      scenario.config.replication = 2;
      scenario.make_placement = [&](const View&, PolicyServices&) {
        return std::make_unique<FixedPlacement>(placement);
      };
    });
    EXPECT_THAT(error, HasSubstr(expected));
  }
}

struct FixedGrouping : Grouping {
  explicit FixedGrouping(std::vector<InputSplit> value) : splits(std::move(value)) {}
  std::vector<InputSplit> create_splits(const Job& /*job*/) override { return splits; }
  std::vector<InputSplit> splits;
};

TEST(PolicyValidation, RejectsSplitsThatDoNotCoverEachByteOnce) {
  constexpr BlockSlice first_slice{BlockId{0}, {100'000'000}};
  constexpr BlockSlice second_slice{BlockId{1}, {100'000'000}};
  const std::vector<std::pair<const char*, std::vector<InputSplit>>> cases{
      {"no error", {{{second_slice, first_slice}, {}}}},
      {"expected 1 to the remaining 0", {{{first_slice, first_slice}, {}}}},
      {"cover 0 of the 100000000 bytes of block 1", {{{first_slice}, {}}}},
      {"has no block 2", {{{{BlockId{2}, {1}}}, {}}}},
      {"is empty", {{{first_slice, second_slice}, {}}, {}}},
      {"invalid location hint: VM 99", {{{first_slice, second_slice}, {unknown_vm}}}}};
  for (const auto& [expected, splits] : cases) {
    const std::string error = get_run_error([&](Scenario& scenario) {
      scenario.make_grouping = [&](const View&, PolicyServices&) {
        return std::make_unique<FixedGrouping>(splits);
      };
    });
    EXPECT_THAT(error, HasSubstr(expected));
  }
}

struct FixedSpeculator : Speculator {
  explicit FixedSpeculator(Decision value) : result(std::move(value)) {}
  Decision scan_job(JobId /*job*/) override { return result; }
  Decision result;
};

struct NanPriorityOrder : JobOrder {
  double get_priority(const Job& /*job*/) const override { return no_value; }
};

TEST(PolicyValidation, RejectsInvalidSpeculationPrioritiesAndAssignmentProblems) {
  const std::vector<std::pair<const char*, Speculator::Decision>> cases{
      {"next_scan_delay is 0 s", {.next_scan_delay = {}}},
      {"map 9 of job 0 does not have exactly one running attempt", {.requests = {.map = {{TaskId{9}}}}}},
      {"reducer 0 of job 0 does not have exactly one", {.requests = {.reduce = {{TaskId{0}}}}}}};
  for (const auto& [expected, scan] : cases) {
    const std::string error = get_run_error([&](Scenario& scenario) {
      scenario.make_speculator = [&](const View&, PolicyServices&) {
        return std::make_unique<FixedSpeculator>(scan);
      };
    });
    EXPECT_THAT(error, HasSubstr(expected));
  }
  const auto make_order = [](const View&, PolicyServices&) { return std::make_unique<NanPriorityOrder>(); };
  EXPECT_THAT(get_run_error([&](Scenario& scenario) { scenario.make_job_order = make_order; }),
              HasSubstr("invalid priority"));
  const auto make_searching_order = [&](const View& view, PolicyServices& services) {
    AssignmentProblem problem;
    problem.add_item(std::array{Candidate{3, {}, 1}}, {});
    services.solve(problem, read_aco_options({}));
    return make_order(view, services);
  };
  EXPECT_THAT(get_run_error([&](Scenario& scenario) { scenario.make_job_order = make_searching_order; }),
              HasSubstr("a candidate has bin 3 of 0"));
}

}  // namespace
}  // namespace pherosweep
