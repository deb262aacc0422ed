#include "policies/scheduling/emrsa/energy_plan.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace pherosweep {
namespace {

using SlotList = std::vector<std::uint32_t>;

constexpr std::size_t max_exact_search_tasks = 12;

Seconds compute_makespan(const SlotProblem& stage, const SlotList& assignment) {
  std::vector<Seconds> loads(stage.slots.size());
  Seconds makespan;
  for (std::size_t task = 0; task < assignment.size(); ++task)
    makespan = std::max(makespan, loads[assignment[task]] +=
                                  stage.get_duration(stage.task_sizes[task], stage.slots[assignment[task]]));
  return makespan;
}

/// Lines 3 to 8 of the paper's algorithm: the slots in order of energy consumption rate, with ties broken by
/// index. Slots that cannot run the shortest task within `limit` are excluded. Usually few slots are needed,
/// so they are kept in a heap and not fully sorted.
class SlotsByPower {
 public:
  SlotsByPower(const SlotProblem& stage, SlotRating rating, Seconds limit) {
    std::vector<std::pair<Bytes, double>> size_counts;
    for (const Bytes task : stage.task_sizes) {
      if (size_counts.empty() || size_counts.back().first != task) size_counts.emplace_back(task, 0);
      ++size_counts.back().second;
    }
    for (std::uint32_t index = 0; index < stage.slots.size() && !size_counts.empty(); ++index) {
      const SlotProblem::Slot& slot = stage.slots[index];
      if (stage.get_duration(stage.task_sizes.back(), slot) > limit) continue;
      double min_watts = std::numeric_limits<double>::infinity();
      double total_watts = 0;
      for (const auto& [task, count] : size_counts) {
        const double watts = SlotProblem::get_energy(task, slot) / stage.get_duration(task, slot).value;
        min_watts = std::min(min_watts, watts);
        total_watts += watts * count;
      }
      heap_.emplace_back(rating == SlotRating::minimum ? min_watts : total_watts, index);
    }
    std::ranges::make_heap(heap_, std::greater());
  }

  bool empty() const { return heap_.empty(); }
  std::uint32_t front() const { return heap_.front().second; }
  void pop() {
    std::ranges::pop_heap(heap_, std::greater());
    heap_.pop_back();
  }

 private:
  std::vector<std::pair<double, std::uint32_t>> heap_;
};

/// Returns the fastest slots, at most one per task. No other slot can shorten a schedule.
SlotList select_fastest_slots(const SlotProblem& stage) {
  SlotList slots(stage.slots.size());
  std::ranges::iota(slots, 0);
  const std::size_t count = std::min(slots.size(), stage.task_sizes.size());
  std::partial_sort(slots.begin(), slots.begin() + static_cast<std::ptrdiff_t>(count), slots.end(),
                    [&](std::uint32_t lhs, std::uint32_t rhs) {
                      return std::pair(stage.slots[rhs].speed, lhs) < std::pair(stage.slots[lhs].speed, rhs);
                    });
  slots.resize(count);
  return slots;
}

/// Fills one slot after another with a stage's tasks, taken from the longest and the shortest end.
class SlotPacker {
 public:
  SlotPacker(const SlotProblem& stage, SlotRating rating, Seconds limit)
      : stage_(stage),
        limit_(limit),
        slots_(stage, rating, limit),
        assignment_(stage.task_sizes.size()),
        end_task_(stage.task_sizes.size()) {}

  bool can_continue() const { return first_task_ < end_task_ && !slots_.empty(); }
  Seconds get_load() const { return load_; }
  /// Return the current slot's load if the longest or shortest unassigned task were added.
  Seconds get_load_with_longest() const { return get_load_with(first_task_); }
  Seconds get_load_with_shortest() const { return get_load_with(end_task_ - 1); }
  void assign_longest() {
    load_ = get_load_with_longest();
    assignment_[first_task_++] = slots_.front();
  }

  void fill_slot(Seconds limit) {
    while (get_load_with_longest() <= limit) assign_longest();
    while (get_load_with_shortest() <= limit) {
      load_ = get_load_with_shortest();
      assignment_[--end_task_] = slots_.front();
    }
  }

