#include "traces/profiling/contention.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace pherosweep {
namespace {

struct AttemptRef {
  const RecordedAttempt* attempt;
  ResourceUsage* usage;
};

/// Groups the attempts by the node that `get_node` returns. An attempt without a node forms its own group.
template <class NodeGetter>
std::vector<std::vector<AttemptRef>> group_by_node(const Trace& trace, ResourceUsages& usages,
                                                   NodeGetter get_node) {
  std::vector<std::vector<AttemptRef>> attempts(trace.nodes.size());
  for (std::size_t job = 0; job < usages.size(); ++job) {
    for (std::size_t index = 0; index < usages[job].size(); ++index) {
      const RecordedAttempt& attempt = trace.recorded_jobs[job].attempts[index];
      const std::optional<std::uint32_t> node = get_node(trace.recorded_jobs[job], attempt);
      (node ? attempts[*node] : attempts.emplace_back()).push_back({&attempt, &usages[job][index]});
    }
  }
  return attempts;
}

/// Replays processor sharing on one node. All active attempts get the same CPU share, so one virtual time
/// tracks the service that each has received.
class NodeCpuReplay {
 public:
  NodeCpuReplay(const std::vector<AttemptRef>& attempts, const RecordedCluster& cluster)
      : attempts_(attempts), cluster_(cluster), states_(attempts.size()) {}

  void run() {
    std::vector<std::tuple<Seconds, EventType, std::size_t>> events;
    for (std::size_t index = 0; index < attempts_.size(); ++index) {
      const RecordedAttempt& attempt = *attempts_[index].attempt;
      const Seconds wake_time = std::clamp(attempts_[index].usage->idle_until, attempt.start, attempt.end);
      events.insert(events.end(), {{attempt.start, EventType::start, index},
                                   {wake_time, EventType::wake, index},
                                   {attempt.end, EventType::end, index}});
    }
    std::ranges::sort(events);
    now_ = std::get<Seconds>(events.front());
    for (const auto& [time, event_type, index] : events) {
      advance_to(time);
      handle_event(event_type, index);
    }
  }

 private:
  enum class EventType { start, wake, end };
  struct State {
    bool is_starting = false;
    bool is_active = false;
    Seconds start_virtual_time;  ///< the virtual time at which the current phase began
  };

  void advance_to(Seconds time) {
    while (true) {
      const double vcpu_demand =
          static_cast<double>(starting_attempts_.size()) * cluster_.startup_threads + active_count_;
      const double cpu_fraction = std::min(1.0, cluster_.vcpus / std::max(vcpu_demand, 1.0));
      const Seconds next_startup_end =
          starting_attempts_.empty()
              ? infinite_time
              : now_ + std::max(Seconds{}, starting_attempts_.begin()->first - virtual_time_) *
                           (1 / cpu_fraction);
      virtual_time_ += (std::min(next_startup_end, time) - now_) * cpu_fraction;
      now_ = std::min(next_startup_end, time);
      if (next_startup_end > time) return;
      end_startup(starting_attempts_.begin()->second);
    }
  }

  void end_startup(std::size_t index) {
    State& state = states_[index];
    ResourceUsage& usage = *attempts_[index].usage;
    starting_attempts_.erase({state.start_virtual_time + usage.startup_demand, index});
    usage.startup_cpu_time = virtual_time_ - std::exchange(state.start_virtual_time, virtual_time_);
    usage.startup_end = now_;
    state.is_starting = false;
    active_count_ += state.is_active ? 1 : 0;
  }

  void handle_event(EventType event_type, std::size_t index) {
    State& state = states_[index];
    if (event_type == EventType::start) {
      state = {true, false, virtual_time_};
      starting_attempts_.emplace(virtual_time_ + attempts_[index].usage->startup_demand, index);
    } else if (event_type == EventType::wake) {
      state.is_active = true;
      if (state.is_starting) return;
      state.start_virtual_time = virtual_time_;
      ++active_count_;
    } else {
      if (state.is_starting) end_startup(index);
      attempts_[index].usage->processing_cpu_time = virtual_time_ - state.start_virtual_time;
      --active_count_;
    }
  }

  const std::vector<AttemptRef>& attempts_;
  const RecordedCluster& cluster_;
  std::vector<State> states_;
  /// (virtual time at which the startup ends, attempt index)
  std::set<std::pair<Seconds, std::size_t>> starting_attempts_;
  double active_count_ = 0;
  Seconds now_;
  Seconds virtual_time_;
};

/// A map is assumed to have read from its own node if that node stored its split or no replica is known, and
/// otherwise from the first replica.
std::optional<std::uint32_t> get_source_node(const RecordedJob& job, const RecordedAttempt& attempt) {
  if (attempt.kind != TaskKind::map) return attempt.node;
  const std::vector<std::uint32_t>& replica_nodes = job.replica_nodes[attempt.task_index];
  return replica_nodes.empty() || std::ranges::contains(replica_nodes, attempt.node) ? attempt.node
                                                                                     : replica_nodes.front();
}

}  // namespace

void compute_cpu_usage(const Trace& trace, const RecordedCluster& cluster, ResourceUsages& usages) {
  const auto get_attempt_node = [](const RecordedJob& /*job*/, const RecordedAttempt& attempt) {
    return attempt.node;
  };
  for (const std::vector<AttemptRef>& attempts : group_by_node(trace, usages, get_attempt_node)) {
    if (attempts.empty()) continue;
    NodeCpuReplay(attempts, cluster).run();
  }
}

void compute_disk_usage(const Trace& trace, const RecordedCluster& cluster, ResourceUsages& usages) {
  for (const std::vector<AttemptRef>& attempts : group_by_node(trace, usages, get_source_node)) {
    std::vector<std::tuple<Seconds, int, std::size_t>> changes;
    for (std::size_t index = 0; index < attempts.size(); ++index) {
      const AttemptRef& attempt_ref = attempts[index];
      if (attempt_ref.attempt->kind == TaskKind::map &&
          attempt_ref.usage->startup_end < attempt_ref.attempt->end)
        changes.insert(changes.end(),
                       {{attempt_ref.usage->startup_end, 1, index}, {attempt_ref.attempt->end, -1, index}});
    }
    std::ranges::sort(changes);
    double bytes_per_reader = 0;
    int reader_count = 0;
    Seconds previous_time;
    for (const auto& [time, change, index] : changes) {
      if (reader_count > 0)
        bytes_per_reader += cluster.disk_bandwidth.value * (time - previous_time).value / reader_count;
      previous_time = time;
      reader_count += change;
      double& bytes = attempts[index].usage->disk_bytes;
      bytes = change > 0 ? bytes_per_reader : bytes_per_reader - bytes;
    }
  }
}

}  // namespace pherosweep
