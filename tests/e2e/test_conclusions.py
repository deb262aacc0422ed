"""Sweeps that can mislead an analysis: incomplete work, rare events, exclusions and joined files."""

import json
import re
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pherosweep
from pherosweep import compare, pareto_front, rank, summarize
from pherosweep.report import ReportOptions, render_report
from report_pages import ParsedPage
from workspace import FIXTURE_DIRECTORY, TINY_SCENARIO, Workspace

FAIR = {"scheduler": "fair"}


def run_case(workspace, name, *arguments, **options):
    shutil.copy(FIXTURE_DIRECTORY / "statistics" / f"{name}.yaml", workspace.sweep_path)
    return workspace.run("--overwrite", *arguments, **options)


def parse_table(output):
    """Return the rows of the terminal's table as dicts by heading."""
    headings, *rows = [re.split(" {2,}", line.strip()) for line in output.splitlines() if line.startswith("  ")]
    return [dict(zip(headings, row)) for row in rows]


def get_report(workspace, **options):
    return ParsedPage(render_report(ReportOptions(workspace.output_path, **options)))


def test_configuration_with_failed_jobs_never_ranks_first(workspace):
    output = run_case(workspace, "failing-jobs")
    runs = workspace.load()
    means = runs.groupby("faults.attempts").mean(numeric_only=True)
    assert means.job_latency[1] < means.job_latency[4] and means.jobs[1] < means.jobs[4]
    assert [row["faults.attempts"] for row in parse_table(output)] == ["4", "1"]
    for metric in ("job_latency", "makespan", "abc", "energy"):
        for table in (runs, workspace.load(metrics=[metric])):
            ranking = rank(table, metric)
            assert list(ranking["faults.attempts"]) == [4, 1] and list(ranking.contender) == [True, False]
            assert list(ranking.completion) == pytest.approx([means.jobs[4] / 10, means.jobs[1] / 10])
        assert list(compare(runs, metric, {"faults.attempts": 4}).verdict) == ["less complete"]
        assert list(compare(runs, metric, {"faults.attempts": 1}).verdict) == ["more complete"]
    assert rank(workspace.load(table="per_job", metrics=["latency"], parameters=True),
                "latency")["faults.attempts"][0] == 4
    assert list(pareto_front(runs, "job_latency", "energy")["faults.attempts"]) == [4]
    summary = get_report(workspace).sections["answer"]
    assert re.search(r"Most work completed, with job latency: [^=]*faults.attempts = 4", summary)
    assert "is not comparable" in summary

    leader, other = parse_table(run_case(workspace, "failing-jobs", "--set", "race.metric=job_latency"))
    assert (leader["faults.attempts"], other["faults.attempts"]) == ("4", "1")
    assert rank(workspace.load())["faults.attempts"][0] == 4


def test_shedding_input_is_not_better(workspace):
    output = run_case(workspace, "shedding")
    runs = workspace.load()
    expected_completion = 1 - runs.shed_bytes[runs.system == "shedding"].mean() / (6 * 8 * 2**30)
    comparison = compare(runs, "job_latency", {"system": "fair"}).set_index("system")
    assert comparison.difference["shedding"] < 0
    assert comparison.verdict.to_dict() == {"shedding": "less complete", "forager": "better"}
    assert comparison.completion["shedding"] == pytest.approx(expected_completion)
    assert rank(runs, "makespan").system[2] == "shedding"
    last_row = parse_table(output)[-1]
    assert last_row["system"] == "shedding"
    assert float(last_row["completion"][:-1]) == pytest.approx(100 * expected_completion, abs=0.1)
    comparison_text = get_report(workspace).sections["against-the-baseline"]
    assert "better" not in comparison_text[comparison_text.index("shedding"):comparison_text.index("forager")]
    output = run_case(workspace, "shedding", "--set", "race.metric=makespan")
    assert parse_table(output)[0]["system"] == "forager"


def test_node_failures_give_the_same_ranking_for_every_metric(workspace):
    run_case(workspace, "lost-nodes")
    runs = workspace.load()
    assert runs.groupby("hdfs.replication").jobs_failed.sum().astype(bool).to_dict() == {1: True, 2: True, 3: False}
    for metric in ("job_latency", "makespan", "energy"):
        ranking = rank(runs, metric)
        assert list(ranking["hdfs.replication"]) == [3, 2, 1]
        replicated_runs = runs[runs["hdfs.replication"] == 3].drop_duplicates("simulation")
        assert ranking["mean"][0] == pytest.approx(replicated_runs[metric].mean())
    summary = get_report(workspace, metric="makespan").sections["answer"]
    assert re.search(r"hdfs.replication = (\d)", summary)[1] == "3" and "higher" not in summary


