import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from workspace import ROOT

SCRIPT = ROOT / "slurm" / "sweep.sbatch"
SWEEP = "repeats: 150\nbase: {workload.input: 512 GiB}"
LONG_SWEEP = "repeats: 10000\nbase: {workload.input: 512 GiB}"

# Submits the job, runs `scancel $SCANCEL_OPTIONS` once `status` prints $READY, and waits until it has left the queue.
SIGNAL_JOB_SCRIPT = """
set -e
job=$(sbatch --parsable --nodes=$JOB_NODES --ntasks=2 --output=log "$@")
queued() { [[ -n $(squeue --noheader --jobs=$job) ]] && ((SECONDS < 300)); }
until "$PHEROSWEEP" status --json out.h5 2>/dev/null | grep -q "$READY"; do queued; sleep 0.05; done
scancel $SCANCEL_OPTIONS $job
while queued; do sleep 0.2; done
scontrol show job $job
"""

# Signals the second of two array tasks once both have saved a run, and prints both after it has been requeued.
SIGNAL_ARRAY_TASK_SCRIPT = """
set -e
job=$(sbatch --parsable --array=0-1 --ntasks=1 --output=log task.sh)
wait_until() { until eval "$1"; do ((SECONDS < 300)); sleep 0.1; done; }
for index in 0 1; do wait_until "'$PHEROSWEEP' status --json $index.h5 2>/dev/null | grep -q 'done.: [1-9]'"; done
scancel --batch --signal=USR1 ${job}_1
wait_until "scontrol show job ${job}_1 | grep -q Restarts=1"
scontrol --oneliner show job $job
"""


def run_in_slurm(call, *command, **options):
    with tempfile.TemporaryDirectory() as state:
        os.chmod(state, 0o755)  # munged requires this mode.
        return call(ROOT / "tests" / "support" / "local-slurm", "run", state, *command, **options)


@pytest.fixture(scope="module")
def slurm():
    has_tools = all(shutil.which(tool, path=os.environ["PATH"] + ":/usr/sbin") for tool in ("slurmd", "munged", "ip"))
    if not has_tools or run_in_slurm(lambda *command: subprocess.run(command, capture_output=True),
                                     "true").returncode != 0:
        pytest.skip("needs root, and a Slurm that can start")


def get_node_count(launcher):
    """Return 1 for Open MPI 5's mpirun, whose remote daemons need more than the loopback interface, and else 2."""
    version = subprocess.run(["mpirun", "--version"], capture_output=True, text=True, check=True).stdout
    return 1 if launcher == "mpirun" and ") 4." not in version else 2


def submit_and_signal(workspace, *arguments, launcher="mpirun", ready='"done": [1-9]',
                      scancel_options="--batch --signal=USR1"):
    """Submit a job and signal it once. Return its final ``scontrol show job`` output, and its log."""
    environment = {"PHEROSWEEP": workspace.program, "PHEROSWEEP_LAUNCHER": launcher, "READY": ready,
                   "JOB_NODES": str(get_node_count(launcher)), "SCANCEL_OPTIONS": scancel_options}
    job = run_in_slurm(workspace.call, "bash", "-c", SIGNAL_JOB_SCRIPT, "bash", *arguments, env=environment)
    return job, (workspace.directory / "log").read_text()


def test_batch_script_finds_the_program_on_the_path(workspace, finished_sweep):
    path = f"{Path(workspace.program).parent}:{os.environ['PATH']}"
    environment = {"PATH": path, "PHEROSWEEP": "", "SLURM_NTASKS": "2"}
    assert "2 ranks" in workspace.call(SCRIPT, "sweep.yaml", "out.h5", env=environment)
    assert workspace.get_deterministic_columns() == finished_sweep.get_deterministic_columns()
    assert "usage" in workspace.call(SCRIPT, expected_status=2)
    assert "would drop" in workspace.call(SCRIPT, "sweep.yaml", "out.h5", "--set", "seed=2", env=environment,
                                          expected_status=2)


@pytest.mark.parametrize("launcher", ["mpirun", "srun"])
def test_signalled_job_requeues_itself_and_finishes(workspace, slurm, launcher):
    workspace.sweep_path.write_text(SWEEP)
    job, log = submit_and_signal(workspace, SCRIPT, "sweep.yaml", "out.h5", "--overwrite", launcher=launcher)
    assert "JobState=COMPLETED" in job and "Restarts=1" in job, log
    assert "Stopped with" in log and "already done) on 2 ranks" in log
    assert workspace.load().attrs["file"]["slurm_job_ids"] == "1"
    requeued = workspace.get_deterministic_columns()
    workspace.run("--overwrite")
    assert workspace.get_deterministic_columns() == requeued


