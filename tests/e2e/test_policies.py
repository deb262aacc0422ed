import re

import numpy as np
import pytest

PAPERS = ["phase-level", "bandwidth-aware", "vm-reconfiguration", "energy", "elastic-queries", "hadoop-sharing",
          "hadoop-faults"]


def list_schedulers(workspace):
    row = re.search(r"^\| `scheduler` \| fair \| (.*?) \|", (workspace.root / "docs" / "reference.md").read_text(),
                    re.M)
    return row[1].split(", ")


def test_every_scheduler_runs_the_default_scenario(workspace):
    workspace.sweep_path.write_text(f"sweep: {{scheduler: {list_schedulers(workspace)}}}")
    workspace.run(ranks=2)
    runs = workspace.load()
    assert len(runs) >= 15 and (runs.jobs == 1).all() and (runs.maps == 8192).all() and (runs.reduces == 20).all()
    assert (runs.energy > runs.dynamic_energy).all() and (runs.dynamic_energy > 0).all()


def test_every_scheduler_runs_the_first_jobs_of_the_facebook_trace(workspace):
    trace = workspace.get_data_path("swim/FB-2009_samples_24_times_1hr_0.tsv")
    (workspace.directory / "fifty.tsv").write_text("".join(trace.read_text().splitlines(keepends=True)[:50]))
    workspace.sweep_path.write_text(
        f"base: {{workload.trace: fifty.tsv}}\nsweep: {{scheduler: {list_schedulers(workspace)}}}")
    workspace.run()
    runs = workspace.load()
    assert (runs.jobs == 50).all() and runs.maps.nunique() == 1 and runs.shuffle_bytes.nunique() == 1


@pytest.mark.parametrize("paper", PAPERS)
def test_papers_sweep_runs_and_its_systems_differ(workspace, paper):
    workspace.sweep_path.write_text((workspace.root / "sweeps" / f"{paper}.yaml").read_text())
    workspace.run("--set", "repeats=1")
    latencies = workspace.load().groupby("system", observed=True).job_latency.sum()
    assert (latencies.iloc[1:] != latencies.iloc[0]).any()


def test_reserved_flows_use_no_resources_and_lower_capacities(workspace):
    workspace.sweep_path.write_text("base: {scheduler: bandwidth_aware, workload.input: 32 GiB, split.blocks: 4}")
    workspace.run()
    assert "reproduced" in workspace.replay(0)
    flows, resources = workspace.read_replay_table("flows"), workspace.read_replay_table("resources")
    reserved = flows[flows.resources.isna()]
    assert reserved.bytes.sum() == workspace.load().reserved_bytes[0] > 0
    assert np.allclose(reserved.bytes / reserved.cap, reserved.end - reserved.start)
    # Each reserved byte is subtracted from the capacity of one disk.
    disks = resources[resources.resource.str.contains("disk")].groupby("resource")
    reserved_capacity = sum(((100e6 - disk.capacity) * disk.time.diff().shift(-1)).sum() for _, disk in disks)
    assert reserved_capacity == pytest.approx(reserved.bytes.sum(), rel=1e-6)
    assert resources.capacity.min() >= 10e6 and not resources.duplicated(["resource", "time"]).any()


def test_faults_phases_and_speculation_appear_in_a_replay(workspace):
    workspace.sweep_path.write_text("""
base:
  workload.input: 64 GiB
  scheduler: phase
  speculation: late
  faults: {stragglers: 5%, task_failures: 2%, lost_nodes: 5, first_loss: 18 s, loss_interval: 0}""")
    workspace.run()
    assert "reproduced" in workspace.replay(0)
    run, tasks, phases = (workspace.load().iloc[0], workspace.read_replay_table("tasks"),
                          workspace.read_replay_table("phases"))
    assert dict(tasks.outcome.value_counts()) == {"succeeded": 532, "killed": run.killed_attempts,
                                                  "failed": run.failed_attempts, "redone": run.maps_redone}
    assert tasks.backup.sum() == run.backup_attempts > 0
    assert list(workspace.read_replay_table("losses").time) == [18] * 5
    assert (phases.end - phases.start).sum() == pytest.approx((tasks.end - tasks.start).sum())
    assert set(phases.vcpus[phases.phase == "shuffle"]) == {0} and set(phases.vcpus[phases.phase == "map"]) == {1}


def test_run_with_failed_jobs_has_status_ok_and_reports_them(workspace):
    workspace.sweep_path.write_text("base: {workload.input: 1 GiB}\nsweep: {faults.task_failures: [0, 1]}")
    assert "Jobs failed in 1 row" in workspace.run()
    runs = workspace.load()
    assert list(runs.status) == ["ok", "ok"] and list(runs.jobs_failed) == [0, 1] and np.isnan(runs.job_latency[1])
    assert list(workspace.load(table="per_job").failed) == [0, 1]