def test_configuration_with_failed_slow_runs_does_not_rank_first(workspace):
    sweep = "repeats: 2\nsweep: {workload.input: [1 GiB, 64 GiB], hdfs.block_size: [32 MiB, 512 MiB]}\n"
    workspace.sweep_path.write_text(sweep)
    workspace.run()
    events = workspace.load().groupby(["workload.input", "hdfs.block_size"]).events
    assert events.max().nlargest(2).iloc[1] < events.min().max()
    workspace.sweep_path.write_text(f"{sweep}budget: {{events: {events.min().max() - 1:.0f}}}")
    workspace.run("--overwrite", expected_status=1)
    runs = workspace.load_partial()
    assert runs.job_latency[:2].mean() < runs.job_latency[2:4].mean()
    ranking = rank(runs)
    assert list(ranking["hdfs.block_size"]) == [2**29, 2**25] and list(ranking.completion) == [1, 0.5]
    assert list(compare(runs, None, {"hdfs.block_size": 2**29}).verdict) == ["less complete"]


@pytest.mark.parametrize("has_stored_axes", [True, False])
def test_excluded_grid_keeps_its_axes(workspace, has_stored_axes):
    run_case(workspace, "exclude")
    runs = workspace.load()
    if not has_stored_axes:
        del runs.attrs["file"]["axes"]
    expected = runs[runs["split.blocks"] == 1].groupby("scheduler", sort=False).job_latency.mean()
    with pytest.warns(pherosweep.UnbalancedWarning, match="leaves out 3 combinations"):
        assert list(summarize(runs, by="scheduler")["mean"]) == pytest.approx(list(expected))
    assert list(compare(runs, None, FAIR).difference) == pytest.approx(list(expected[1:] - expected["fair"]))


def test_stored_axes_take_precedence_over_inference(workspace):
    workspace.sweep_path.write_text(f"""base: {{{TINY_SCENARIO}}}
zip: [{{split.blocks: [1, 1, 2, 2], hdfs.replication: [1, 2, 1, 2]}}]
sweep: {{yarn.heartbeat: [1, 2], yarn.launch_delay: [1, 2]}}
exclude: [{{yarn.heartbeat: 1, yarn.launch_delay: 2}}, {{yarn.heartbeat: 2, yarn.launch_delay: 1}}]
cases: {{job: {{a: {{scheduler: fair}}, b: {{scheduler: fifo}}}}}}""")
    workspace.run()
    expected = [("split.blocks", "hdfs.replication"), ("yarn.heartbeat",), ("yarn.launch_delay",), ("job", "scheduler")]
    assert [axis.columns for axis in pherosweep.Study(workspace.load()).axes] == expected
    jobs = workspace.load(table="per_job", parameters=True)
    assert pherosweep.Study(jobs).axes[-1].names == ("job (axis)",)


def test_race_and_the_analysis_follow_the_direction_of_the_metric(workspace):
    output = run_case(workspace, "race-goal")
    runs = workspace.load()
    fairest = runs.groupby("scheduler").fairness.mean().idxmax()
    assert parse_table(output)[0]["scheduler"] == rank(runs).scheduler[0] == fairest
    assert runs.attrs["file"]["race.goal"] == runs.attrs["direction"]["fairness"] == "max"
    assert parse_table(run_case(workspace, "race-goal", "--set", "race.goal=min"))[0]["scheduler"] != fairest
    fastest = rank(workspace.load(), "job_latency").scheduler[0]
    with h5py.File(workspace.output_path, "r+") as file:
        file["job_latency"].attrs["direction"] = "max"
    assert rank(workspace.load(), "job_latency").scheduler[0] != fastest


def test_analysis_reads_roles_and_bounds_from_the_file(workspace):
    workspace.sweep_path.write_text(f"repeats: 2\nbase: {{{TINY_SCENARIO}}}\n"
                                    "sweep: {scheduler: [fair, fifo], cluster.disk: [50 MB/s, 90 MB/s], "
                                    "hdfs.replication: [1, 2]}")
    workspace.run()
    runs = workspace.load()
    assert [runs.attrs["role"][name] for name in ("scheduler", "cluster.disk", "hdfs.replication")] == [
        "policy", "condition", "decision"]
    assert runs.attrs["bound"] == {name: f"{name}_bound" for name in ("makespan", "job_latency", "nnle")}
    assert "cluster.disk" not in rank(runs, "makespan")
    with h5py.File(workspace.output_path, "r+") as file:
        file["cluster.disk"].attrs["role"] = "decision"
        file["flow_time"].attrs["bound"] = "job_latency_bound"
    runs = workspace.load()
    assert "cluster.disk" in rank(runs, "makespan")
    assert "flow_time" in set(pherosweep.gaps(runs).metric)


