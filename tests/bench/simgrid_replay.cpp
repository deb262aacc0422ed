// Replays the flows of one run (resources.csv and flows.csv) in SimGrid, each from its logged start time.
// Usage: simgrid_replay DIRECTORY SECONDS [SimGrid's options]
// Prints the number of flows; the maximum and the 99th-percentile error of their end times, relative to the
// flow's duration or to one second if that is longer; and SimGrid's CPU time, excluding setup and input.
// SIGPROF terminates the process if that CPU time exceeds SECONDS, an integer.
#include <sys/time.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cmath>
#include <ctime>
#include <fstream>
#include <map>
#include <print>
#include <queue>
#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/s4u.hpp>
#include <simgrid/simix.hpp>

namespace {

namespace sg = simgrid::s4u;

struct Flow {
  double start_time;
  double end_time;
  double bytes;
  double max_rate;
  sg::Host* source;
};

struct CapacityChange {
  double time;
  double capacity;
  sg::Link* link;
};

std::vector<std::string> split_string(const std::string& text, const char* separator) {
  std::vector<std::string> parts;
  return boost::split(parts, text, boost::is_any_of(separator));
}

std::vector<std::vector<std::string>> read_csv_rows(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::vector<std::string>> rows;
  std::string line;
  std::getline(file, line);
  while (std::getline(file, line)) rows.push_back(split_string(line, ","));
  return rows;
}

/// Returns the logged flows, and appends the logged capacity changes to `changes`. Each distinct path gets
/// its own source host, so that every flow uses exactly its logged resources.
std::vector<Flow> read_flows(const std::string& directory, sg::NetZone& zone,
                             std::vector<CapacityChange>& changes) {
  std::map<std::string, sg::Link*> link_by_name;
  for (const auto& row : read_csv_rows(directory + "/resources.csv")) {
    sg::Link*& link = link_by_name[row[0]];
    if (link == nullptr) {
      link = zone.create_link(row[0], std::stod(row[2]))->seal();
    } else {
      changes.push_back({std::stod(row[1]), std::stod(row[2]), link});
    }
  }
  // A flow over reserved bandwidth lists no resources, and runs at its maximum rate.
  link_by_name[""] = zone.create_link("reserved", 1e18)->seal();
  std::map<std::string, sg::Host*> source_by_path;
  std::vector<Flow> flows;
  for (const auto& row : read_csv_rows(directory + "/flows.csv")) {
    sg::Host*& source = source_by_path[row[4]];
    if (source == nullptr) {
      source = zone.create_host(std::to_string(source_by_path.size()), 1.0)->seal();
      std::vector<sg::LinkInRoute> path;
      for (const auto& name : split_string(row[4], " ")) path.emplace_back(link_by_name.at(name));
      zone.add_route(source->get_netpoint(), nullptr, nullptr, nullptr, path, false);
    }
    flows.push_back({std::stod(row[0]), std::stod(row[1]), std::stod(row[2]),
                     row[3].empty() ? -1 : std::stod(row[3]), source});
  }
  return flows;
}

/// Partitions `flows` into sequences that do not overlap in time. Each sequence gets an actor, as each slot
/// would in a hand-written model.
std::vector<std::vector<Flow>> partition_flows(std::vector<Flow> flows) {
  std::ranges::stable_sort(flows,
                           [](const Flow& lhs, const Flow& rhs) { return lhs.start_time < rhs.start_time; });
  std::vector<std::vector<Flow>> flow_sequences;
  using SequenceEnd = std::pair<double, std::size_t>;
  std::priority_queue<SequenceEnd, std::vector<SequenceEnd>, std::greater<>> sequence_ends;
  for (const Flow& flow : flows) {
    std::size_t sequence_index = flow_sequences.size();
    if (!sequence_ends.empty() && sequence_ends.top().first < flow.start_time - 0.5) {
      sequence_index = sequence_ends.top().second;
      sequence_ends.pop();
    } else {
      flow_sequences.emplace_back();
    }
    flow_sequences[sequence_index].push_back(flow);
    sequence_ends.emplace(flow.end_time, sequence_index);
  }
  return flow_sequences;
}

/// Replays `flow` and returns the relative error of its end time.
double replay_flow(const Flow& flow, sg::Host* sink, simgrid::kernel::resource::Model& network) {
  sg::this_actor::sleep_until(flow.start_time);
  auto communication = sg::Comm::sendto_init();
  communication->set_payload_size(std::llround(flow.bytes))->set_source(flow.source);
  // SimGrid 3.32 ignores set_rate() between hosts, so the rate limit is set on the action that has just
  // started.
  simgrid::kernel::actor::simcall_answered([&] {
    communication->set_destination(sink);
    if (flow.max_rate > 0) network.get_started_action_set()->back().set_bound(flow.max_rate);
  });
  communication->wait();
  return std::abs(sg::Engine::get_clock() - flow.end_time) / std::max(flow.end_time - flow.start_time, 1.0);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): std::terminate prints the message, which is enough.
int main(int argument_count, char** arguments) {
  const sg::Engine engine(&argument_count, arguments);
  if (argument_count != 3) return 2;
  sg::NetZone* zone = sg::create_star_zone("all");
  sg::Host* sink = zone->create_host("sink", 1.0)->seal();
  zone->add_route(nullptr, sink->get_netpoint(), nullptr, nullptr, {}, false);
  std::vector<CapacityChange> changes;
  const auto flow_sequences = partition_flows(read_flows(arguments[1], *zone, changes));
  zone->seal();
  if (flow_sequences.empty()) return 2;

  const auto& models = engine.get_all_models();
  auto* network =
      *std::ranges::find_if(models, [](const auto* model) { return model->get_name().contains("Network"); });
  std::vector<double> errors;
  for (const auto& sequence : flow_sequences) {
    sg::Actor::create("flow_sequence", sink, [&] {
      for (const Flow& flow : sequence) errors.push_back(replay_flow(flow, sink, *network));
    });
  }

  sg::Actor::create("interference", sink, [&] {
    for (const CapacityChange& change : changes) {
      sg::this_actor::sleep_until(change.time);
      change.link->set_bandwidth(change.capacity);
    }
  });

  const itimerval cpu_time_limit{.it_interval = {},
                                 .it_value = {.tv_sec = std::stol(arguments[2]), .tv_usec = 0}};
  setitimer(ITIMER_PROF, &cpu_time_limit, nullptr);
  const auto start_clock = std::clock();
  engine.run();
  const double cpu_seconds = static_cast<double>(std::clock() - start_clock) / CLOCKS_PER_SEC;
  std::ranges::sort(errors);
  std::println("{} {:.3g} {:.3g} {:.4f}", errors.size(), errors.back(), errors[errors.size() * 99 / 100],
               cpu_seconds);
}
