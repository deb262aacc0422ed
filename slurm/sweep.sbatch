#!/bin/bash
#SBATCH --job-name=pherosweep
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
#
# Usage: sbatch [--nodes=N --ntasks=M --time=T ...] slurm/sweep.sbatch SWEEP.yaml OUT.h5 [options of 'pherosweep run']
#
#   PHEROSWEEP           the executable. Default: found on the PATH, or else built or installed beside this script.
#   PHEROSWEEP_LAUNCHER  the command that starts the ranks, such as "srun --mpi=pmix". Default: mpirun.
#
# Two minutes before the time limit the sweep stops, and the job requeues itself if it has finished any run.
set -euo pipefail

# Only USR1, the time limit warning, leads to a requeue; scancel sends TERM. Both are forwarded to the ranks as USR1,
# the only signal that every launcher forwards without killing the ranks.
received_signal='' launcher_pid='' resume_command='' is_resume_printed=''
# shellcheck disable=SC2317  # Called only from the traps.
forward_signal() {
  [[ -z $launcher_pid ]] || kill -USR1 "$launcher_pid" 2>/dev/null || true
  [[ $received_signal != TERM ]] || return 0
  received_signal=$1
  # Slurm may kill this script before the launcher has ended, so print the resume command now.
  [[ $received_signal != TERM || -z $launcher_pid ]] || print_resume_command "The job is being terminated."
}
trap 'forward_signal USR1' USR1
trap 'forward_signal TERM' TERM INT

