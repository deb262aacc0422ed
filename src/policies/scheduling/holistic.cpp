#include <algorithm>
#include <limits>
#include <numeric>

#include "policies/common/planning_scheduler.hpp"
#include "policies/registry.hpp"

namespace pherosweep {
namespace {

/// A genetic algorithm that assigns a job's maps to VMs. A gene is an index into the candidates of one split.
class GeneticAlgorithm {
 public:
  /// `speeds` is indexed by bin, and `work` by candidate.
  GeneticAlgorithm(const AssignmentProblem& problem, std::vector<float> speeds, std::vector<float> work,
                   RandomKey key)
      : problem_(problem),
        speeds_(std::move(speeds)),
        work_(std::move(work)),
        total_speed_(std::accumulate(speeds_.begin(), speeds_.end(), 0.0F)),
        random_(key) {}

  /// Builds the first generation greedily, with locality weights that range from pure load balance to mostly
  /// locality.
  void initialize_population(std::size_t population_size) {
    constexpr std::size_t octave_count = 10;
    for (std::size_t index = 0; index < population_size; ++index) {
      const auto scale = static_cast<float>(1U << (index + octave_count / 2) % octave_count);
      population_.push_back(make_greedy_individual(scale * static_cast<float>(random_.uniform_real()) *
                                                   static_cast<float>(speeds_.size()) / total_speed_));
    }
  }

  /// Selects parents by binary tournament, applies two-point crossover and mutation, and keeps the best
  /// individual so far (elitism).
  void advance_generation() {
    std::vector<Individual> next_generation(population_.size());
    for (Individual& child : next_generation) {
      child = select_parent();
      const Individual& second_parent = select_parent();
      const std::size_t first = random_.uniform_index(problem_.get_item_count());
      const std::size_t end = first + random_.uniform_index(problem_.get_item_count() - first) + 1;
      for (std::size_t item = first; item < end; ++item) set_gene(child, item, second_parent.genes[item]);
      mutate(child);
      evaluate_cost(child);
    }
    if (const Individual& elite = get_best_individual();
        elite.cost < std::ranges::min_element(next_generation, {}, &Individual::cost)->cost)
      next_generation.front() = elite;
    population_ = std::move(next_generation);
  }

  std::vector<std::uint16_t> get_best_genes() const { return get_best_individual().genes; }

 private:
  struct Individual {
    std::vector<std::uint16_t> genes;
    std::vector<float> loads;  ///< indexed by bin
    float cost = 0;
  };

  const Individual& get_best_individual() const {
    return *std::ranges::min_element(population_, {}, &Individual::cost);
  }
  const Individual& select_parent() {
    const Individual& first_contestant = population_[random_.uniform_index(population_.size())];
    return std::ranges::min(first_contestant, population_[random_.uniform_index(population_.size())], {},
                            &Individual::cost);
  }
  std::uint32_t get_bin(std::size_t item, std::size_t gene) const {
    return problem_.candidates[problem_.candidate_offsets[item] + gene].bin;
  }
  float get_work(std::size_t item, std::size_t gene) const {
    return work_[problem_.candidate_offsets[item] + gene];
  }

  void set_gene(Individual& individual, std::size_t item, std::uint16_t gene) const {
    const std::uint16_t old_gene = std::exchange(individual.genes[item], gene);
    if (old_gene == gene) return;
    individual.loads[get_bin(item, old_gene)] -= get_work(item, old_gene);
    individual.loads[get_bin(item, gene)] += get_work(item, gene);
  }

  /// Returns the candidate of `item` that minimizes its finish time plus `locality_weight` times its work.
  std::uint16_t find_earliest_finish_gene(const Individual& individual, std::size_t item,
                                          float locality_weight) const {
    std::pair<float, std::uint16_t> best_choice{std::numeric_limits<float>::max(), 0};
    for (std::size_t gene = 0; gene < problem_.get_candidates(item).size(); ++gene) {
      const std::uint32_t bin = get_bin(item, gene);
      best_choice = std::min(best_choice, {(individual.loads[bin] + get_work(item, gene)) / speeds_[bin] +
                                               locality_weight * get_work(item, gene),
                                           static_cast<std::uint16_t>(gene)});
    }
    return best_choice.second;
  }

  Individual make_greedy_individual(float locality_weight) const {
    Individual individual{std::vector<std::uint16_t>(problem_.get_item_count()),
                          std::vector<float>(speeds_.size())};
    for (std::size_t item = 0; item < problem_.get_item_count(); ++item) {
      if (problem_.get_candidates(item).empty()) continue;
      const std::uint16_t gene = individual.genes[item] =
          find_earliest_finish_gene(individual, item, locality_weight);
      individual.loads[get_bin(item, gene)] += get_work(item, gene);
    }
    evaluate_cost(individual);
    return individual;
  }

  /// Returns the bin that finishes last. A new maximum is rare, so the inner loop only searches for the next
  /// one, and has no loop-carried data dependency.
  std::size_t find_bottleneck_bin(const Individual& individual) const {
    for (std::size_t bottleneck = 0, bin = 1;; bottleneck = bin++) {
      const float load = individual.loads[bottleneck];
      const float speed = speeds_[bottleneck];
      while (bin < speeds_.size() && individual.loads[bin] * speed <= load * speeds_[bin]) ++bin;
      if (bin == speeds_.size()) return bottleneck;
    }
  }