@pytest.mark.parametrize("seed", range(1, 6))
def test_rare_stragglers_do_not_stop_a_race_or_stopping_rule_early(workspace, seed):
    assert parse_table(run_case(workspace, "race-rare-event", "--set", f"seed={seed}"))[0]["speculation"] != "none"
    assert "still too wide" in run_case(workspace, "stopping-rare-event", "--set", f"seed={seed}")
    latencies = workspace.load().job_latency
    assert latencies.count() == 100 and latencies.mean() > 2 * latencies.median()


def test_race_with_rare_events_and_failing_jobs_is_the_same_over_mpi_and_after_an_extension(workspace,
                                                                                            tmp_path_factory):
    sweep = """race: {metric: job_latency}
base: {workload.input: 2 GiB, workload.reducers: 1, faults: {task_failures: 5%, stragglers: 1%}}
sweep: {faults.attempts: [1, 2, 4], split.blocks: [1, 16]}"""
    serial = Workspace(tmp_path_factory.mktemp("alone"))
    for target in (serial, workspace):
        target.sweep_path.write_text(sweep)
    serial.run("--threads", 1, "--set", "repeats=200")
    workspace.run("--set", "repeats=10", ranks=2)
    workspace.run("--set", "repeats=200", ranks=3)
    assert workspace.get_deterministic_columns() == serial.get_deterministic_columns()
    assert set(serial.load().status) == {"ok", "dropped"}


@pytest.mark.parametrize("is_old_format", [False, True])
def test_joined_files_count_each_seed_and_repeat_once(workspace, is_old_format):
    def load_runs(*overrides):
        workspace.run("--overwrite", *(f"--set={override}" for override in overrides))
        if is_old_format:
            with h5py.File(workspace.output_path, "r+") as file:
                del file["sweep.seed"], file["sweep.scenario"], file.attrs["axes"]
        return workspace.load()

    def join_tables(*tables, label="file"):
        tables = [table.copy() for table in tables]
        for index, table in enumerate(tables if label else ()):
            table.insert(0, label, index)
        return pd.concat(tables, ignore_index=True)

    workspace.sweep_path.write_text("repeats: 4\nbase: {workload.input: 2 GiB}\n"
                                    "cases: {system: {a: {scheduler: fair}, b: {scheduler: idlaco}}}")
    first, second = load_runs("seed=1"), load_runs("seed=2")
    for label in ("file", "seed", None):
        joined = join_tables(first, second, label=label)
        a, b = (joined.job_latency[joined.system == system].to_numpy() for system in "ab")
        summary = summarize(joined, by="system")
        assert list(summary.repeats) == list(summary.simulations) == list(rank(joined).repeats) == [8, 8]
        assert summary.mean_high[0] == pytest.approx(stats.t.interval(0.95, 7, a.mean(), stats.sem(a))[1])
        assert compare(joined, None, {"system": "a"}).p[0] == pytest.approx(stats.ttest_rel(a, b).pvalue)
        copied = join_tables(first, first.assign(repeat=first["repeat"] + 4), label=label)
        pd.testing.assert_frame_equal(summarize(copied, by="system"), summarize(first, by="system"))
    assert list(summarize(join_tables(first, second), by=["file", "system"]).repeats) == [4] * 4
    assert list(summarize(join_tables(first, load_runs("repeats=6"), second), by="system").repeats) == [10, 10]
    for seed in (1, 2):
        different = join_tables(first, load_runs(f"seed={seed}", "workload.input=4 GiB"))
        assert list(summarize(different).repeats) == [4] * 4
        assert list(compare(different, None, {"file": 0}).repeats) == [4]


def test_overridden_axis_is_reported_before_any_run(workspace):
    expected = "sweep.yaml:2: the axis 'workload.input' changes nothing: workload.input is overridden"
    output = run_case(workspace, "ineffective-axis")
    assert output.startswith(f"pherosweep: warning: {expected}") and output.count("warning") == 1
    assert expected in workspace.call(workspace.program, "plan", workspace.sweep_path.name)


