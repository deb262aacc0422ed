import os
import random
import resource
import signal

import h5py
import pytest

import kill_injection

LONG_SWEEP = "repeats: 300\nbase: {workload.input: 256 GiB}"


def test_kills_of_master_worker_and_launcher_lose_nothing(workspace):
    losses = kill_injection.run_kill_test(workspace, kill_count=6, repeats=200, max_delay=1, generator=random.Random(1))
    assert {victim for victim, _ in losses} == {"master", "worker", "launcher"}


def test_single_rank_does_not_outlive_its_launcher(workspace):
    workspace.sweep_path.write_text("repeats: 5000")
    with workspace.start_until(lambda: True, ranks=1) as process:
        process.kill()
    assert "runs to simulate" in workspace.run("--overwrite", "--set", "repeats=2")


@pytest.mark.parametrize("stop_signal, ranks", [
    (signal.SIGINT, None), (signal.SIGTERM, None), (signal.SIGUSR1, None), (signal.SIGUSR1, 2)])
def test_signal_stops_the_sweep_with_one_file_that_resumes(workspace, stop_signal, ranks):
    workspace.sweep_path.write_text(LONG_SWEEP)
    with workspace.start_until(lambda: workspace.get_status()["done"] > 0, "--threads", 1, ranks=ranks) as process:
        process.send_signal(stop_signal)
        process.communicate()
    assert process.returncode == 3 and workspace.list_files() == ["out.h5", "sweep.yaml"]
    with pytest.warns(UserWarning, match="pending"):
        saved_runs = workspace.load().dropna(subset=["cpu_time"])
    assert f"({len(saved_runs)} already done)" in workspace.run()
    assert list(workspace.load().cpu_time[saved_runs.run]) == list(saved_runs.cpu_time)


def test_signal_to_one_worker_cancels_long_runs(workspace):
    colonies = "{iterations: 100000, exchange: 100000, ants: 4096}"
    workspace.sweep_path.write_text(f"repeats: 2\nbase: {{scheduler: idlaco, split.blocks: 4, aco: {colonies}}}")
    with workspace.start_until(lambda: True, ranks=2) as process:
        os.kill(kill_injection.find_rank_pids(process.pid)[1], signal.SIGTERM)
        process.communicate(timeout=120)
    assert process.returncode == 3 and workspace.get_status()["left"] == 2


def test_output_can_be_read_and_held_open_while_the_sweep_runs(workspace):
    workspace.sweep_path.write_text("repeats: 5000")
    with workspace.start_until(lambda: True) as process:
        try:
            with h5py.File(workspace.output_path) as open_file:
                while (workspace.load_partial().status == "ok").sum() <= (open_file["status"][:] == b"ok").sum():
                    assert process.poll() is None
            assert workspace.get_status()["state"] == "running"
            assert "another pherosweep" in workspace.run("--overwrite", expected_status=2)
        finally:
            process.kill()
    status = workspace.get_status()
    assert status["state"] == "stopped" and status["done"] + status["left"] == 5000
    assert status["done"] >= (workspace.load_partial().status == "ok").sum() > 0
    assert "to resume" in workspace.call(workspace.program, "status", "out.h5")


def test_truncated_journal_loses_only_its_last_run(workspace):
    workspace.sweep_path.write_text(LONG_SWEEP)
    with workspace.start_until(lambda: workspace.get_status()["done"] > 2, "--threads", 1) as process:
        process.kill()
    done_count, snapshot_count = workspace.get_status()["done"], (workspace.load_partial().status == "ok").sum()
    journal = workspace.directory / "out.h5.journal"
    os.truncate(journal, journal.stat().st_size - 5)
    assert "would drop" in workspace.run("--set", "seed=2", expected_status=2)
    assert f"({max(done_count - 1, snapshot_count)} already done)" in workspace.run()


@pytest.mark.parametrize("size_limit", [0, 3000, 0.5, 0.99])
def test_full_disk_stops_the_sweep_and_keeps_what_was_saved(workspace, size_limit):
    if (size_limit == 0 and workspace.is_built_with("libomp.so")) or (size_limit == 3000
                                                                      and workspace.is_built_with("__tsan_init")):
        pytest.skip("this build's run-time library starts by writing a larger file of its own")
    workspace.sweep_path.write_text("repeats: 40\nbase: {workload.job: [{input: 1 MiB, reducers: 0, count: 200}]}")
    workspace.run()
    expected = workspace.get_deterministic_columns()
    job_bytes = 40 * 200 * 14 * 8  # Job rows dominate the journal, which is larger than the results file.
    limit = size_limit if isinstance(size_limit, int) else int(size_limit * job_bytes)
    workspace.run("--overwrite", "--set", "repeats=2")
    output = workspace.run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
                           expected_status=3)
    assert "cannot write" in output and "File too large" in output
    done_count = workspace.get_status()["done"]
    assert done_count >= {0.5: 10, 0.99: 35}.get(size_limit, 2)
    assert f"({done_count} already done)" in workspace.run()
    assert workspace.get_deterministic_columns() == expected and workspace.list_files() == ["out.h5", "sweep.yaml"]
