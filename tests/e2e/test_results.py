import json

import h5py
import numpy as np
import pytest

import pherosweep
from pherosweep.plot import overview
from workspace import import_xarray


def test_rows_are_in_sweep_order_with_a_column_for_each_axis(finished_sweep):
    runs = finished_sweep.load()
    assert list(runs.columns[:8]) == ["run", "split.blocks", "cluster.vm_mix", "aco.ants", "system", "scheduler",
                                      "aco.alpha", "repeat"]
    assert list(runs.run) == list(range(32))
    assert list(runs["split.blocks"]) == [1] * 16 + [4] * 16
    assert list(runs["cluster.vm_mix"][:16]) == ["even"] * 8 + ["small=3,extra_large=1"] * 8
    assert list(runs.system[:4]) == ["plain", "plain", "ants", "ants"]
    assert set(runs.status) == {"ok"} and set(runs.error) == {""}
    assert list(runs.maps) == [512] * 16 + [128] * 16
    assert (runs.blocks_node_local + runs.nnle == 512).all()
    assert (runs.abc == runs.nnle * 2**27).all()
    assert (runs.vcpu_seconds == runs.vcpus * runs.makespan).all()
    assert finished_sweep.list_files() == ["out.h5", "sweep.yaml"]


def test_rows_that_differ_in_unread_parameters_share_a_simulation(finished_sweep):
    runs = finished_sweep.load()
    assert runs.groupby("system").simulation.nunique().to_dict() == {"plain": 8, "ants": 16}
    assert (runs.groupby("simulation").cpu_time.nunique() == 1).all()
    assert "32 rows: 24 runs to simulate" in finished_sweep.run_output


def test_file_has_dimension_scales_units_and_provenance(finished_sweep):
    with h5py.File(finished_sweep.output_path) as file:
        assert h5py.h5ds.is_scale(file["run"].id)
        for name, column in file.items():
            if name not in ("run", "per_job"):
                assert column.dims[0][0].name == "/run"
                assert column.attrs["kind"] in ("parameter", "metric", "timing") and column.attrs["long_name"]
        assert [file[name].attrs["units"] for name in ("makespan", "abc", "nnle")] == ["s", "B", "1"]
        assert file["cpu_time"].attrs["kind"] == "timing"
        assert file.attrs["format_version"] == 1
        assert file.attrs["sweep_file"] == finished_sweep.sweep_path.read_text()
        assert (file.attrs["cluster.racks"], file.attrs["cluster.disk"]) == ("3", "100 MB/s")
        assert file.attrs["source_hash.scheduler.fair"] != file.attrs["source_hash.scheduler.idlaco"]


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_xarray_opens_a_results_file(finished_sweep, engine):
    xarray = import_xarray(engine)
    with xarray.open_dataset(finished_sweep.output_path, engine=engine) as dataset:
        assert dict(dataset.sizes) == {"run": 32}
        assert list(dataset["makespan"].values) == list(finished_sweep.load().makespan)
        assert dataset["system"].values[2] == "ants"
    with xarray.open_dataset(finished_sweep.output_path, engine=engine, group="per_job") as jobs:
        assert list(jobs["latency"].values) == list(finished_sweep.load().job_latency)


def test_flags_sizes_and_missing_values_keep_their_types(workspace):
    workspace.sweep_path.write_text("""
base: {workload.job: [{input: 1 GiB}, {profile: kmean, input: 2 GiB, submit: 5}]}
sweep: {engine.exact: [false, true], hdfs.block_size: [64 MiB]}
cases: {cut: {"größe $1$": {split.size: 1 GiB}, blocks: {split.blocks: 2}}}
""", encoding="utf-8")
    workspace.run()
    runs = workspace.load()
    assert runs["engine.exact"].dtype == bool
    assert list(runs["hdfs.block_size"]) == [2**26] * 4 and runs.attrs["units"]["hdfs.block_size"] == "B"
    assert runs.cut[0] == "größe $1$"
    np.testing.assert_array_equal(runs["split.blocks"][:2], [np.nan, 2])
    jobs = workspace.load(table="per_job")
    assert list(jobs.maps) == [1, 2, 8, 16] * 2
    assert list(jobs.groupby("run").latency.mean()) == list(runs.job_latency)
    overview(runs).savefig(workspace.directory / "plot.png")


def test_trace_path_is_relative_to_the_sweep_file_and_contents_are_hashed(workspace):
    (workspace.directory / "study").mkdir()
    (workspace.directory / "study" / "jobs.tsv").write_text("\ufeffa\t1\t1\t300000000\t5\t5\r\nb\t2\t1\t0\t0\t9\r\n",
                                                            "utf-8")
    (workspace.directory / "study" / "trace.yaml").write_text("base: {workload.trace: jobs.tsv}")
    workspace.call(workspace.program, "run", "study/trace.yaml", "-o", "out.h5")
    runs = workspace.load()
    assert (runs.jobs[0], runs.maps[0], runs.reduces[0]) == (2, 4, 1)
    assert [path.endswith("study/jobs.tsv") for path in json.loads(runs.attrs["file"]["input_hashes"])] == [True]

    (workspace.directory / "study" / "jobs.tsv").write_text("a\t1\t1\t7\t5\t5\n")
    assert "an input file has changed" in workspace.replay(0, expected_status=1)


