"""One table of every speed target, extreme input, policy, reader and command, on a small and a large input."""

import contextlib
import importlib.util
import io
import math
import re
import statistics
import sys
import time

import engine
import job_histories
import sweeps
import synthetic_traces
from harness import SWEEP_DIRECTORY, TENFOLD_SIZE, run_process
from tables import print_table
from workspace import PYTHON_ENVIRONMENT, ROOT, TINY_SCENARIO

FOUR_BLOCK_SPLITS = {"split.blocks": 4}
EXTREME_INPUTS = {
    "1 rack": {**FOUR_BLOCK_SPLITS, "cluster.racks": 1, "cluster.hosts_per_rack": 100},
    "1,000 racks": {**FOUR_BLOCK_SPLITS, "cluster.racks": 1000, "cluster.hosts_per_rack": 1, "cluster.vms": 1000},
    "replication 1": {**FOUR_BLOCK_SPLITS, "hdfs.replication": 1},
    "replication 10": {**FOUR_BLOCK_SPLITS, "hdfs.replication": 10},
    "64 blocks to a split": {"split.blocks": 64},
    "1,000 reducers": {"workload.reducers": 1000},
    "10,000 small jobs": {"workload.job": "{input: 100 MiB, reducers: 1, count: 10000, interval: 0.1}"},
    "100 Mb/s": {**FOUR_BLOCK_SPLITS, "cluster.nic": "100 Mb/s", "cluster.uplink": "100 Mb/s"},
}
TENTH_SIZE = {"workload.input": "102.4 GiB"}
TENTH_SIZE_OVERRIDES = {
    "1,000 reducers": {**TENTH_SIZE, "workload.reducers": 100},
    "10,000 small jobs": {"workload.job": "{input: 100 MiB, reducers: 1, count: 1000, interval: 0.1}"},
}


def make_row(case, value, unit, small=None, large=None, minimum=None, maximum=None):
    target = f">= {minimum:g}" if minimum is not None else f"<= {maximum:g}" if maximum is not None else ""
    is_met = (minimum is None or value >= minimum) and (maximum is None or value <= maximum)
    return {"case": case, "small/s": small, "large/s": large, "figure": value, "of": unit, "target": target,
            "met": ("yes" if is_met else "NO") if target else ""}


def describe_simgrid_ratio(error):
    return "times SimGrid or more: it was stopped" if math.isnan(error) else "times SimGrid"


def run_quietly(benchmark, bench):
    with contextlib.redirect_stdout(io.StringIO()):
        return benchmark(bench).to_dict("records")


def measure_min_elapsed(action, trial_count=3):
    def measure_once():
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return min(measure_once() for _ in range(trial_count))


def measure_corners(bench):
    default_size, large = run_quietly(engine.compare_with_simgrid, bench), run_quietly(engine.measure_scaling, bench)
    for default_row, tenfold_row, mean in zip(default_size, large, run_quietly(engine.measure_makespan_error, bench)):
        case = "{} to a split, {} reducers".format(*default_row["blocks, reducers"])
        yield make_row(case, default_row["ratio"], "times SimGrid", default_row["ours/s"], minimum=10)
        yield make_row(case, tenfold_row["time/usual"], "times the time at ten times", default_row["ours/s"],
                       tenfold_row["ours/s"], maximum=20)
        yield make_row(case, tenfold_row["memory/usual"], "times the memory at ten times", maximum=12)
        yield make_row(case, 100 * default_row["p99 error"], "% error of 99% of flows", maximum=1)
        yield make_row(case, default_row["exact worst error"], "worst error with engine.exact", default_row["exact/s"],
                       maximum=1e-6)
        yield make_row(case, abs(mean["difference/%"]), "% from the exact mean makespan", maximum=0.5)
    yield make_row("the four corners", statistics.geometric_mean(default_row["ratio"] for default_row in default_size),
                   "times SimGrid", minimum=50)
    seconds = bench.run_fastest({**engine.make_corner_settings(4, 0), **TENFOLD_SIZE}, trial_count=2).cpu_time[0]
    _, error, simgrid_seconds = bench.replay_in_simgrid(["Lazy", "Full"], timeout=250 * seconds)
    yield make_row("4 to a split, 0 reducers, ten times", simgrid_seconds / seconds, describe_simgrid_ratio(error),
                   None, seconds, minimum=200)


def measure_colonies(bench):
    cases = run_quietly(engine.measure_colonies, bench)
    for case in cases:
        yield make_row("colonies, {} to a split, {} replicas".format(*case["blocks, replication"]), case["ratio"],
                       "times a scalar colony")
    yield make_row("colonies", statistics.geometric_mean(case["ratio"] for case in cases), "times a scalar colony",
                   minimum=8)


def measure_dispatch(bench):
    for case in run_quietly(sweeps.measure_load_balance, bench):
        yield make_row(f"uneven runs, {case['shape']}", case["busy/%"], "% of the cores busy", None, case["elapsed/s"])
    bench.workspace.sweep_path.write_text(f"base: {{{TINY_SCENARIO}}}")
    seconds = measure_min_elapsed(lambda: bench.workspace.run("--overwrite"), trial_count=10)
    yield make_row("one tiny run", seconds, "s from start to exit", seconds, maximum=0.1)


def measure_extreme_inputs(bench):
    """Time each extreme input at full size and at a tenth of it. SimGrid replays the smaller run."""
    for name, case in EXTREME_INPUTS.items():
        large = bench.run_fastest(case, trial_count=2).cpu_time[0]
        small = bench.run_fastest({**case, **TENTH_SIZE_OVERRIDES.get(name, TENTH_SIZE)}).cpu_time[0]
        _, error, simgrid_seconds = bench.replay_in_simgrid(["Full", "Lazy"], timeout=120)
        yield make_row(name, simgrid_seconds / small, describe_simgrid_ratio(error), small, large)
        if not math.isnan(error):
            yield make_row(name, 100 * error, "% error of 99% of flows", maximum=1)