if (($# < 2)); then
  echo "usage: sbatch sweep.sbatch SWEEP.yaml OUT.h5 [--set name=value]..." >&2
  exit 2
fi
sweep=$1 output=$2 options=() overwrite=()
for option in "${@:3}"; do
  if [[ $option != --overwrite ]]; then
    options+=("$option")
  elif ((${SLURM_RESTART_COUNT:-0} == 0)); then # A requeued job must not discard its finished runs.
    overwrite=(--overwrite)
  fi
done

# The last task of an array has the job id of the whole array, so a task is addressed by its index.
job_id=${SLURM_JOB_ID:-}
[[ -z ${SLURM_ARRAY_TASK_ID:-} ]] || job_id=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID

# Prints the path of the submitted script. Slurm runs a copy named slurm_script, but records the original path.
get_script_path() {
  local path=''
  [[ -z $job_id || ${0##*/} != slurm_script ]] ||
    path=$(scontrol show job "$job_id" 2>/dev/null | sed -En 's/^ *Command=(.*\.sbatch|[^ ]*)( .*)?$/\1/p')
  echo "${path:-$0}"
}

find_program() {
  command -v pherosweep && return
  local script_directory directory
  script_directory=$(dirname "$(get_script_path)")
  for directory in "$script_directory/../build" "$script_directory/../../../bin" "${SLURM_SUBMIT_DIR:-.}/build"; do
    if [[ -x $directory/pherosweep ]]; then
      realpath "$directory/pherosweep"
      return
    fi
  done
  echo "pherosweep is neither on the PATH nor built; run ./quickstart, or set PHEROSWEEP" >&2
  return 2
}

# Prints the numbers of done and failed rows, such as "12 0".
count_finished_rows() {
  "$program" status --json "$output" 2>/dev/null |
    sed -E 's/.*"done": ([0-9]+), "failed": ([0-9]+).*/\1 \2/' || echo "0 0"
}

build_resume_command() {
  local arguments=() name option_mapping time_limit
  for name in PHEROSWEEP PHEROSWEEP_LAUNCHER; do
    [[ -z ${!name:-} ]] || arguments+=("$name=${!name}")
  done
  arguments=(${arguments[0]+env} "${arguments[@]}" sbatch)
  for option_mapping in nodes:JOB_NUM_NODES ntasks:NTASKS cpus-per-task:CPUS_PER_TASK mem-per-cpu:MEM_PER_CPU \
    mem:MEM_PER_NODE partition:JOB_PARTITION account:JOB_ACCOUNT qos:JOB_QOS; do
    name=SLURM_${option_mapping#*:}
    [[ -z ${!name:-} ]] || arguments+=("--${option_mapping%:*}=${!name}")
  done
  [[ -z $job_id ]] || time_limit=$(squeue --noheader --jobs="$job_id" --format=%l 2>/dev/null) || true
  arguments+=(${time_limit:+"--time=$time_limit"} "$(get_script_path)" "$sweep" "$output" "${options[@]}")
  printf 'cd %q &&%s' "$PWD" "$(printf ' %q' "${arguments[@]}")"
}

print_resume_command() {
  [[ -n $is_resume_printed ]] || printf '%s To resume:\n  %s\n' "$1" "$resume_command" >&2
  is_resume_printed=yes
}

# Prints the message $1 and the resume command, and exits with status $2.
exit_with_resume_command() {
  print_resume_command "$1"
  exit "$2"
}

# Succeeds if the job is being cancelled. Slurm signals the steps before this script, so the launcher may exit first,
# with any status.
is_job_terminating() {
  [[ $received_signal == TERM ]] ||
    [[ -n $job_id && $(squeue --noheader --jobs="$job_id" --format=%T 2>/dev/null) =~ COMPLETING|CANCELLED ]]
}

# Prints openmpi, hydra (MPICH, Intel MPI and MVAPICH) or unknown for the mpirun $1.
detect_mpi() {
  case $("$1" --version 2>&1) in
    *'Open MPI'* | *OpenRTE* | *'Spectrum MPI'*) echo openmpi ;;
    *HYDRA* | *'Intel(R) MPI'*) echo hydra ;;
    *) echo unknown ;;
  esac
}

# Adds the default options to a launcher that was given without any.
add_launcher_options() {
  local mpi_type=pmix
  case ${launcher[0]##*/} in
    mpirun | mpiexec | mpiexec.hydra)
      # Open MPI may bind a rank to one core, whatever --cpus-per-task says. Hydra rejects these options.
      if [[ $(detect_mpi "${launcher[0]}") == openmpi ]]; then
        launcher+=(--bind-to none ${SLURM_NTASKS:+--oversubscribe})
      fi
      launcher+=(${SLURM_NTASKS:+-n "$SLURM_NTASKS"})
      ;;
    srun)
      [[ $(detect_mpi mpirun) != hydra ]] || mpi_type=pmi2
      if [[ -z ${SLURM_MPI_TYPE:-} && $("${launcher[0]}" --mpi=list 2>&1) == *$mpi_type* ]]; then
        launcher+=("--mpi=$mpi_type")
      fi
      ;;
  esac
}

set_launcher_environment() {
  if [[ " ${launcher[*]##*/} " == *' srun '* ]]; then
    # In Slurm 22.05 and 23.02, srun does not inherit --cpus-per-task.
    [[ -z ${SLURM_CPUS_PER_TASK:-} ]] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
  else
    # mpirun starts one daemon on each node with srun. With any of these set, that step would get the CPUs of one
    # task for all ranks of the node.
    unset SRUN_CPUS_PER_TASK SLURM_CPUS_PER_TASK SLURM_TRES_PER_TASK SLURM_EXACT
  fi
  # MVAPICH binds each rank to one core by default.
  export MV2_ENABLE_AFFINITY=${MV2_ENABLE_AFFINITY:-0}
}

program=${PHEROSWEEP:-$(find_program)}
command -v "$program" >/dev/null || { echo "PHEROSWEEP: cannot run $program" >&2; exit 2; }

# If MPI was not on the PATH, ./quickstart recorded its location in environment.sh beside the executable.
environment_file=$(dirname "$(command -v "$program")")/environment.sh
# shellcheck source=/dev/null
[[ ! -f $environment_file ]] || source "$environment_file"

read -ra launcher <<<"${PHEROSWEEP_LAUNCHER:-mpirun}"
((${#launcher[@]} > 1)) || add_launcher_options

counts_before="0 0"
((${#overwrite[@]} > 0)) || counts_before=$(count_finished_rows)
resume_command=$(build_resume_command)
if [[ -n $received_signal ]]; then
  options+=("${overwrite[@]}")
  resume_command=$(build_resume_command)
  exit_with_resume_command \
    "The job received a stop signal before the sweep began; its --time must be well above two minutes." 3
fi

set_launcher_environment
"${launcher[@]}" "$program" run "$sweep" -o "$output" "${options[@]}" "${overwrite[@]}" &
launcher_pid=$!
# A trapped signal interrupts `wait` while the launcher is still running, so wait again.
while kill -0 "$launcher_pid" 2>/dev/null; do wait "$launcher_pid" || true; done
status=0
wait "$launcher_pid" || status=$?
launcher_pid=''

! is_job_terminating || exit_with_resume_command "The job is being terminated." "$status"
((status > 2)) || exit "$status"
[[ $received_signal == USR1 && $status == 3 ]] || exit_with_resume_command "The sweep has not finished." "$status"
counts_after=$(count_finished_rows)
if [[ $counts_after == "$counts_before" || $counts_after == "0 0" ]]; then
  exit_with_resume_command "This job finished no run, so it is not requeued; it may need a longer --time." 3
fi
if [[ -z $job_id ]] || ! scontrol requeue "$job_id"; then
  exit_with_resume_command "The job cannot requeue itself." 3
fi
echo "Requeued to resume the sweep." >&2
exit 3
