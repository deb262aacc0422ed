#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/units.hpp"
#include "model/ids.hpp"

namespace pherosweep {

/// A job's maps or its reducers, and the slots that could run them.
struct SlotProblem {
  struct Slot {
    Rate speed;
    double joules_per_byte;
  };

  std::vector<Bytes> task_sizes;  ///< in decreasing order
  std::vector<Slot> slots;        ///< the lower index wins a tie
  Seconds overhead;               ///< fixed time per task

  Seconds get_duration(Bytes task, const Slot& slot) const { return overhead + task / slot.speed; }
  static double get_energy(Bytes task, const Slot& slot) { return task.to_double() * slot.joules_per_byte; }
};

/// The slot index of each task. A slot runs its tasks sequentially, and the reducers start when the last map
/// has ended.
struct EnergyPlan {
  ByKind<std::vector<std::uint32_t>> slots;
  Seconds makespan;
  double energy = 0;
};

/// The sort key of a slot: the minimum (EMRSA-I) or the mean (EMRSA-II) of the tasks' power on that slot.
enum class SlotRating { minimum, mean };

/// EMRSA-X (Sugandhi and others, "Energy Efficient Scheduling of MapReduce over Big Data", III.D.3 to 5). The
/// first pair of slots divides `deadline` between the stages. Then each slot, in order of increasing power,
/// takes the longest tasks that fit and then the shortest.
///
/// Departure: the printed algorithm fails if tasks remain unassigned, even where a schedule exists. This
/// function then divides `deadline` in the ratio of the fastest schedule, and falls back on that schedule. It
/// returns nullopt only if the fastest schedule misses `deadline`. That schedule is optimal if a stage's
/// tasks are equal or at most 12. The makespan of a plan never exceeds `deadline`.
std::optional<EnergyPlan> make_energy_plan(const ByKind<SlotProblem>& problem, Seconds deadline,
                                           SlotRating rating);

/// Returns the makespan if each task, longest first, goes to the slot that would finish it earliest.
Seconds compute_greedy_makespan(const ByKind<SlotProblem>& problem);

}  // namespace pherosweep
