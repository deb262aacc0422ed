#pragma once

#include <algorithm>
#include <optional>

#include "core/random.hpp"
#include "policies/scheduling/emrsa/energy_plan.hpp"

namespace pherosweep {

/// Returns the duration and the energy of `stage`, recomputed from the assignment `slot_by_task`.
inline std::pair<Seconds, double> compute_stage_cost(const SlotProblem& stage,
                                                     const std::vector<std::uint32_t>& slot_by_task) {
  std::vector<double> loads(stage.slots.size());
  double energy = 0;
  for (std::size_t task_index = 0; task_index < stage.task_sizes.size(); ++task_index) {
    const SlotProblem::Slot& slot = stage.slots.at(slot_by_task.at(task_index));
    loads[slot_by_task[task_index]] +=
        stage.overhead.value + stage.task_sizes[task_index].to_double() / slot.speed.value;
    energy += stage.task_sizes[task_index].to_double() * slot.joules_per_byte;
  }
  return {{*std::max_element(loads.begin(), loads.end())}, energy};
}

/// A random EMRSA problem: up to 6 maps and 3 reducers of 20 to 200 MB, on 2 to 4 slots per stage, of 10 to
/// 30 MB/s and 5 to 30 W. The deadline is 0.8 to 3 times the minimum makespan. `min_energy` comes from an
/// exhaustive search.
struct SmallEmrsaInstance {
  explicit SmallEmrsaInstance(std::uint64_t seed) {
    RandomStream random{RandomKey(seed)};
    const auto draw_uniform = [&](double low, double high) {
      return low + (high - low) * random.uniform_real();
    };
    ByKind<std::vector<std::pair<Seconds, double>>> costs;
    for (const TaskKind kind : task_kinds) {
      SlotProblem& stage = problem[kind];
      stage.overhead = {1.5};
      stage.task_sizes.resize(kind == TaskKind::map ? 1 + random.uniform_index(6) : random.uniform_index(4));
      for (Bytes& task : stage.task_sizes) task = round_to_bytes(draw_uniform(20e6, 200e6));
      std::sort(stage.task_sizes.begin(), stage.task_sizes.end(), std::greater());
      stage.slots.resize(2 + random.uniform_index(3));
      for (SlotProblem::Slot& slot : stage.slots) {
        slot.speed = {draw_uniform(10e6, 30e6)};
        slot.joules_per_byte = draw_uniform(5, 30) / slot.speed.value;
      }
      costs[kind] = enumerate_costs(stage);
    }
    deadline = (costs.map.front().first + costs.reduce.front().first) * draw_uniform(0.8, 3);
    for (const auto& [map_time, map_energy] : costs.map) {
      for (const auto& [reduce_time, reduce_energy] : costs.reduce) {
        const double energy = map_energy + reduce_energy;
        if (map_time + reduce_time <= deadline) min_energy = std::min(min_energy.value_or(energy), energy);
      }
    }
  }

  ByKind<SlotProblem> problem;
  Seconds deadline;
  std::optional<double> min_energy;  ///< empty if no schedule meets the deadline

 private:
  /// Returns the duration and the energy of every assignment of `stage`, sorted by duration.
  static std::vector<std::pair<Seconds, double>> enumerate_costs(const SlotProblem& stage) {
    std::vector<std::pair<Seconds, double>> costs;
    std::vector<std::uint32_t> slot_by_task(stage.task_sizes.size());
    for (bool is_last = false; !is_last;) {
      costs.push_back(compute_stage_cost(stage, slot_by_task));
      auto digit = slot_by_task.begin();
      for (; digit != slot_by_task.end() && ++*digit == stage.slots.size(); ++digit) *digit = 0;
      is_last = digit == slot_by_task.end();
    }
    std::sort(costs.begin(), costs.end());
    return costs;
  }
};

}  // namespace pherosweep
