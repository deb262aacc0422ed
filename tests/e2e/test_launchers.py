import os
import pty

import pytest


@pytest.mark.parametrize("ranks, environment", [
    (None, {"OMP_NUM_THREADS": "2"}),
    (None, {"OMP_PROC_BIND": "true"}),
    (None, {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4"}),
    (1, {}),
    (2, {"OMP_NUM_THREADS": "1"}),
    (2, {"OMP_NUM_THREADS": "2"}),
    (5, {}),
    (32, {}),
])
def test_results_are_bit_identical_for_every_launch_mode(workspace, finished_sweep, ranks, environment):
    output = workspace.run(ranks=ranks, env=environment)
    assert f"on {ranks or 1} rank" in output
    assert workspace.get_deterministic_columns() == finished_sweep.get_deterministic_columns()


def test_thread_count_follows_cpu_affinity(workspace):
    workspace.sweep_path.write_text("base: {workload.input: 1 GiB}")
    cores = sorted(os.sched_getaffinity(0))[:2]
    for allowed in (cores[:1], cores):
        pinned_options = {"preexec_fn": lambda cpus=allowed: os.sched_setaffinity(0, cpus)}
        assert f"1 rank, {len(allowed)} thread" in workspace.run("--overwrite", **pinned_options)
    unbound = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", 2, *workspace.make_run_command("--overwrite")]
    assert "2 ranks, 2 threads" in workspace.call(*unbound, **pinned_options)


def test_bad_input_under_mpirun_is_reported_once(workspace):
    workspace.sweep_path.write_text("base: {split.blocks: 0}")
    assert workspace.run(ranks=3, expected_status=2).count("sweep.yaml:1") == 1
    assert workspace.list_files() == ["sweep.yaml"]


def test_ranks_with_different_sweeps_are_rejected(workspace):
    other_command = [*workspace.make_run_command("--set", "seed=5")]
    assert "does not have the same" in workspace.call(*workspace.make_run_command(ranks=1), ":", "-np", 1,
                                                      *other_command, expected_status=1)


def test_srun_without_mpi_is_refused(workspace):
    assert "--mpi=pmix" in workspace.run(env={"SLURM_STEP_NUM_TASKS": "2"}, expected_status=2)


def test_world_size_that_differs_from_the_task_count_is_rejected(workspace):
    command = ["mpirun", "--oversubscribe", "-np", 2, "env", "OMPI_COMM_WORLD_SIZE=3", *workspace.make_run_command()]
    assert "started 3 tasks (OMPI_COMM_WORLD_SIZE), but MPI_COMM_WORLD has size 2" in workspace.call(*command,
                                                                                                     expected_status=2)
    assert workspace.list_files() == ["sweep.yaml"]


def test_transport_in_a_sites_parameter_file_is_not_overridden(workspace):
    (workspace.directory / ".openmpi").mkdir()
    workspace.environment.pop("OMPI_MCA_pml", None)
    for transport, is_available in [("absent", False), ("ob1", True)]:
        (workspace.directory / ".openmpi" / "mca-params.conf").write_text(f"pml = {transport}\n")
        with workspace.start(*workspace.make_run_command(ranks=2), env={"HOME": str(workspace.directory)}) as process:
            log, _ = process.communicate(timeout=600)
        assert (process.returncode == 0, workspace.output_path.exists()) == (is_available, is_available), log


@pytest.mark.parametrize("ranks", [None, 2])
def test_progress_is_a_bar_on_a_terminal_and_plain_lines_in_a_log(workspace, ranks):
    log = workspace.run(ranks=ranks)
    assert "24/24 runs (100%)" in log and "\033" not in log and "[#" not in log
    assert "job_latency/s" in log

    master_fd, slave_fd = pty.openpty()
    workspace.run("--overwrite", ranks=ranks, stderr=slave_fd)
    assert b"\r[########################] 24/24 runs" in os.read(master_fd, 1 << 16)
    os.close(master_fd)
    os.close(slave_fd)
