import json
import re
import shlex
import shutil

import pandas as pd
import pytest

COLUMNS = {
    "vms": "vm,host,rack,flavour,vcpus,memory",
    "tasks": "job,task,kind,attempt,vm,start,end,outcome,vcpus,memory",
    "reads": "job,task,block,bytes,vm,source_vm,replicas",
    "resources": "resource,time,capacity",
    "flows": "start,end,bytes,cap,resources",
    "colony": "decision,colony,iteration,best,mean",
}


def test_replay_tables_match_the_metrics_of_the_run(workspace, finished_sweep):
    shutil.copy(finished_sweep.output_path, workspace.output_path)
    workspace.sweep_path.unlink()
    run = workspace.load().iloc[18]
    assert "reproduced the stored metrics exactly" in workspace.replay(18)
    tables = {name: workspace.read_replay_table(name, float_precision="round_trip")
              for name in COLUMNS}
    for name, table in tables.items():
        assert ",".join(table.columns).startswith(COLUMNS[name])

    reads, tasks, flows = tables["reads"], tables["tasks"], tables["flows"]
    rack = tables["vms"].set_index("vm").rack
    assert sorted(reads.block) == list(range(512))
    assert (reads.vm != reads.source_vm).sum() == run.nnle
    assert reads.bytes[reads.vm.map(rack) != reads.source_vm.map(rack)].sum() == run.abc_cross_rack
    assert tasks.end.max() == run.makespan
    assert (tasks.end - tasks.start)[tasks.kind == "map"].mean() == pytest.approx(run.map_latency)
    assert len(flows) == run.flows
    assert set(flows.resources.str.split().explode()) <= set(tables["resources"].resource)
    assert set(tables["colony"].colony) == {0, 1, 2, 3}

    events = pd.DataFrame(json.loads((workspace.directory / "replay" / "timeline.json").read_text())["traceEvents"])
    spans = events[events.ph == "X"].sort_values("ts")
    assert len(spans) == len(tasks)
    for _, lane in spans.groupby(["pid", "tid"]):
        assert ((lane.ts + lane.dur).to_numpy()[:-1] <= lane.ts.to_numpy()[1:]).all()


def test_replay_accepts_overrides_and_rejects_an_out_of_range_row(workspace, finished_sweep):
    shutil.copy(finished_sweep.output_path, workspace.output_path)
    assert "makespan: stored" in workspace.replay(0, "--set", "cluster.disk=10 MB/s")
    assert "allowed: 0 to 31" in workspace.replay(32, expected_status=2)


def test_export_preserves_every_value_exactly(workspace, finished_sweep):
    shutil.copy(finished_sweep.output_path, workspace.output_path)
    for table in ("runs", "per_job"):
        workspace.call(workspace.program, "export", "out.h5", "--table", table, "-o", "out.csv")
        exported = pd.read_csv(workspace.directory / "out.csv", float_precision="round_trip", converters={"error": str})
        pd.testing.assert_frame_equal(exported, workspace.load(table=table), check_dtype=False, check_exact=True)
    assert workspace.call(workspace.program, "export", "out.h5").startswith("run,split.blocks,")
    assert "allowed: runs, per_job" in workspace.call(workspace.program, "export", "out.h5", "--table", "jobs",
                                                      expected_status=2)
    assert "holds results" in workspace.call(workspace.program, "export", "out.h5", "-o", "out.h5", expected_status=2)
    assert workspace.list_files() == ["out.csv", "out.h5", "sweep.yaml"]


def test_export_escapes_spreadsheet_formulas(workspace):
    labels = ["=1+1", " @x", "-2", 'a,"b"\nc', "größe;"]
    cases = json.dumps({label: {} for label in labels}, ensure_ascii=False)
    workspace.sweep_path.write_text(f"base: {{workload.input: 1 GiB}}\ncases: {{case: {cases}}}", encoding="utf-8")
    workspace.run()
    workspace.call(workspace.program, "export", "out.h5", "-o", "out.csv")
    assert list(pd.read_csv(workspace.directory / "out.csv").case) == ["'=1+1", "' @x", "'-2", *labels[3:]]


def test_plan_counts_remaining_runs_and_prints_a_working_sbatch_command(workspace):
    workspace.run("--set", "repeats=1")
    before = workspace.output_path.read_bytes()
    output = workspace.call(workspace.program, "plan", "sweep.yaml", "-o", "out.h5", "--set", "cluster.disk=100 MB/s")
    assert "32 (16 combinations x 2 repeats)" in output
    assert "12 to simulate; 12 already done; 8 rows share" in output
    assert "core-hours" in output and "MB per rank" in output
    assert workspace.output_path.read_bytes() == before and workspace.list_files() == ["out.h5", "sweep.yaml"]

    command = [argument
               for argument in shlex.split(output.splitlines()[-1]) if not re.match("--(ntasks|mem|time)", argument)]
    assert command[0] == "sbatch" and command[1].endswith("slurm/sweep.sbatch")
    script = workspace.root / "slurm" / "sweep.sbatch"
    assert "12 runs to simulate" in workspace.call(script, *command[2:], env={"PHEROSWEEP": workspace.program})
    assert "would drop" in workspace.call(workspace.program, "plan", "sweep.yaml", "-o", "out.h5", "--set", "seed=2",
                                          expected_status=2)


def test_plan_stops_a_pilot_run_at_its_time_limit(workspace):
    workspace.sweep_path.write_text("base: {scheduler: idlaco, split.blocks: 4, aco.iterations: 100000, aco.ants: 256}")
    assert "CPU time:    at least" in workspace.call(workspace.program, "plan", "sweep.yaml", "--seconds", 0.2)


def test_reference_page_matches_params_output(workspace):
    page = (workspace.root / "docs" / "reference.md").read_text()
    assert workspace.call(workspace.program, "params", "--markdown") == page
    plain_text = workspace.call(workspace.program, "params")
    assert all(f"  {name} " in plain_text for name in re.findall(r"^\| `(\S+)`", page, re.MULTILINE))


def test_wrong_usage_has_exit_status_two(workspace):
    for arguments in ([], ["sweep"], ["run", "sweep.yaml"], ["run", "absent.yaml", "-o", "out.h5"],
                      ["plan", "absent.yaml"], ["status", "absent.h5"], ["status", "sweep.yaml"], ["export", "."]):
        assert workspace.call(workspace.program, *arguments, expected_status=2)


def test_every_sweep_file_in_the_project_and_its_docs_runs(workspace):
    pages = [workspace.root / "README.md", *(workspace.root / "docs").glob("*.md")]
    texts = [text for page in pages for text in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)]
    texts += [path.read_text() for path in (workspace.root / "sweeps").glob("*.yaml")]
    assert len(texts) > 3
    for text in texts:
        workspace.sweep_path.write_text(text)
        workspace.run("--overwrite", "--set", "repeats=1", "--set", "workload.input=2 GiB")