  std::optional<SlotList> fill_all_slots() {
    for (; can_continue(); slots_.pop(), load_ = {}) fill_slot(limit_);
    return first_task_ == end_task_ ? std::optional(std::move(assignment_)) : std::nullopt;
  }

  /// Returns the total duration of all tasks on the current slot.
  Seconds get_total_duration() const {
    Seconds sum;
    for (const Bytes task : stage_.task_sizes) sum += stage_.get_duration(task, stage_.slots[slots_.front()]);
    return sum;
  }

 private:
  Seconds get_load_with(std::size_t task) const {
    return !can_continue()
               ? infinite_time
               : load_ + stage_.get_duration(stage_.task_sizes[task], stage_.slots[slots_.front()]);
  }

  const SlotProblem& stage_;
  Seconds limit_;
  SlotsByPower slots_;
  SlotList assignment_;
  std::size_t first_task_ = 0;
  std::size_t end_task_;
  Seconds load_;
};

/// The paper's ASSIGN-LARGE and ASSIGN-SMALL on the first map slot and the first reduce slot. They keep the
/// two loads near the ratio f of total map time to total reduce time. Returns the reduce slot's load.
Seconds compute_reduce_time_budget(SlotPacker maps, SlotPacker reducers, Seconds deadline) {
  if (!maps.can_continue() || !reducers.can_continue()) return reducers.can_continue() ? deadline : Seconds{};
  const double ratio = maps.get_total_duration() / reducers.get_total_duration();
  while (maps.get_load_with_longest() + reducers.get_load_with_longest() <= deadline) {
    maps.assign_longest();
    reducers.assign_longest();
    while (maps.get_load_with_longest() < reducers.get_load() * ratio &&
           maps.get_load_with_longest() + reducers.get_load() <= deadline)
      maps.assign_longest();
    while (reducers.get_load_with_longest() * ratio < maps.get_load() &&
           reducers.get_load_with_longest() + maps.get_load() <= deadline)
      reducers.assign_longest();
  }
  maps.fill_slot(deadline - reducers.get_load());
  reducers.fill_slot(deadline - maps.get_load());
  return reducers.get_load();
}

SlotList schedule_earliest_finish(const SlotProblem& stage) {
  using SlotFinish = std::pair<Seconds, std::uint32_t>;
  std::vector<Seconds> loads(stage.slots.size());
  const SlotList slots = select_fastest_slots(stage);
  std::vector<SlotFinish> finish_heap(slots.size());
  SlotList assignment;
  for (std::size_t task = 0; task < stage.task_sizes.size(); ++task) {
    const auto get_slot_finish = [&](std::uint32_t slot) {
      return SlotFinish{loads[slot] + stage.get_duration(stage.task_sizes[task], stage.slots[slot]), slot};
    };
    if (task == 0 || stage.task_sizes[task] != stage.task_sizes[task - 1]) {
      std::ranges::transform(slots, finish_heap.begin(), get_slot_finish);
      std::ranges::make_heap(finish_heap, std::greater());
    }
    std::ranges::pop_heap(finish_heap, std::greater());
    const auto [finish, slot] = finish_heap.back();
    loads[slot] = finish;
    assignment.push_back(slot);
    finish_heap.back() = get_slot_finish(slot);
    std::ranges::push_heap(finish_heap, std::greater());
  }
  return assignment;
}

/// Branch and bound for the minimum makespan. Keeps the greedy schedule if all tasks are equal or there are
/// more than `max_exact_search_tasks`.
class MakespanBranchAndBound {
 public:
  explicit MakespanBranchAndBound(const SlotProblem& stage)
      : best_assignment(schedule_earliest_finish(stage)), stage_(stage) {
    if (stage.task_sizes.empty() || stage.task_sizes.size() > max_exact_search_tasks ||
        stage.task_sizes.front() == stage.task_sizes.back())
      return;
    slots_ = select_fastest_slots(stage);
    loads_.resize(slots_.size());
    upper_bound_ = compute_makespan(stage, best_assignment);
    extend_assignment({});
  }

  SlotList best_assignment;

