#include "aco/min_cost_flow_solver.hpp"

// Distributions name LEMON's library differently, and only one constant would come from it, so only the
// headers are used.
#define LEMON_ONLY_TEMPLATES
#include <fmt/format.h>
#include <lemon/network_simplex.h>
#include <lemon/static_graph.h>

#include <algorithm>
#include <stdexcept>

namespace pherosweep {
namespace {

using Graph = lemon::StaticDigraph;

/// Returns the weight of one unit of primary cost, which exceeds the secondary cost of every tour.
std::int64_t compute_primary_weight(const AssignmentProblem& problem) {
  std::int64_t weight = 1;
  for (std::size_t item = 0; item < problem.get_item_count(); ++item) {
    std::uint16_t max_secondary_cost = problem.unassigned_costs[item].secondary;
    for (const Candidate& candidate : problem.get_candidates(item))
      max_secondary_cost = std::max(max_secondary_cost, candidate.cost.secondary);
    weight += max_secondary_cost;
  }
  return weight;
}

/// Returns the cost of `choice` for `item`. As in Tour, the index after the last candidate means unassigned.
ChoiceCost get_choice_cost(const AssignmentProblem& problem, std::size_t item, std::size_t choice) {
  const std::span<const Candidate> candidates = problem.get_candidates(item);
  return choice < candidates.size() ? candidates[choice].cost : problem.unassigned_costs[item];
}

/// The nodes are the items, the bins and the sink. The arcs are each item's choices in order, followed by one
/// arc from each bin to the sink.
void build_graph(Graph& graph, const AssignmentProblem& problem) {
  const auto item_count = static_cast<int>(problem.get_item_count());
  const int sink = item_count + static_cast<int>(problem.bin_capacities.size());
  std::vector<std::pair<int, int>> arcs;
  for (int item = 0; item < item_count; ++item) {
    for (const Candidate& candidate : problem.get_candidates(static_cast<std::size_t>(item)))
      arcs.emplace_back(item, item_count + static_cast<int>(candidate.bin));
    arcs.emplace_back(item, sink);
  }
  for (int bin = item_count; bin < sink; ++bin) arcs.emplace_back(bin, sink);
  graph.build(sink + 1, arcs.begin(), arcs.end());
}

}  // namespace

Tour solve_min_cost_flow(const AssignmentProblem& problem) {
  Graph graph;
  build_graph(graph, problem);
  Graph::ArcMap<std::int64_t> costs(graph, 0);
  Graph::ArcMap<int> capacities(graph, 1);
  Graph::NodeMap<int> supplies(graph, 0);
  const std::int64_t weight = compute_primary_weight(problem);
  int arc = 0;
  for (std::size_t item = 0; item < problem.get_item_count(); ++item) {
    supplies[Graph::node(static_cast<int>(item))] = 1;
    for (std::size_t choice = 0; choice <= problem.get_candidates(item).size(); ++choice) {
      const ChoiceCost cost = get_choice_cost(problem, item, choice);
      costs[Graph::arc(arc++)] = cost.primary * weight + cost.secondary;
    }
  }
  for (const float capacity : problem.bin_capacities)
    capacities[Graph::arc(arc++)] = static_cast<int>(capacity);
  supplies[Graph::node(graph.nodeNum() - 1)] = -static_cast<int>(problem.get_item_count());

  using Simplex = lemon::NetworkSimplex<Graph, int, std::int64_t>;
  Simplex simplex(graph);
  simplex.upperMap(capacities).costMap(costs).supplyMap(supplies);
  // CANDIDATE_LIST is the fastest pivot rule on large jobs. LEMON's cost scaling algorithm does not compile
  // as C++20 or later.
  if (simplex.run(Simplex::CANDIDATE_LIST) != Simplex::OPTIMAL)
    throw std::logic_error(
        fmt::format("no optimal flow for {} items and {} bins, although every item may stay unassigned",
                    problem.get_item_count(), problem.bin_capacities.size()));

  Tour tour{.choices = {}, .cost = {}};
  for (std::size_t item = 0; item < problem.get_item_count(); ++item) {
    const auto first_arc = static_cast<int>(problem.candidate_offsets[item] + item);
    std::uint16_t choice = 0;
    while (simplex.flow(Graph::arc(first_arc + choice)) == 0) ++choice;
    tour.choices.push_back(choice);
    tour.cost.add(get_choice_cost(problem, item, choice));
  }
  return tour;
}

}  // namespace pherosweep
