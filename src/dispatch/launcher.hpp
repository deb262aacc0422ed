#pragma once

namespace pherosweep {

/// The number of tasks that the launcher started, and the environment variable that reports it.
struct LaunchInfo {
  int task_count = 1;
  const char* variable = "";
};

/// Reads the environment that mpirun or srun sets. Throws InputError if srun started several tasks without an
/// MPI plugin.
LaunchInfo detect_launch();

/// Returns whether Open MPI's mpirun, or its daemon, started this process.
bool is_launched_by_open_mpi();

}  // namespace pherosweep