def test_job_that_finishes_no_run_is_not_requeued(workspace, slurm):
    workspace.sweep_path.write_text("base: {scheduler: idlaco, split.blocks: 4, aco.iterations: 100000, aco.ants: 256}")
    job, log = submit_and_signal(workspace, SCRIPT, "sweep.yaml", "out.h5", ready='"left": *1')
    assert "Restarts=0" in job and "ExitCode=3:0" in job and "finished no run" in log


def test_printed_command_resumes_a_job_with_no_requeue(workspace, slurm):
    workspace.sweep_path.write_text(SWEEP)
    job, log = submit_and_signal(workspace, "--no-requeue", "--time=20", SCRIPT, "sweep.yaml", "out.h5", "--overwrite",
                                 "--set", "cluster.disk=90 MB/s")
    command = log.splitlines()[-1]
    assert "Restarts=0" in job
    assert f"--nodes={get_node_count('mpirun')} --ntasks=2" in command
    assert "--time=20:00" in command
    run_in_slurm(workspace.call, "env", "SBATCH_WAIT=1", "bash", "-c", command)
    assert "already done" in (workspace.directory / "slurm-1.out").read_text()
    assert workspace.get_status()["done"] == 150


def write_script(path, body):
    path.write_text(f"#!/bin/bash\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("launcher", ["mpirun", "srun"])
def test_every_rank_gets_its_cpus(workspace, slurm, launcher):
    node_count = get_node_count(launcher)
    program = write_script(workspace.directory / "program", '[[ $1 == run ]] && echo "step_cpus=$SLURM_CPUS_ON_NODE"')
    environment = {"PHEROSWEEP": str(program), "PHEROSWEEP_LAUNCHER": launcher}
    submit = (f'sbatch --wait --nodes={node_count} --ntasks=$(({4 * node_count} / n)) --cpus-per-task=$n '
              '--output=$n.log "$0" a b')
    run_in_slurm(workspace.call, "bash", "-ec", f"for n in 1 2; do {submit}; done", SCRIPT, env=environment)
    for cpus_per_task in [1, 2]:
        log = (workspace.directory / f"{cpus_per_task}.log").read_text()
        assert re.findall(r"step_cpus=(\d+)", log) == ["4"] * (4 * node_count // cpus_per_task), log


@pytest.mark.parametrize("launcher", ["mpirun", "srun"])
def test_cancelled_job_prints_the_resume_command(workspace, slurm, launcher):
    workspace.sweep_path.write_text(LONG_SWEEP)
    job, log = submit_and_signal(workspace, "--cpus-per-task=2", SCRIPT, "sweep.yaml", "out.h5", "--overwrite",
                                 launcher=launcher, scancel_options="")
    assert "JobState=CANCELLED" in job and "Restarts=0" in job and log.count("To resume:") == 1, log
    assert re.search(r"sbatch .*--ntasks=2 --cpus-per-task=2 .*sweep.sbatch sweep.yaml out.h5$", log, re.M), log


def test_array_task_requeues_only_itself(workspace, slurm):
    workspace.sweep_path.write_text(LONG_SWEEP)
    write_script(workspace.directory / "task.sh", f'exec "{SCRIPT}" sweep.yaml "$SLURM_ARRAY_TASK_ID.h5"')
    jobs = run_in_slurm(workspace.call, "bash", "-c", SIGNAL_ARRAY_TASK_SCRIPT, env={"PHEROSWEEP": workspace.program})
    assert dict(re.findall(r"ArrayTaskId=(\d).* Restarts=(\d)", jobs)) == {"0": "0", "1": "1"}


@pytest.mark.parametrize("launcher, version, expected", [
    ("mpirun", "HYDRA build details:", "-n 3"),
    ("mpirun", "mpirun (Open MPI) 5.0.5", "--bind-to none --oversubscribe -n 3"),
    ("srun", "HYDRA build details:", "--mpi=pmi2"),
    ("srun", "mpirun (Open MPI) 5.0.5", "--mpi=pmix"),
])
def test_launcher_gets_the_options_of_its_mpi(workspace, launcher, version, expected):
    for name in ["mpirun", "srun"]:
        write_script(workspace.directory / name,
                     f'case $1 in --version) echo "{version}";; --mpi=list) echo pmi2 pmix;; *) echo ": $*";; esac')
    environment = {"PATH": f"{workspace.directory}:{os.environ['PATH']}", "PHEROSWEEP": workspace.program,
                   "PHEROSWEEP_LAUNCHER": launcher, "SLURM_NTASKS": "3"}
    command = workspace.call(SCRIPT, "sweep.yaml", "out.h5", env=environment)
    assert command == f": {expected} {workspace.program} run sweep.yaml -o out.h5\n"
