import numpy as np
import pandas as pd
import pytest


def test_idlaco_approaches_the_nnle_bound_and_forager_the_makespan_bound(workspace):
    workspace.sweep_path.write_text("""
repeats: 5
zip: [{hdfs.replication: [3, 3, 3, 3, 3, 6, 6], split.blocks: [1, 2, 3, 4, 8, 4, 8]}]
sweep: {scheduler: [fair, idlaco, forager]}""")
    workspace.run()
    runs = workspace.load()
    assert (runs.nnle - runs.nnle_bound)[runs.scheduler == "idlaco"].between(0, 0.05 * 8192).all()
    sums = runs.groupby("scheduler")[["job_latency", "makespan_bound", "nnle"]].sum()
    assert sums.job_latency["forager"] < 0.8 * sums.job_latency["idlaco"] < 0.8 * sums.job_latency["fair"]
    assert sums.job_latency["forager"] < 1.35 * sums.makespan_bound["forager"]
    assert sums.nnle["forager"] < 0.5 * sums.nnle["fair"]


def test_day_of_facebook_jobs_completes_under_mpirun(workspace):
    trace = workspace.get_data_path("swim/FB-2009_samples_24_times_1hr_0.tsv")
    workspace.sweep_path.write_text("sweep: {scheduler: [fair, idlaco]}")
    workspace.run("--set", f"workload.trace={trace}", ranks=2)

    jobs = pd.read_csv(trace, sep="\t", names=["job", "submit", "gap", "input", "shuffle", "output"])
    runs = workspace.load()
    assert list(runs.jobs) == [5894, 5894]
    assert (runs.maps == np.maximum(1, np.ceil(jobs.input / 2**27 - 0.1)).sum()).all()
    assert (runs.reduces == np.minimum(999, np.ceil(jobs.shuffle / 2**30)).sum()).all()
    assert (runs.shuffle_bytes == jobs.shuffle.sum()).all()
    assert (runs.output_bytes == 3 * jobs.output.sum()).all()
    assert (workspace.load(table="per_job").latency > 0).sum() == 2 * 5894


@pytest.mark.parametrize("scheduler", ["fair", "holistic", "idlaco"])
def test_only_a_cache_lowers_non_local_reads_below_the_bound(workspace, scheduler):
    workspace.sweep_path.write_text(f"""
base: {{scheduler: {scheduler}, split.blocks: 4, workload: {{input: 256 GiB, rounds: 6}}}}
sweep: {{cache.size: [0, 1 TiB]}}""")
    workspace.run()
    rounds = workspace.load(table="per_round")
    uncached, cached = (rounds[rounds.run == run].nnle.to_numpy() for run in (0, 1))
    lower_bound = workspace.load().nnle_bound[0]
    assert (uncached >= lower_bound).all() and (cached[2:] < lower_bound).all() and cached[-1] < cached[2]
    assert list(workspace.load().nnle) == [uncached[-1], cached[-1]]

    assert "2 already done" in workspace.run("--set", "repeats=2")
    assert list(workspace.load(table="per_round").query("run == 2").nnle) == list(cached)


def test_interference_and_migration_show_in_a_replay(workspace):
    workspace.sweep_path.write_text((workspace.root / "sweeps" / "thesis-pbdbp.yaml").read_text())
    workspace.run("--set", "system=pbdbp", "--set", "repeats=1")
    assert "reproduced" in workspace.replay(0)
    flows, resources = (workspace.read_replay_table(name) for name in ("flows", "resources"))
    assert flows.bytes[flows.purpose == "migration"].sum() == workspace.load(
        table="per_round").migration_bytes.sum() > 0
    assert not resources.duplicated(["resource", "time"]).any()
    disks = resources[resources.resource.str.contains("disk") & (resources.time > 0)]
    assert (disks.time % 5 == 0).all() and disks.capacity.between(5e6, 80e6).all()


def test_real_iostat_output_is_replayed(workspace):
    recordings = sorted(workspace.get_data_path("iostat").glob("*.output"))
    assert recordings
    for recording in recordings:
        workspace.run("--overwrite", "--set", "repeats=1", "--set", f"cluster.interference={recording}")
        workspace.replay(0)
        assert workspace.read_replay_table("resources").time.max() > 0
