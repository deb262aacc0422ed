#pragma once

#include <optional>

#include "dispatch/communicator.hpp"

namespace pherosweep {

/// How a rank uses its cores.
struct ThreadConfig {
  int count = 1;
  /// Whether a run with ant colonies uses all `count` cores. Otherwise runs execute concurrently, which gives
  /// higher utilization, and colonies get only the cores for which no run remains.
  bool prefers_colony_parallelism = false;
};

/// Chooses the thread count: `requested_count`, else OMP_NUM_THREADS, else this rank's share of the cores in
/// its affinity mask. Collective: all ranks must call it.
ThreadConfig choose_thread_config(const Communicator& communicator, std::optional<int> requested_count);

/// Sets the CPU affinity of the calling thread and its OpenMP team for a run whose colonies use `team_size`
/// threads.
void set_team_affinity(int team_size);

}  // namespace pherosweep
