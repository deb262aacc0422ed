import shutil

import h5py
import numpy as np
import pytest
from scipy import stats

from workspace import FIXTURE_DIRECTORY, TINY_SCENARIO

BASE = "base: {cluster.racks: 2, cluster.hosts_per_rack: 4, cluster.vms: 8, workload.input: 2 GiB}\n"


def test_new_repeats_values_and_axes_run_only_what_is_new(workspace):
    cpu_times = {}
    for text, new_run_count in [
            ("sweep: {split.blocks: [1, 4]}", 2),
            ("repeats: 3\nsweep: {split.blocks: [1, 4]}", 4), ("repeats: 3\nsweep: {split.blocks: [4, 2, 1]}", 3),
            ("repeats: 3\nsweep: {hdfs.replication: [2, 3], split.blocks: [1, 2, 4], aco.ants: [1, 2]}", 9)]:
        workspace.sweep_path.write_text(BASE + text)
        assert f": {new_run_count} runs to simulate" in workspace.run()
        runs = workspace.load()
        assert all(cpu_times.setdefault(name, cpu) == cpu for name, cpu in zip(runs.simulation, runs.cpu_time))
    extended, modification_time = workspace.get_deterministic_columns(), workspace.output_path.stat().st_mtime_ns
    assert "0 runs to simulate (18 already done)" in workspace.run()
    assert workspace.output_path.stat().st_mtime_ns == modification_time
    workspace.run("--overwrite")
    assert workspace.get_deterministic_columns() == extended


def test_extending_a_sweep_preserves_multi_block_tables(workspace):
    text = f"repeats: 12000\nbase: {{{TINY_SCENARIO}, workload.job: [{{count: 3}}]}}\nsweep: {{split.blocks: %s}}"
    workspace.sweep_path.write_text(text % [1, 2])
    workspace.run()
    workspace.sweep_path.write_text(text % [2, 3, 1])
    assert "12000 runs to simulate (24000 already done)" in workspace.run(ranks=2)
    extended = workspace.get_deterministic_columns()
    workspace.run("--overwrite")
    assert workspace.get_deterministic_columns() == extended


@pytest.mark.parametrize("change, reason", [
    ("seed=2", "24 finished runs that this sweep would drop: their seed is 1"),
    ("repeats=1", "12 finished runs that this sweep would drop: row 1 is repeat number 2"),
    ("split.blocks=1", "12 finished runs that this sweep would drop: row 16 has split.blocks '4'"),
    ("cluster.disk=5 MB/s", "row 0 has cluster.disk '100 MB/s'"),
])
def test_stored_runs_are_not_dropped_without_overwrite(workspace, finished_sweep, change, reason):
    shutil.copy(finished_sweep.output_path, workspace.output_path)
    assert reason in workspace.run("--set", change, "--rerun-stale", expected_status=2)
    assert workspace.output_path.read_bytes() == finished_sweep.output_path.read_bytes()
    assert workspace.list_files() == ["out.h5", "sweep.yaml"]


def test_only_the_rows_of_an_edited_scheduler_are_stale(workspace, finished_sweep):
    # This is the file that a build with another idlaco would have written.
    shutil.copy(finished_sweep.output_path, workspace.output_path)
    old_runs = workspace.load()
    with h5py.File(workspace.output_path, "r+") as file:
        file.attrs["source_hash.scheduler.idlaco"] = "0" * 16
        for row in old_runs[old_runs.scheduler == "idlaco"].itertuples():
            file["simulation"][row.run], file["makespan"][row.run] = row.simulation[::-1], 1
    assert "16 stale runs, since the source code has changed (scheduler.idlaco)" in workspace.run(expected_status=2)
    assert "did not reproduce" in workspace.replay(2, expected_status=1)
    assert "16 runs to simulate (8 already done, 16 stale)" in workspace.run("--rerun-stale")
    assert workspace.get_deterministic_columns() == finished_sweep.get_deterministic_columns()
    assert list(workspace.load().cpu_time == old_runs.cpu_time) == list(old_runs.scheduler == "fair")


