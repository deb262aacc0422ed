#include "support/reference_flow_solver.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace pherosweep {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

}  // namespace

std::vector<double> compute_reference_rates(const std::vector<const FlowSpec*>& flows,
                                            std::vector<double> capacities) {
  std::vector<double> rates(flows.size());
  std::vector<std::size_t> unfrozen_flows(flows.size());
  std::ranges::iota(unfrozen_flows, 0);
  while (!unfrozen_flows.empty()) {
    std::vector<double> flow_counts(capacities.size());
    for (const std::size_t flow_index : unfrozen_flows) {
      for (const ResourceId resource : flows[flow_index]->path) ++flow_counts[resource.value];
    }
    double fair_share_rate = infinity;
    for (const std::size_t flow_index : unfrozen_flows) {
      rates[flow_index] = flows[flow_index]->max_rate;
      for (const ResourceId resource : flows[flow_index]->path) {
        rates[flow_index] =
            std::min(rates[flow_index], capacities[resource.value] / flow_counts[resource.value]);
      }
      fair_share_rate = std::min(fair_share_rate, rates[flow_index]);
    }
    std::erase_if(unfrozen_flows, [&](std::size_t flow_index) {
      if (rates[flow_index] > fair_share_rate) return false;
      for (const ResourceId resource : flows[flow_index]->path) capacities[resource.value] -= fair_share_rate;
      return true;
    });
  }
  return rates;
}

std::vector<double> compute_reference_end_times(const std::vector<FlowSpec>& flows,
                                                std::vector<double> capacities,
                                                const std::vector<CapacityChange>& changes) {
  std::vector<const FlowSpec*> pending_flows(flows.size());
  std::ranges::iota(pending_flows, flows.data());
  std::ranges::sort(pending_flows,
                    [](const auto* lhs, const auto* rhs) { return lhs->start_time > rhs->start_time; });
  std::vector<double> end_times(flows.size());
  std::vector<const FlowSpec*> active_flows;
  std::vector<double> remaining_bytes;
  auto next_change = changes.begin();
  for (double now = 0; !pending_flows.empty() || !active_flows.empty();) {
    const std::vector<double> rates = compute_reference_rates(active_flows, capacities);
    double next_event_time = std::min(pending_flows.empty() ? infinity : pending_flows.back()->start_time,
                                      next_change == changes.end() ? infinity : next_change->time);
    for (std::size_t index = 0; index < active_flows.size(); ++index) {
      next_event_time = std::min(next_event_time, now + remaining_bytes[index] / rates[index]);
    }
    for (std::size_t index = active_flows.size(); index-- > 0;) {
      if (now + remaining_bytes[index] / rates[index] > next_event_time) {
        remaining_bytes[index] -= rates[index] * (next_event_time - now);
        continue;
      }
      end_times[static_cast<std::size_t>(active_flows[index] - flows.data())] = next_event_time;
      active_flows.erase(active_flows.begin() + static_cast<std::ptrdiff_t>(index));
      remaining_bytes.erase(remaining_bytes.begin() + static_cast<std::ptrdiff_t>(index));
    }
    now = next_event_time;
    for (; next_change != changes.end() && next_change->time <= now; ++next_change) {
      capacities[next_change->resource.value] = next_change->capacity;
    }
    for (; !pending_flows.empty() && pending_flows.back()->start_time <= now; pending_flows.pop_back()) {
      active_flows.push_back(pending_flows.back());
      remaining_bytes.push_back(pending_flows.back()->bytes);
    }
  }
  return end_times;
}

}  // namespace pherosweep
