#include "dispatch/thread_config.hpp"

#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <vector>

#include "dispatch/environment.hpp"

namespace pherosweep {
namespace {

cpu_set_t get_usable_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  for (int omp_place = 0; omp_place < omp_get_num_places(); ++omp_place) {
    std::vector<int> core_ids(static_cast<std::size_t>(omp_get_place_num_procs(omp_place)));
    omp_get_place_proc_ids(omp_place, core_ids.data());
    for (const int core : core_ids) CPU_SET(static_cast<std::size_t>(core), &cores);
  }
  return cores;
}

/// Returns the number of cores that Slurm or a cgroup quota allows all ranks of this node together. This
/// limit matters when it is not enforced by CPU affinity.
int get_node_core_limit() {
  int core_limit = read_environment_count("SLURM_CPUS_ON_NODE").value_or(CPU_SETSIZE);
  double quota = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period) {
    core_limit = std::min(core_limit, static_cast<int>(std::ceil(quota / period)));
  }
  return core_limit;
}

int divide_evenly(int total, int rank_count, int rank_index) {
  return total / rank_count + (rank_index < total % rank_count ? 1 : 0);
}

}  // namespace

ThreadConfig choose_thread_config(const Communicator& communicator, std::optional<int> requested_count) {
  const cpu_set_t local_cores = get_usable_cores();
  const Communicator::NodeLocalValues node_values =
      communicator.gather_on_node({reinterpret_cast<const char*>(&local_cores), sizeof local_cores});
  if (requested_count) return {*requested_count, false};
  if (const auto thread_count = read_environment_count("OMP_NUM_THREADS")) return {*thread_count, true};

  int rank_count = 0;
  int rank_index = 0;
  for (std::size_t rank = 0; rank < node_values.values.size(); ++rank) {
    cpu_set_t shared_cores{};
    std::memcpy(&shared_cores, node_values.values[rank].data(), sizeof shared_cores);
    CPU_AND(&shared_cores, &shared_cores, &local_cores);
    if (rank == node_values.local_rank) rank_index = rank_count;
    if (rank == node_values.local_rank || CPU_COUNT(&shared_cores) > 0) ++rank_count;
  }
  const int node_limit = divide_evenly(get_node_core_limit(), static_cast<int>(node_values.values.size()),
                                       static_cast<int>(node_values.local_rank));
  const int task_limit = communicator.size() > 1
                             ? read_environment_count("SLURM_CPUS_PER_TASK").value_or(node_limit)
                             : node_limit;
  return {std::max(1, std::min({divide_evenly(CPU_COUNT(&local_cores), rank_count, rank_index), node_limit,
                                task_limit})),
          false};
}

void set_team_affinity(int team_size) {
  const bool is_bound = omp_get_num_places() > 0;
  if (is_bound && team_size == 1) {
    // OMP_PROC_BIND has pinned this thread to the first OpenMP place, which all runs would then share.
    const cpu_set_t all_cores = get_usable_cores();
    sched_setaffinity(0, sizeof all_cores, &all_cores);
  }
  if (is_bound || team_size == 1) return;
  cpu_set_t cores = get_usable_cores();
  // Exclude the current core: Linux tends to wake a thread on the waker's core, and an ACO search ends before
  // the thread is migrated.
  if (CPU_COUNT(&cores) > 1) CPU_CLR(static_cast<std::size_t>(sched_getcpu()), &cores);
#pragma omp parallel num_threads(team_size)
  if (omp_get_thread_num() != 0) sched_setaffinity(0, sizeof cores, &cores);
}

}  // namespace pherosweep