@pytest.mark.parametrize("axes, expected_axes", [
    ("sweep: {workload.deadline: [1 h, 2 h], yarn.launch_delay: [1, 5]}", ["workload.deadline"]),
    ("sweep: {workload.deadline: [1 s, 2 h]}", []),
    ("sweep: {workload.deadline: [1 h, 2 h, 1 s], yarn.launch_delay: [1, 5]}\n"
     "exclude: [{workload.deadline: 1 s, yarn.launch_delay: 1}]", []),
    ("sweep: {faults.slowdown: [2, 9], faults.stragglers: [0, 1]}", []),
    ("cases: {grid: {a: {workload.deadline: [1 h, 2 h]}, b: {yarn.launch_delay: [1, 5]}}}", ["workload.deadline"]),
])
def test_axis_with_identical_results_is_reported(workspace, axes, expected_axes):
    workspace.sweep_path.write_text(f"repeats: 2\nbase: {{{TINY_SCENARIO}}}\n{axes}")
    assert re.findall(r"the axis '(.*?)'.* changes nothing", workspace.run()) == expected_axes


def test_report_uses_cross_rack_bytes_or_its_substitute(workspace):
    workspace.sweep_path.write_text(
        f"repeats: 2\nbase: {{{TINY_SCENARIO}}}\nsweep: {{yarn.launch_delay: [1, 5, 10, 20]}}")
    assert "cross_rack_bytes/GB" in parse_table(workspace.run())[0]
    with h5py.File(workspace.output_path, "r+") as file:
        file["cross_rack_bytes"][:] = file["abc_cross_rack"][:] = np.repeat([4e9, 3e9, 2e9, 1e9], 2)
    assert "plot.pareto(runs, 'cross_rack_bytes'" in get_report(workspace).sections["trade-off"]
    with h5py.File(workspace.output_path, "r+") as file:
        del file["cross_rack_bytes"]
    assert "plot.pareto(runs, 'abc_cross_rack'" in get_report(workspace).sections["trade-off"]
    assert parse_table(workspace.run())[0]["abc_cross_rack/GB"] == "4.0"


def test_union_of_grids_is_analysed_like_an_excluded_grid(workspace):
    output = run_case(workspace, "two-grids")
    runs = workspace.load()
    names = ["grid", "hdfs.replication", "split.blocks", "reduce.slowstart"]
    default_slowstart = runs["reduce.slowstart"][0]
    assert runs[names].values.tolist() == [
        *(["one", replication, blocks, default_slowstart] for replication in (1, 2, 3) for blocks in (1, 2)),
        *(["two", 6, 1, slowstart] for slowstart in (0.05, 0.5, 1))]
    assert list(parse_table(output)[0])[1:5] == names
    assert [axis["columns"] for axis in json.loads(runs.attrs["file"]["axes"])] == [[name] for name in names]
    assert len(summarize(runs)) == len(rank(runs)) == 9
    target, two = (runs.job_latency[(runs.grid == "one") & (runs["split.blocks"] == blocks)].mean()
                   for blocks in (1, 2))
    assert list(compare(runs, None, {"split.blocks": 1}).difference) == pytest.approx([two - target])
    assert "Lowest job latency" in get_report(workspace).sections["answer"]


def test_progress_counts_failures_and_max_failures_stops_the_sweep(workspace):
    assert re.search(
        r"4/4 runs \(100%\) in [\d:]+, 4 failed",
        run_case(workspace, "all-runs-fail", "--set", "repeats=4", "--set", "split.blocks=1", expected_status=1))
    output = run_case(workspace, "all-runs-fail", "--set", "max_failures=10", expected_status=1, ranks=2)
    status = workspace.get_status()
    assert status["failed"] >= 10 and status["left"] > 600 and "raise budget.events" in output
    assert f"Stopped with {status['left']} runs left, since {status['failed']} failed and max_failures is 10" in output
    workspace.run("--set", "max_failures=10", expected_status=1)
    assert workspace.get_status()["failed"] >= status["failed"] + 10


def test_results_load_where_the_file_system_has_no_locks(workspace, finished_sweep):
    source = "#include <errno.h>\nint flock(int file, int operation) { errno = ENOLCK; return -1; }"
    (workspace.directory / "no_locks.c").write_text(source)
    workspace.call("cc", "-shared", "-fPIC", "no_locks.c", "-o", "no_locks.so")
    workspace.environment.pop("HDF5_USE_FILE_LOCKING", None)
    workspace.environment["LD_PRELOAD"] = str(workspace.directory / "no_locks.so")
    assert "lock" in workspace.run_python("-c", "import h5py, sys; h5py.File(sys.argv[1])", finished_sweep.output_path,
                                          expected_status=1)
    assert workspace.run_python("-c", "import pherosweep, sys; print(len(pherosweep.load(sys.argv[1])))",
                                finished_sweep.output_path) == "32\n"
