import pherosweep
from workspace import Workspace

RACE = """
repeats: 30
race: {metric: job_latency, across: load}
base: {cluster.racks: 3, cluster.hosts_per_rack: 8, cluster.vms: 20, workload.reducers: 4}
sweep:
  split.blocks: [1, 2, 4]
  scheduler: [fair, idlaco, forager]
cases:
  load: {small: {workload.input: 16 GiB}, large: {workload.input: 48 GiB}}
"""


def test_race_has_the_same_rows_over_mpi_and_after_a_kill(workspace, tmp_path_factory):
    workspace.sweep_path.write_text(RACE.replace("load}", "load, first: 12, margin: 0, confidence: 99.99%}"))
    serial = Workspace(tmp_path_factory.mktemp("alone"))
    serial.sweep_path.write_text(workspace.sweep_path.read_text())
    serial.run("--threads", 1)
    assert set(serial.load().status) == {"ok", "dropped"}

    with workspace.start_until(lambda: workspace.get_status()["done"] > 0, "--threads", 1) as process:
        process.kill()
    workspace.run(ranks=3)
    assert workspace.get_deterministic_columns() == serial.get_deterministic_columns()
    assert "0 runs to simulate" in workspace.run()


def test_race_finds_the_best_combination_and_can_be_extended_to_the_full_grid(workspace):
    workspace.sweep_path.write_text(RACE)
    output = workspace.run().splitlines()
    raced = workspace.load()
    done_count = (raced.status == "ok").sum()
    assert done_count <= len(raced) / 5
    start = next(index for index, line in enumerate(output) if line.startswith("The race"))
    assert f"took {done_count} of 540 runs" in output[start]
    _, blocks, scheduler, *_ = output[start + 2].split()
    best = pherosweep.rank(raced).iloc[0]
    assert (best["split.blocks"], best.scheduler) == (int(blocks), scheduler)
    workspace.run_python("-m", "pherosweep.report", "out.h5")
    assert "race" in (workspace.directory / "out.html").read_text()

    workspace.sweep_path.write_text(RACE.replace("race:", "#"))
    assert f"{540 - done_count} runs to simulate" in workspace.run()
    full = workspace.load()
    assert "race.metric" not in full.attrs["file"]
    means = full.groupby(["split.blocks", "scheduler"]).job_latency.mean()
    assert means[int(blocks), scheduler] <= 1.01 * means.min()
