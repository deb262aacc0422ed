"""Benchmarks of the simulator against SimGrid, and of the ant colonies against a scalar implementation."""

import statistics
import subprocess

from harness import TENFOLD_SIZE, run_process
from policies import FAULTS
from tables import print_table

CORNER_CASES = [(1, 0), (1, 20), (4, 0), (4, 20)]


def make_corner_settings(blocks, reducers):
    return {"split.blocks": blocks, "workload.reducers": reducers}


def compare_with_simgrid(bench):
    rows = []
    for case in CORNER_CASES:
        trials, replays = zip(*((bench.run(make_corner_settings(*case)), bench.replay_in_simgrid(["Lazy", "Full"]))
                                for _ in range(5)))
        runs = min(trials, key=lambda trial: trial.cpu_time[0])
        _, error, simgrid_seconds = min(replays, key=lambda trial: trial[2])
        exact = bench.run_fastest({**make_corner_settings(*case), "engine.exact": True}, trial_count=2)
        rows.append({"blocks, reducers": case, "flows": int(runs.flows[0]), "ours/s": runs.cpu_time[0],
                     "SimGrid/s": simgrid_seconds, "ratio": simgrid_seconds / runs.cpu_time[0],
                     "MB": runs.attrs["megabytes"], "p99 error": error, "exact/s": exact.cpu_time[0],
                     "exact worst error": bench.replay_in_simgrid(["Full"])[0]})
    mean = statistics.geometric_mean(row["ratio"] for row in rows)
    return print_table("The corner cases against SimGrid", rows, f"Geometric mean: {mean:.1f} times as fast")


def measure_makespan_error(bench, repeats=600):
    rows = []
    for case in CORNER_CASES:
        runs = bench.run(make_corner_settings(*case), f"repeats: {repeats}\nsweep: {{engine.exact: [false, true]}}",
                         threads=None)
        approximate, exact = (group.makespan.to_numpy() for _, group in runs.groupby("engine.exact"))
        differences = 100 * (approximate - exact) / exact.mean()
        rows.append({"blocks, reducers": case, "exact/s": exact.mean(), "difference/%": differences.mean(),
                     "standard error/%": differences.std(ddof=1) / repeats**0.5})
    return print_table(f"Mean makespan of the default engine against the exact one, over {repeats} repeats", rows)


def measure_scaling(bench):
    rows = []
    for case in CORNER_CASES:
        small, large = bench.run_interleaved(make_corner_settings(*case),
                                             {**make_corner_settings(*case), **TENFOLD_SIZE})
        rows.append({"blocks, reducers": case, "flows": int(large.flows[0]), "ours/s": large.cpu_time[0],
                     "MB": large.attrs["megabytes"], "flows/default": large.flows[0] / small.flows[0],
                     "time/default": large.cpu_time[0] / small.cpu_time[0],
                     "memory/default": large.attrs["megabytes"] / small.attrs["megabytes"]})
    return print_table("Ten times the size", rows)


def measure_colonies(bench):
    rows = []
    for blocks, replication in [(1, 3), (4, 3), (8, 6)]:
        settings = {"scheduler": "idlaco", "split.blocks": blocks, "hdfs.replication": replication, "repeats": 5}
        scalar = min(float(run_process(bench.tool_directory / "scalar_colony", blocks, replication).stdout.split()[0])
                     for _ in range(3))
        one_thread, two_threads = (min(1e9 * runs.aco_time.sum() / runs.aco_choices.sum()
                                       for runs in (bench.run(settings, threads=threads) for _ in range(5)))
                                   for threads in (1, 2))
        rows.append(
            {"blocks, replication": (blocks, replication), "scalar/ns": scalar, "ours/ns": one_thread,
             "ratio": scalar / one_thread, "2 threads/ns": two_threads, "2 threads' ratio": one_thread / two_threads})
    mean = statistics.geometric_mean(row["ratio"] for row in rows)
    return print_table("Time per choice in idlaco's colonies", rows,
                       f"Geometric mean: {mean:.1f} times as fast on one core")


def compare_with_interference(bench):
    cases = {f"{blocks}, {reducers}": make_corner_settings(blocks, reducers) for blocks, reducers in CORNER_CASES}
    cases["pbdbp, cache"] = {**make_corner_settings(4, 20), "scheduler": "pbdbp", "hdfs.placement": "pbdbp",
                             "cache.fetches": 1, "cache.size": "4 GiB", "workload.input": "256 GiB",
                             "workload.rounds": 3}
    cases["reservations"] = {**make_corner_settings(4, 20), "scheduler": "bandwidth_aware", "workload.input": "256 GiB"}
    cases["faults"] = {**make_corner_settings(4, 20), **FAULTS, "speculation": "late", "faults.node_timeout": 10,
                       "workload.input": "256 GiB"}
    rows = []
    for name, case in cases.items():
        runs = bench.run_fastest({**case, "cluster.interference": "random"})
        _, error, simgrid_seconds = bench.replay_in_simgrid(["Full", "Lazy"])
        bench.run({**case, "cluster.interference": "random", "engine.exact": True})
        rows.append({"case": name, "flows": int(runs.flows[0]), "ours/s": runs.cpu_time[0],
                     "ratio": simgrid_seconds / runs.cpu_time[0], "p99 error": error,
                     "exact worst error": bench.replay_in_simgrid(["Full"])[0]})
    return print_table("Against SimGrid with random interference", rows)


def run_soak(bench):
    for mode, scenario_count in [("invariants", 100_000), ("engines", 4000), ("forager", 20_000)]:
        print(f"\nSoak: {mode}", flush=True)
        first_seed = (bench.seed - 1) * scenario_count
        status = subprocess.run([bench.tool_directory / "soak", mode, str(first_seed), str(scenario_count)]).returncode
        # Status 1 means that soak found and printed violations.
        if status not in (0, 1):
            raise RuntimeError(f"soak {mode} ended with status {status}")


BENCHMARKS = {"simulator": compare_with_simgrid, "makespan": measure_makespan_error, "scale": measure_scaling,
              "colonies": measure_colonies, "interference": compare_with_interference, "soak": run_soak}
