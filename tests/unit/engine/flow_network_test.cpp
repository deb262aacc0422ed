#include "engine/flow_network.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/random.hpp"
#include "support/reference_flow_solver.hpp"

namespace pherosweep {
namespace {

struct FlowScenario {
  std::vector<double> capacities;
  std::vector<FlowSpec> flows;  ///< sorted by start time
  std::vector<CapacityChange> changes;
};

/// Even seeds use round numbers, which cause ties between rates and between event times. Incremental solvers
/// are most likely to be wrong at ties.
FlowScenario make_random_flow_scenario(std::uint64_t seed) {
  RandomStream random{RandomKey(seed)};
  const bool uses_round_numbers = seed % 2 == 0;
  const auto draw_number = [&](double unit) {
    return unit * (uses_round_numbers ? static_cast<double>(1 + random.uniform_index(4))
                                      : 0.1 + static_cast<double>(random.uniform_index(100000)) / 25000);
  };
  FlowScenario scenario;
  std::vector<ResourceId> resources(1 + random.uniform_index(14));
  for (ResourceId& resource : resources) {
    resource = ResourceId{scenario.capacities.size()};
    scenario.capacities.push_back(draw_number(1e8));
  }
  double time = 0;
  for (std::size_t remaining_count = 1 + random.uniform_index(120); remaining_count > 0; --remaining_count) {
    if (random.uniform_index(3) > 0) time += draw_number(0.125);
    random.shuffle(resources);
    const std::size_t path_length = std::min(resources.size(), random.uniform_index(6));
    const double max_rate =
        path_length == 0 || random.uniform_index(3) == 0 ? draw_number(1e7) : infinite_rate.value;
    scenario.flows.push_back(
        {time, std::floor(draw_number(5e7)), max_rate,
         Path(resources.begin(), resources.begin() + static_cast<std::ptrdiff_t>(path_length))});
    if (random.uniform_index(20) == 0)
      scenario.changes.push_back({time + 0.0625, resources[0], draw_number(1e8)});
  }
  std::ranges::stable_sort(scenario.changes,
                           [](const auto& lhs, const auto& rhs) { return lhs.time < rhs.time; });
  return scenario;
}

/// Returns the end time of each flow, and calls `inspect` with the network, the active flows and the
/// capacities after each event.
template <class Inspect>
std::vector<double> simulate_end_times(FlowScenario scenario, Seconds time_tolerance, Inspect inspect) {
  std::vector<Rate> capacities;
  capacities.reserve(scenario.capacities.size());
  for (const double capacity : scenario.capacities) capacities.push_back({capacity});
  FlowNetwork network(capacities, time_tolerance);
  std::map<FlowId, const FlowSpec*> active_flows;
  std::vector<double> end_times(scenario.flows.size());
  auto flow = scenario.flows.begin();
  auto change = scenario.changes.begin();
  while (flow != scenario.flows.end() || !active_flows.empty()) {
    double now = network.compute_next_event_time().value;
    inspect(network, active_flows, scenario.capacities);
    if (flow != scenario.flows.end()) now = std::min(now, flow->start_time);
    if (change != scenario.changes.end()) now = std::min(now, change->time);
    network.advance_to({now});
    while (const auto id = network.pop_finished()) {
      end_times[static_cast<std::size_t>(active_flows.extract(*id).mapped() - scenario.flows.data())] = now;
    }
    for (; change != scenario.changes.end() && change->time <= now; ++change) {
      network.set_capacity(change->resource, {change->capacity});
      scenario.capacities[change->resource.value] = change->capacity;
    }
    for (; flow != scenario.flows.end() && flow->start_time <= now; ++flow) {
      active_flows[network.start_flow(flow->path, round_to_bytes(flow->bytes), {flow->max_rate})] = &*flow;
    }
  }
  return end_times;
}

TEST(FlowNetwork, MatchesHandComputedMaxMinRates) {
  const std::vector<Rate> capacities{{10}, {4}};
  const ResourceId fast_link{0};
  const ResourceId slow_link{1};
  FlowNetwork network(capacities, {0});
  const FlowId two_link_flow = network.start_flow({fast_link, slow_link}, {100}, infinite_rate);
  const FlowId slow_link_flow = network.start_flow({slow_link}, {4}, infinite_rate);
  const FlowId capped_flow = network.start_flow({fast_link}, {100}, {1});
  const FlowId uncapped_flow = network.start_flow({fast_link}, {100}, infinite_rate);
  EXPECT_EQ(network.compute_next_event_time().value, 2);
  EXPECT_EQ(network.get_rate(two_link_flow).value, 2);
  EXPECT_EQ(network.get_rate(capped_flow).value, 1);
  EXPECT_EQ(network.get_rate(uncapped_flow).value, 7);

  network.advance_to({2});
  EXPECT_EQ(network.pop_finished(), slow_link_flow);
  EXPECT_EQ(network.pop_finished(), std::nullopt);
  network.compute_next_event_time();
  EXPECT_EQ(network.get_rate(two_link_flow).value, 4);
  EXPECT_EQ(network.get_rate(uncapped_flow).value, 5);
  network.advance_to({3});
  EXPECT_EQ(network.cancel_flow(uncapped_flow).value, 100 - 2 * 7 - 5);
}

TEST(FlowNetwork, ExactRatesMatchProgressiveFillingAtEveryEvent) {
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    const FlowScenario scenario = make_random_flow_scenario(seed);
    double max_relative_error = 0;
    const std::vector<double> end_times = simulate_end_times(
        scenario, {0}, [&](const FlowNetwork& network, const auto& active_flows, const auto& capacities) {
          std::vector<const FlowSpec*> flows;
          flows.reserve(active_flows.size());
          for (const auto& [id, flow] : active_flows) flows.push_back(flow);
          const std::vector<double> rates = compute_reference_rates(flows, capacities);
          auto rate = rates.begin();
          for (const auto& [id, flow] : active_flows) {
            max_relative_error =
                std::max(max_relative_error, std::abs(network.get_rate(id).value / *rate++ - 1));
          }
        });
    ASSERT_LT(max_relative_error, 1e-8) << "seed " << seed;
    const std::vector<double> expected =
        compute_reference_end_times(scenario.flows, scenario.capacities, scenario.changes);
    for (std::size_t flow = 0; flow < end_times.size(); ++flow) {
      ASSERT_NEAR(end_times[flow], expected[flow], 1e-7) << "seed " << seed;
    }
  }
}

TEST(FlowNetwork, DefaultToleranceEndsNearlyAllFlowsWithinOnePercentOrTenMilliseconds) {
  double flow_count = 0;
  double outlier_count = 0;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    const FlowScenario scenario = make_random_flow_scenario(seed);
    const std::vector<double> end_times =
        simulate_end_times(scenario, FlowNetwork::default_time_tolerance, [](const auto&...) {});
    const std::vector<double> expected =
        compute_reference_end_times(scenario.flows, scenario.capacities, scenario.changes);
    for (std::size_t flow = 0; flow < end_times.size(); ++flow) {
      const double error = std::abs(end_times[flow] - expected[flow]) /
                           std::max(1.0, expected[flow] - scenario.flows[flow].start_time);
      ASSERT_LT(error, 0.1) << "seed " << seed;
      ++flow_count;
      outlier_count += error > 0.01 ? 1 : 0;
    }
  }
  EXPECT_LT(outlier_count / flow_count, 0.01);
}

}  // namespace
}  // namespace pherosweep