def measure_policies(bench):
    """Report each policy's worst ratio, over the extreme inputs, of its CPU time to that of the default policy."""
    def measure_times(settings):
        return {name: bench.run({**case, **settings}).cpu_time[0] for name, case in EXTREME_INPUTS.items()}

    default_times = measure_times({})
    for kind, policy_table in re.findall(r"## Policies for (\S+)\n(.*?)(?=\n## )",
                                         run_process(bench.program, "params", "--markdown").stdout, re.DOTALL):
        for name in re.findall(r"^\| `(\w+)`", policy_table, re.MULTILINE):
            _, worst = max((policy_seconds / default_times[case], case)
                           for case, policy_seconds in measure_times({kind: name}).items())
            policy_seconds, default_seconds = (runs.cpu_time[0]
                                               for runs in bench.run_interleaved({**EXTREME_INPUTS[worst], kind: name},
                                                                                 EXTREME_INPUTS[worst], trial_count=3))
            small, large = (bench.run_fastest({**FOUR_BLOCK_SPLITS, kind: name, **size}, trial_count=2).cpu_time[0]
                            for size in ({}, TENFOLD_SIZE))
            yield make_row(f"{kind}: {name}", policy_seconds / default_seconds, f"times the default's, on {worst}",
                           small, large)


def measure_readers(bench, counts=(500, 50_000)):
    workspace = bench.workspace
    path = workspace.directory / "trace"
    workspace.sweep_path.write_text(f"base: {{{TINY_SCENARIO}, cluster.interference: trace}}")
    for name, make_trace in synthetic_traces.FORMATS.items():
        if "Binary" in name and not importlib.util.find_spec("avro"):
            continue
        command = workspace.make_run_command("--overwrite") if name == "iostat" else [workspace.program, "inspect",
                                                                                      path]
        seconds = []
        for count in counts:
            path.write_bytes(make_trace(count))
            seconds.append(measure_min_elapsed(lambda: workspace.call(*command)))
        yield make_row(f"reading {name}", 1e6 * (seconds[1] - seconds[0]) / (counts[1] - counts[0]),
                       "us for each record", *seconds)


def measure_commands(bench, counts=(100, 200_000)):
    workspace = bench.workspace
    program = workspace.program
    script = [ROOT / "slurm" / "sweep.sbatch", "sweep.yaml", "out.h5", "--overwrite"]
    commands = {"run": workspace.make_run_command("--overwrite"),
                "run, mpirun -np 2": workspace.make_run_command("--overwrite", ranks=2),
                "run, the sbatch script": script, "run, of a complete file": workspace.make_run_command(),
                "plan": [program, "plan", "sweep.yaml"],
                "status": [program, "status", "out.h5"], "export": [program, "export", "out.h5", "-o", "out.csv"],
                "pherosweep.load": [sys.executable, "-c", "import pherosweep; pherosweep.load('out.h5')"],
                "pherosweep-report": [sys.executable, "-m", "pherosweep.report", "out.h5"]}
    environment = {"PHEROSWEEP": str(program), **PYTHON_ENVIRONMENT}
    seconds = {name: [] for name in commands}
    for count in counts:
        workspace.sweep_path.write_text(f"seed: {bench.seed}\nrepeats: 10\nbase: {{{TINY_SCENARIO}}}\n"
                                        f"sweep: {{yarn.launch_delay: {{from: 0, to: 2, count: {count // 10}}}}}")
        for name, command in commands.items():
            seconds[name].append(measure_min_elapsed(lambda: workspace.call(*command, env=environment), trial_count=2))
    for name, (small, large) in seconds.items():
        yield make_row(name, 1e6 * large / counts[1], "us for each row", small, large)


def measure_other_commands(bench):
    workspace = bench.workspace
    replays, calibrations = [], []
    for size in ({}, TENFOLD_SIZE):
        flows = bench.run({**FOUR_BLOCK_SPLITS, **size}).flows[0]
        replays.append(measure_min_elapsed(bench.replay, trial_count=2))
    yield make_row("replay", 1e6 * replays[1] / flows, "us for each flow", *replays)
    (workspace.directory / "jobs").mkdir(exist_ok=True)
    for job_count in (6, 600):
        for job in range(job_count):
            events = job_histories.generate_events(f"job_{job}", [("MAP", "vm1", 6.5, 12.5, 2e6, 2.5)] * 20,
                                                   submit=100 * job)
            (workspace.directory / "jobs" / f"{job}.jhist").write_text(job_histories.encode_json(events))
        command = [workspace.program, "calibrate", SWEEP_DIRECTORY / "real-cluster.yaml", "jobs", "-o",
                   "constants.yaml"]
        calibrations.append(measure_min_elapsed(lambda: workspace.call(*command), trial_count=2))
    yield make_row("calibrate", 1e6 * calibrations[1] / (20 * job_count), "us for each task", *calibrations)
    seconds = measure_min_elapsed(lambda: workspace.call(workspace.program, "params"))
    yield make_row("params", seconds, "s from start to exit", seconds)


def print_overview(bench):
    rows = []
    for section in (measure_corners, measure_colonies, measure_dispatch, measure_extreme_inputs, measure_policies,
                    measure_readers, measure_commands, measure_other_commands):
        print(f"Measuring {section.__name__.removeprefix('measure_').replace('_', ' ')}", file=sys.stderr)
        rows += section(bench)
    print_table("Speed, on a small and a large input", rows)


BENCHMARKS = {"table": print_overview}
