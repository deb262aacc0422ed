#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "support/arena.hpp"

namespace pherosweep {

/// Runs one speculation scan on a job of four maps, one on each VM. The first map completed in 10 s.
/// `running_maps` gives the elapsed seconds and the progress of the other three.
struct SpeculationScenario {
  SpeculationScenario(const SpeculationPolicy& policy, const Assignments& assignments,
                      const std::vector<std::pair<double, double>>& running_maps)
      : arena(get_policy<Scheduler>("fair"), assignments), speculator(arena.make_policy(policy)) {
    arena.submit({{0}, {1}, {2}, {3}});
    for (const int vm : {0, 1, 2, 3}) arena.offer(vm);
    arena.advance_time(200);
    std::vector<RunningAttempt>& tasks = arena.get_running_tasks();
    speculator->on_task_finished(tasks.front(), {10});
    tasks.erase(tasks.begin());
    --arena.get_job(0).running_counts.map;
    ++arena.get_job(0).completed_counts.map;
    for (std::size_t index = 0; index < tasks.size(); ++index) {
      tasks[index].launch_time = arena.get_view().now - Seconds{running_maps[index].first};
      tasks[index].progress = running_maps[index].second;
      tasks[index].report_time =
          running_maps[index].first < 3 ? tasks[index].launch_time : arena.get_view().now;
    }
    scan_result = speculator->scan_job(JobId{0});
    for (const SpeculativeRequest& request : scan_result.requests.map)
      speculated_maps.push_back(request.task.value);
  }

  Arena arena;
  std::unique_ptr<Speculator> speculator;
  Speculator::Decision scan_result;
  std::vector<std::uint32_t> speculated_maps;
};

}  // namespace pherosweep
