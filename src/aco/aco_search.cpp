#include "aco/aco_search.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <optional>

#include "aco/colony.hpp"
#include "aco/portable_power.hpp"
#include "core/clock.hpp"

namespace pherosweep {
namespace {

/// Minimum product of candidates and ants for a parallel search. Below it, waking a thread costs more than it
/// saves.
constexpr std::size_t min_parallel_work = 4096;

/// The state of one search. Every thread of the OpenMP team calls run(), which parallelizes everything except
/// the exchanges of the best tour.
class AcoSearch {
 public:
  AcoSearch(const AssignmentProblem& problem, const AcoOptions& options, RandomKey key,
            const std::stop_token& stop_token, AcoResult& result)
      : problem_(problem),
        options_(options),
        key_(key),
        stop_token_(stop_token),
        result_(result),
        heuristics_(problem.candidates.size()),
        colonies_(static_cast<std::size_t>(options.colony_count)) {}

  void run() {
    std::optional<Colony::Scratch> scratch;
    capture_exception([&] { scratch.emplace(problem_); });
    precompute_heuristics();
    for (int first = 0;
         first < options_.iteration_count && result_.best_tour.cost != lower_bound_ && !is_stopped_;
         first += options_.exchange_interval) {
      const int end = std::min(first + options_.exchange_interval, options_.iteration_count);
#pragma omp single
      capture_exception([&] { result_.history.resize(static_cast<std::size_t>(end) * colonies_.size()); });
#pragma omp for schedule(static)
      for (std::size_t index = 0; index < colonies_.size(); ++index)
        capture_exception([&] { advance_colony(index, first, end, *scratch); });
#pragma omp single
      {
        capture_exception([&] { exchange_best_tour(); });
        is_stopped_ = has_failed_ || stop_token_.stop_requested();
      }
    }
  }

  /// Throws the first exception of any thread. Called after the parallel region.
  void rethrow_exception() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  /// Calls `step` unless a thread has failed. An exception that left an OpenMP construct would abort the
  /// process, so it is stored, and every thread still reaches each barrier.
  template <class Step>
  void capture_exception(Step step) {
    if (has_failed_) return;
    try {
      step();
    } catch (...) {
      if (!has_failed_.exchange(true)) exception_ = std::current_exception();
    }
  }

  void exchange_best_tour() {
    for (const std::optional<Colony>& colony : colonies_) {
      if (colony->get_best_tour().cost < result_.best_tour.cost) result_.best_tour = colony->get_best_tour();
    }
  }
  /// Divides each heuristic by the maximum of its item and raises it to beta. Also computes `lower_bound_`,
  /// the cost of a tour in which every item has its cheapest choice.
  void precompute_heuristics() {
    constexpr std::size_t items_per_chunk = 64;
    TourCost min_cost_sum;
#pragma omp for schedule(dynamic) nowait
    for (std::size_t first = 0; first < problem_.get_item_count(); first += items_per_chunk) {
      const std::size_t end = std::min(first + items_per_chunk, problem_.get_item_count());
      float* output = heuristics_.data() + problem_.candidate_offsets[first];
      for (std::size_t item = first; item < end; ++item) {
        float max_heuristic = 0;
        ChoiceCost min_cost = problem_.unassigned_costs[item];
        for (const Candidate& candidate : problem_.get_candidates(item)) {
          max_heuristic = std::max(max_heuristic, candidate.heuristic);
          min_cost = std::min(min_cost, candidate.cost);
        }
        for (const Candidate& candidate : problem_.get_candidates(item))
          *output++ = candidate.heuristic / max_heuristic;
        min_cost_sum.add(min_cost);
      }
      std::for_each(
          heuristics_.data() + problem_.candidate_offsets[first], output,
          [beta = options_.beta](float& heuristic) { heuristic = portable_power(heuristic, beta); });
    }
#pragma omp atomic
    lower_bound_.primary += min_cost_sum.primary;
#pragma omp atomic
    lower_bound_.secondary += min_cost_sum.secondary;
#pragma omp barrier
  }

  void advance_colony(std::size_t index, int first_iteration, int end_iteration, Colony::Scratch& scratch) {
    Colony& colony = first_iteration == 0
                         ? colonies_[index].emplace(problem_, options_, heuristics_, key_ / index)
                         : *colonies_[index];
    colony.update_best_tour(result_.best_tour);
    for (int iteration = first_iteration; iteration < end_iteration && !stop_token_.stop_requested();
         ++iteration) {
      const double mean_cost = colony.run_iteration(scratch);
      result_.history[static_cast<std::size_t>(iteration) * colonies_.size() + index] = {
          static_cast<int>(index), iteration, static_cast<double>(colony.get_best_tour().cost.primary),
          mean_cost};
    }
  }

  const AssignmentProblem& problem_;
  const AcoOptions& options_;
  RandomKey key_;
  const std::stop_token& stop_token_;
  bool is_stopped_ = false;  ///< identical for all threads between two exchanges
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr exception_;
  AcoResult& result_;
  std::vector<float> heuristics_;
  TourCost lower_bound_;
  std::vector<std::optional<Colony>> colonies_;
};

}  // namespace

AcoResult run_aco(const AssignmentProblem& problem, const AcoOptions& options, RandomKey key,
                  int thread_count, const std::stop_token& stop_token) {
  const Seconds start = get_wall_time();
  AcoResult result;
  AcoSearch search(problem, options, key, stop_token, result);
  const int team_size = std::min(thread_count, options.colony_count);
  if (team_size == 1 ||
      problem.candidates.size() * static_cast<std::size_t>(options.ant_count) < min_parallel_work) {
    // No parallel region: with OMP_PROC_BIND, even a team of one pins its thread to the first OpenMP place,
    // so all concurrent runs would compete for one core.
    search.run();
  } else {
    double helper_cpu_time = 0;
#pragma omp parallel num_threads(team_size) reduction(+ : helper_cpu_time)
    {
      const Seconds start_cpu_time = get_thread_cpu_time();
      search.run();
      if (omp_get_thread_num() != 0) helper_cpu_time += (get_thread_cpu_time() - start_cpu_time).value;
    }
    result.helper_cpu_time = {helper_cpu_time};
  }
  search.rethrow_exception();
  result.choice_count =
      static_cast<std::int64_t>(result.history.size() * problem.get_item_count()) * options.ant_count;
  result.elapsed = get_wall_time() - start;
  return result;
}

}  // namespace pherosweep