def test_plot_shows_the_means(finished_sweep):
    runs = finished_sweep.load()
    panel = overview(runs, ["nnle"], by="system").axes[0]
    plotted_means = {series.get_label(): list(series.lines[0].get_ydata()) for series in panel.containers}
    assert plotted_means["ants"] == pytest.approx(list(runs[runs.system == "ants"].groupby("split.blocks").nnle.mean()))
    assert (panel.get_xlabel(), panel.get_ylabel()) == ("Blocks per split", "Non-local blocks")


def test_plot_weights_combinations_equally_regardless_of_repeat_count(finished_sweep):
    runs = finished_sweep.load()
    runs["nnle"] = np.where(runs.system == "ants", 10.0, 20.0)
    runs.loc[(runs.system == "ants") & (runs["repeat"] == 1), "nnle"] = np.nan
    panel = overview(runs, ["nnle"], by="aco.ants").axes[0]
    assert list(panel.containers[0].lines[0].get_ydata()) == [15, 15]


def test_load_errors_name_the_cause(workspace):
    with pytest.raises(FileNotFoundError):
        workspace.load()
    with pytest.raises(ValueError, match="not an HDF5 file"):
        pherosweep.load(workspace.sweep_path)
    with h5py.File(workspace.output_path, "w") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(ValueError, match="format version 99"):
        workspace.load()


def test_truncated_file_is_rejected(workspace, finished_sweep):
    workspace.output_path.write_bytes(finished_sweep.output_path.read_bytes()[:100_000])
    with pytest.raises(ValueError, match="damaged or truncated"):
        workspace.load()


def test_jobs_can_have_the_parameters_of_their_runs(finished_sweep):
    runs, jobs = finished_sweep.load(), finished_sweep.load(table="per_job", metrics=["latency"], parameters=True)
    assert list(jobs.system) == list(runs.system) and "finish" not in jobs
    assert list(pherosweep.summarize(jobs, "latency", "system").mean_high) == pytest.approx(
        list(pherosweep.summarize(runs, "job_latency", "system").mean_high))
    with pytest.raises(ValueError, match="did you mean 'per_job'"):
        finished_sweep.load(table="per_jobs")


def test_dataset_has_a_dimension_for_each_axis(workspace):
    pytest.importorskip("xarray")
    workspace.sweep_path.write_text("""
repeats: 2
base: {workload: {job: {input: 1 GiB, count: 3}, rounds: 2}}
sweep: {cluster.disk: [50 MB/s, 100 MB/s]}
zip: [{hdfs.replication: [1, 2, 3], split.blocks: [4, 2, 1]}]
cases: {system: {plain: {scheduler: fair}, queue: {scheduler: fifo}}}
exclude: [{system: queue, cluster.disk: 50 MB/s, split.blocks: 4}]""")
    workspace.run()
    dataset = pherosweep.load_dataset(workspace.output_path)
    assert dict(dataset.makespan.sizes) == {"cluster.disk": 2, "point": 3, "system": 2, "repeat": 2}
    assert list(dataset["split.blocks"].values) == [4, 2, 1] and dataset.makespan.attrs["units"] == "s"
    for _, run in workspace.load().iterrows():
        cell = dataset.sel({name: run[name] for name in ("cluster.disk", "system", "repeat")})
        assert cell.makespan[run["hdfs.replication"] - 1] == run.makespan
    assert (dataset.status == "excluded").sum() == dataset.makespan.isnull().sum() == 2
    jobs, rounds = (pherosweep.load_dataset(workspace.output_path, table) for table in ("per_job", "per_round"))
    np.testing.assert_allclose(jobs.latency.sum("job", min_count=1) / 3, dataset.job_latency)
    np.testing.assert_array_equal(rounds.makespan.sel(round=1), dataset.makespan)


def test_replay_agrees_with_the_metrics_of_its_run(workspace, finished_sweep):
    run = finished_sweep.load().iloc[20]
    workspace.call(workspace.program, "replay", finished_sweep.output_path, "--run", 20, "-o", "replay")
    replay = pherosweep.load_replay(workspace.directory / "replay")
    assert list(replay.reads.groupby("locality", observed=False).bytes.sum()) == [
        2**27 * run.blocks_node_local, run.abc_rack, run.abc_cross_rack]
    assert list(replay.load(np.linspace(0, run.makespan, 50)).mean()) == pytest.approx(
        [run.disk_utilisation, run.network_utilisation, run.uplink_utilisation], rel=1e-3)


def test_plot_command_writes_a_figure(workspace, finished_sweep):
    workspace.run_python("-m", "pherosweep.plot", finished_sweep.output_path, "-o", "plot.svg", "--metrics", "abc",
                         "--by", "system")
    assert "Non-local reads (GiB)" in (workspace.directory / "plot.svg").read_text()