def test_only_the_rows_of_an_edited_trace_are_stale(workspace):
    for name, size in (("a", 1), ("b", 2)):
        (workspace.directory / f"{name}.tsv").write_text(f"job\t0\t0\t{size}\t0\t0\n")
    workspace.sweep_path.write_text("sweep: {workload.trace: [a.tsv, b.tsv]}")
    workspace.run()
    (workspace.directory / "b.tsv").write_text("job\t0\t0\t3\t0\t0\n")
    assert "1 stale run, since an input file has changed" in workspace.run(expected_status=2)
    assert "(1 already done, 1 stale)" in workspace.run("--rerun-stale")
    assert list(workspace.load(table="per_job").input_bytes) == [1, 3]


def test_first_release_file_loads_and_can_be_rerun(workspace):
    shutil.copy(FIXTURE_DIRECTORY / "format-1.h5", workspace.output_path)
    old_runs = workspace.load()
    assert list(old_runs.maps) == [16] * 4 + [8] * 4 and len(workspace.load(table="per_job")) == 8
    assert workspace.get_status()["done"] == 8
    assert len(workspace.call(workspace.program, "export", "out.h5").splitlines()) == 9
    workspace.sweep_path.write_text(old_runs.attrs["file"]["sweep_file"])
    assert "8 stale runs" in workspace.run(expected_status=2)
    workspace.run("--rerun-stale")
    assert list(workspace.load().maps) == list(old_runs.maps)


@pytest.mark.parametrize("ranks", [None, 3])
def test_only_runs_over_budget_fail_and_they_can_be_retried(workspace, finished_sweep, ranks):
    events = finished_sweep.load().events
    is_over_budget = events > events.median()
    assert "Running again retries them" in workspace.run("--set", f"budget.events={int(events.median())}", ranks=ranks,
                                                         expected_status=1)
    with pytest.warns(UserWarning, match=f"{is_over_budget.sum()} failed"):
        runs = workspace.load()
    assert list(runs.error.str.contains("raise budget.events")) == list(runs.makespan.isna()) == list(is_over_budget)
    assert (workspace.get_status()["failed"], workspace.get_status()["state"]) == (is_over_budget.sum(), "finished")
    assert "exceeded its budget" in workspace.replay(is_over_budget.idxmax(), expected_status=1)
    workspace.replay(is_over_budget.idxmax(), "--set", "budget.events=none")

    assert "failed before" in workspace.run(ranks=ranks)
    assert workspace.get_deterministic_columns() == finished_sweep.get_deterministic_columns()
    assert list(workspace.load().cpu_time[~is_over_budget]) == list(runs.cpu_time[~is_over_budget])


def compute_required_repeats(values, min_repeats, precision):
    for count in range(min_repeats, len(values) + 1):
        if stats.t.ppf(0.975, count - 1) * stats.sem(values[:count]) <= precision * np.mean(values[:count]):
            break
    return count


def test_stopping_rule_matches_scipy_for_any_rank_count_and_extends(workspace):
    workspace.sweep_path.write_text(BASE + "repeats: 60\nsweep: {split.blocks: [1, 2, 4, 16], aco.ants: [1, 2]}")
    workspace.run()
    values = workspace.load().makespan.to_numpy().reshape(8, 60)
    rule = ["--set", "repeats={min: 3, max: 60, metric: makespan, precision: 4%}"]
    assert ": 0 runs to simulate" in workspace.run(*rule)
    assert set(workspace.load().status) == {"ok"}

    def get_repeat_counts():
        return list((workspace.load().status == "ok").to_numpy().reshape(8, 60).sum(axis=1))

    workspace.run(*rule, "--overwrite", "--threads", 1)
    assert get_repeat_counts() == [compute_required_repeats(samples, 3, 0.04) for samples in values]
    assert len(set(get_repeat_counts())) > 2
    serial = workspace.get_deterministic_columns()
    workspace.run(*rule, "--overwrite", "--threads", 4, ranks=5)
    assert workspace.get_deterministic_columns() == serial
    assert workspace.get_status()["dropped"] == 480 - sum(get_repeat_counts())

    assert "already done" in workspace.run(*rule, "--set", "repeats.precision=3%")
    assert get_repeat_counts() == [compute_required_repeats(samples, 3, 0.03) for samples in values]
