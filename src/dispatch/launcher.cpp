#include "dispatch/launcher.hpp"

#include <cstdlib>
#include <initializer_list>

#include "core/errors.hpp"
#include "dispatch/environment.hpp"

namespace pherosweep {
namespace {

constexpr const char* open_mpi_size_variable = "OMPI_COMM_WORLD_SIZE";

}  // namespace

LaunchInfo detect_launch() {
  // mpirun's variables take precedence, because under Slurm the tasks of the step are mpirun's daemons.
  for (const char* variable : {open_mpi_size_variable, "PMI_SIZE"}) {
    if (const auto task_count = read_environment_count(variable)) return {*task_count, variable};
  }
  const char* variable = "SLURM_STEP_NUM_TASKS";
  const int task_count = read_environment_count(variable).value_or(1);
  // The shell of `srun --pty` is one task of its step, but a command started from it is a single process.
  if (task_count == 1 || std::getenv("SLURM_PTY_PORT") != nullptr) return {};
  if (std::getenv("PMIX_RANK") != nullptr) return {task_count, variable};
  throw InputError(
      "srun started several tasks without MPI; use 'srun --mpi=pmix' for Open MPI, "
      "'srun --mpi=pmi2' for MPICH, or mpirun");
}

bool is_launched_by_open_mpi() {
  return std::getenv(open_mpi_size_variable) != nullptr;
}

}  // namespace pherosweep