  /// Moves a few random maps off the VM that finishes last.
  void mutate(Individual& individual) {
    constexpr int move_count = 4;
    const std::size_t item_count = problem_.get_item_count();
    for (int move = 0; move < move_count; ++move) {
      const std::size_t bottleneck = find_bottleneck_bin(individual);
      for (std::size_t step = 0, item = random_.uniform_index(item_count); step < item_count;
           ++step, item = (item + 1) % item_count) {
        if (problem_.get_candidates(item).empty() || get_bin(item, individual.genes[item]) != bottleneck)
          continue;
        set_gene(individual, item, find_earliest_finish_gene(individual, item, 0));
        break;
      }
    }
  }

  /// Sets the cost to the makespan plus the makespan under perfect balance, so that all remote reads count,
  /// not only those of the last VM to finish.
  void evaluate_cost(Individual& individual) const {
    const std::size_t bottleneck = find_bottleneck_bin(individual);
    individual.cost = individual.loads[bottleneck] / speeds_[bottleneck] +
                      std::accumulate(individual.loads.begin(), individual.loads.end(), 0.0F) / total_speed_;
  }

  const AssignmentProblem& problem_;
  std::vector<float> speeds_;
  std::vector<float> work_;
  float total_speed_;
  RandomStream random_;
  std::vector<Individual> population_;
};

/// The holistic scheduler that the thesis cites as a baseline, reconstructed: a genetic algorithm assigns
/// maps to VMs for minimum makespan, from their forecast capacity and from locality.
///
/// It shares IDLACO's ranking and plan execution, and evaluates as many plans as the ACO constructs tours: a
/// population of aco.colonies x aco.ants, for aco.iterations generations.
class HolisticScheduler : public PlanningScheduler {
 public:
  explicit HolisticScheduler(const SchedulerInputs& inputs)
      : PlanningScheduler(inputs, true), budget_(read_aco_budget(inputs.settings)) {}

 private:
  std::vector<std::uint16_t> choose_vms(const Job& job, const MapAssignmentProblem& assignment) override {
    const AssignmentProblem& problem = assignment.problem;
    if (problem.candidates.empty()) return std::vector<std::uint16_t>(problem.get_item_count());
    const IdVector<VmId, double> performance = get_ranking().compute_performance(job.map_container);
    std::vector<float> speeds;
    speeds.reserve(assignment.bins.get_vms().size());
    for (const VmId vm : assignment.bins.get_vms()) speeds.push_back(static_cast<float>(performance[vm]));

    GeneticAlgorithm algorithm(problem, std::move(speeds), compute_candidate_work(assignment),
                               get_services().next_random_key());
    const std::size_t population_size =
        static_cast<std::size_t>(budget_.colony_count) * static_cast<std::size_t>(budget_.ant_count);
    // A single map has few candidates, and the first generation already contains the good ones.
    const int generation_count = problem.get_item_count() == 1 ? 1 : budget_.iteration_count;
    for (int generation = 0; generation < generation_count; ++generation) {
      get_services().charge_search_budget(static_cast<double>(population_size));
      generation == 0 ? algorithm.initialize_population(population_size) : algorithm.advance_generation();
    }
    return algorithm.get_best_genes();
  }

  /// Returns the work of each candidate, in units of one block's disk read time. A remote block adds its time
  /// on the NIC, and an off-rack block also its time on the uplink.
  std::vector<float> compute_candidate_work(const MapAssignmentProblem& assignment) const {
    const Cluster& cluster = view().cluster;
    const Vm& first_vm = cluster.vms.front();
    const Rate disk_rate = cluster.capacities[first_vm.disk];
    const auto remote_cost =
        static_cast<float>(disk_rate / cluster.capacities[cluster.hosts[first_vm.host].nic.in]);
    const auto off_rack_cost =
        static_cast<float>(disk_rate / cluster.capacities[cluster.racks[first_vm.rack].uplink.in]);
    std::vector<float> work;
    for (std::size_t item = 0; item < assignment.problem.get_item_count(); ++item) {
      const auto block_count = static_cast<float>(assignment.problem.unassigned_costs[item].primary);
      for (const Candidate& candidate : assignment.problem.get_candidates(item)) {
        work.push_back(block_count + remote_cost * static_cast<float>(candidate.cost.primary) +
                       off_rack_cost * static_cast<float>(candidate.cost.secondary));
      }
    }
    return work;
  }

  AcoOptions budget_;
};

SchedulerPolicy describe_policy() {
  return {{.name = "holistic",
           .help = "A genetic algorithm assigns maps to VMs for minimum makespan. It evaluates as many plans "
                   "as the ant colonies would.",
           .parameters = get_aco_budget_parameters()},
          make_scheduler<HolisticScheduler>};
}

const PolicyRegistration registration(describe_policy);

}  // namespace
}  // namespace pherosweep