 private:
  void extend_assignment(Seconds makespan) {
    if (partial_assignment_.size() == stage_.task_sizes.size()) {
      best_assignment = partial_assignment_;
      upper_bound_ = makespan;
      return;
    }
    for (std::size_t index = 0; index < slots_.size() && makespan < upper_bound_; ++index) {
      const SlotProblem::Slot& slot = stage_.slots[slots_[index]];
      if (index > 0 && loads_[index] == loads_[index - 1] &&
          slot.speed == stage_.slots[slots_[index - 1]].speed)
        continue;
      const Seconds previous_load = loads_[index];
      const Seconds new_load =
          previous_load + stage_.get_duration(stage_.task_sizes[partial_assignment_.size()], slot);
      if (new_load >= upper_bound_) continue;
      loads_[index] = new_load;
      partial_assignment_.push_back(slots_[index]);
      extend_assignment(std::max(makespan, new_load));
      partial_assignment_.pop_back();
      loads_[index] = previous_load;
    }
  }

  const SlotProblem& stage_;
  SlotList slots_;
  std::vector<Seconds> loads_;
  SlotList partial_assignment_;
  Seconds upper_bound_;
};

EnergyPlan make_plan(const ByKind<SlotProblem>& problem, ByKind<SlotList> assignment) {
  EnergyPlan plan{std::move(assignment), {}};
  for (const TaskKind kind : task_kinds) {
    const SlotProblem& stage = problem[kind];
    plan.makespan += compute_makespan(stage, plan.slots[kind]);
    for (std::size_t task = 0; task < stage.task_sizes.size(); ++task)
      plan.energy += SlotProblem::get_energy(stage.task_sizes[task], stage.slots[plan.slots[kind][task]]);
  }
  return plan;
}

bool has_stage_without_slots(const ByKind<SlotProblem>& problem) {
  return std::ranges::any_of(task_kinds, [&](TaskKind kind) {
    return !problem[kind].task_sizes.empty() && problem[kind].slots.empty();
  });
}

}  // namespace

std::optional<EnergyPlan> make_energy_plan(const ByKind<SlotProblem>& problem, Seconds deadline,
                                           SlotRating rating) {
  if (has_stage_without_slots(problem)) return std::nullopt;
  const EnergyPlan fastest_plan =
      make_plan(problem, {MakespanBranchAndBound(problem.map).best_assignment,
                          MakespanBranchAndBound(problem.reduce).best_assignment});
  // Above `max_exact_search_tasks`, slot packing may beat the greedy schedule, but not by a factor of 2.
  if (fastest_plan.makespan > deadline * 2) return std::nullopt;
  const auto make_packer = [&](TaskKind kind, Seconds limit) {
    return SlotPacker(problem[kind], rating, limit);
  };

  const Seconds reduce_time_budget = compute_reduce_time_budget(
      make_packer(TaskKind::map, deadline), make_packer(TaskKind::reduce, deadline), deadline);
  std::optional<SlotList> maps = make_packer(TaskKind::map, deadline - reduce_time_budget).fill_all_slots();
  std::optional<SlotList> reducers = make_packer(TaskKind::reduce, reduce_time_budget).fill_all_slots();
  if (maps && reducers) {
    // Rounding could make the sum of the two stages exceed the deadline.
    if (EnergyPlan plan = make_plan(problem, {std::move(*maps), std::move(*reducers)});
        plan.makespan <= deadline)
      return plan;
  }

  if (fastest_plan.makespan > deadline) return std::nullopt;
  ByKind<SlotList> assignment;
  for (const TaskKind kind : task_kinds) {
    const Seconds limit =
        compute_makespan(problem[kind], fastest_plan.slots[kind]) * (deadline / fastest_plan.makespan);
    assignment[kind] = make_packer(kind, limit).fill_all_slots().value_or(fastest_plan.slots[kind]);
  }
  const EnergyPlan plan = make_plan(problem, std::move(assignment));
  return plan.makespan <= deadline && plan.energy < fastest_plan.energy ? plan : fastest_plan;
}

Seconds compute_greedy_makespan(const ByKind<SlotProblem>& problem) {
  return has_stage_without_slots(problem) ? infinite_time
                                          : make_plan(problem, {schedule_earliest_finish(problem.map),
                                                                schedule_earliest_finish(problem.reduce)})
                                                .makespan;
}

}  // namespace pherosweep
