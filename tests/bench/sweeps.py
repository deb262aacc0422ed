"""Benchmarks of whole sweeps: dispatch and storage overhead, load balance, and work lost by a kill."""

import importlib.util
import random
import re
import resource
import sys
import time
from pathlib import Path

import pandas as pd

import kill_injection
from tables import print_table
from workspace import TINY_SCENARIO

MILLION_RUN_SWEEPS = {
    "repeats": "repeats: 1000000",
    "grid": """sweep:
  cluster.disk: {from: 1 MB/s, to: 100 MB/s, count: 100}
  cluster.nic: {from: 1 MB/s, to: 100 MB/s, count: 100}
  yarn.launch_delay: {from: 0.01, to: 1, count: 100}""",
    "sample": """sample:
  method: sobol
  count: 1000000
  ranges: {cluster.disk: [1 MB/s, 100 MB/s], yarn.launch_delay: [0, 1], scheduler: [fair, fifo]}""",
}

SHORT_CASES = ", ".join(f"short{size}: {{workload.input: {size} GiB}}" for size in range(100, 300))
UNEVEN_SWEEPS = {
    "by size": "repeats: 400\nsweep: {workload.input: [8 GiB, 100 GiB, 2 TiB]}",
    "few long": f"repeats: 5\ncases: {{size: {{{SHORT_CASES}, long: {{workload.input: 100 TiB}}}}}}",
    # With two replicas the colonies find a perfect tour at once, so the runs that look larger are the short ones.
    "misjudged": """
base: {workload: {input: 4 GiB, reducers: 0}, scheduler: idlaco, aco.iterations: 3000, cluster.vms: 10}
sweep: {hdfs.replication: [2, 1], yarn.launch_delay: {from: 0, to: 1, count: 1500}}""",
}

FUTURES_SCRIPT = """
import time
from mpi4py.futures import MPIPoolExecutor
if __name__ == "__main__":
    with MPIPoolExecutor() as pool:
        list(pool.map(abs, range(100)))
        start = time.perf_counter()
        list(pool.map(abs, range(20000)))
        print(1e6 * (time.perf_counter() - start) / 20000)
"""


def time_sweep(workspace, *arguments, **options):
    """Run the sweep. Return its elapsed seconds, the CPU seconds of all its processes, and their peak memory in MB."""
    output = workspace.call("time", "-f", "\n%e %U %S %M", *workspace.make_run_command(*arguments, **options))
    elapsed, user, system, kibibytes = (float(field) for field in output.split()[-4:])
    return elapsed, user + system, kibibytes * 1024 / 1e6


def measure_dispatch(bench):
    text = "repeats: 60\nsweep: {split.blocks: [1, 2, 4, 8], scheduler: [fair, idlaco]}"
    launch_modes = {"alone, 1 thread": {}, "alone, all cores": {"threads": None},
                    "mpirun -np 2": {"threads": None, "launcher": ["mpirun", "-np", 2]}}
    seconds = {mode: min(bench.run({}, text, **options).attrs["seconds"] for _ in range(2))
               for mode, options in launch_modes.items()}
    return print_table("A sweep of 480 runs, from start to exit",
                       [{"launched": mode, "s": elapsed, "ratio": seconds["alone, 1 thread"] / elapsed}
                        for mode, elapsed in seconds.items()])


def measure_million_runs(bench):
    workspace, seed = bench.workspace, bench.seed
    rows = []
    for shape, text in MILLION_RUN_SWEEPS.items():
        workspace.sweep_path.write_text(f"seed: {seed}\nbase: {{{TINY_SCENARIO}}}\n{text}")
        for ranks in (None, 2):
            workspace.output_path.unlink(missing_ok=True)
            elapsed, cpu, megabytes = time_sweep(workspace, ranks=ranks)
            rows.append({"shape": shape, "ranks": ranks or 1,
                         "elapsed/s": elapsed, "overhead/us": cpu - workspace.load().cpu_time.sum(),
                         "peak MB": megabytes, "file MB": workspace.output_path.stat().st_size / 1e6,
                         "resume/s": time_sweep(workspace, ranks=ranks)[0]})
    futures_time = "needs mpi4py"
    if importlib.util.find_spec("mpi4py"):
        script = workspace.directory.parent / "peer.py"
        script.write_text(FUTURES_SCRIPT)
        output = workspace.call("mpirun", "-np", 2, sys.executable, "-m", "mpi4py.futures", script)
        futures_time = f"{float(output):.0f} us"
    print_table("A million tiny runs; overhead is all CPU time outside the simulations, per run", rows,
                f"An empty task in mpi4py.futures: {futures_time}")


def measure_load_balance(bench):
    workspace, seed = bench.workspace, bench.seed
    rows = []
    for shape, text in UNEVEN_SWEEPS.items():
        workspace.sweep_path.write_text(f"seed: {seed}\n{text}")
        planned = re.search(r"([\d.]+) core-hours", workspace.call(workspace.program, "plan", workspace.sweep_path))[1]
        elapsed, _, _ = time_sweep(workspace, "--overwrite", ranks=2)
        times = workspace.load().cpu_time
        rows.append({"shape": shape, "runs": len(times), "longest/shortest": round(times.max() / times.min()),
                     "elapsed/s": elapsed, "busy/%": 100 * times.sum() / (2 * elapsed),
                     "plan/true": 3600 * float(planned) / times.sum()})
    return print_table("Uneven runs on two ranks, from start to exit", rows)


def measure_master(bench):
    workspace, seed = bench.workspace, bench.seed
    rows = []
    for ranks, text in [(2, f"repeats: 1000000\nbase: {{{TINY_SCENARIO}}}"),
                        (32, f"repeats: 1000000\nbase: {{{TINY_SCENARIO}}}"),
                        (32, "repeats: 8000\nbase: {workload.input: 32 GiB}"), (32, "repeats: 600")]:
        workspace.sweep_path.write_text(f"seed: {seed}\n{text}")
        with workspace.start(*workspace.make_run_command("--overwrite", ranks=ranks)) as process:
            cpu_microseconds = []
            for line in process.stdout:
                if "to simulate" in line or "(100%)" in line:
                    master_pid = kill_injection.find_rank_pids(process.pid)[0]
                    cpu_microseconds.append(
                        int(Path(f"/proc/{master_pid}/task/{master_pid}/schedstat").read_text().split()[0]) / 1e3)
        times = workspace.load().cpu_time
        cost = (cpu_microseconds[1] - cpu_microseconds[0]) / len(times)
        rows.append({"ranks": ranks, "run/us": round(1e6 * times.mean()), "master/us": cost,
                     "runs/s": round(1e6 / cost)})
    return print_table("CPU time of the master's dispatching thread per run, with its polling and the journal", rows)


def measure_snapshots(bench):
    workspace, seed = bench.workspace, bench.seed
    rows = []
    for text in ("repeats: 1000", "repeats: 200000\nbase: {workload.input: 2 GiB}"):
        workspace.sweep_path.write_text(f"seed: {seed}\n{text}")
        with workspace.start(*workspace.make_run_command("--overwrite")) as process:
            is_writing = []
            while process.poll() is None:
                is_writing.append((workspace.directory / "out.h5.part").exists())
                time.sleep(0.003)
        rows.append(
            {"rows": workspace.get_status()["done"], "written": pd.Series(is_writing).astype(int).diff().eq(1).sum(),
             "share of the time/%": 100 * sum(is_writing) / len(is_writing)})
    print_table("Writing the HDF5 file, the first and the last time included", rows)


def measure_kill_losses(bench):
    workspace, seed = bench.workspace, bench.seed
    losses = pd.DataFrame(kill_injection.run_kill_test(workspace, kill_count=100, repeats=1200, max_delay=3,
                                                       generator=random.Random(seed)), columns=["victim", "lost"])
    print_table("Seconds of work lost per rank by a SIGKILL, start-up included; every end result was bit-identical",
                losses.groupby("victim").lost.agg(["count", "median", "max"]).reset_index())


def measure_limits(bench):
    workspace = bench.workspace
    axes = ("aco.ants", "aco.iterations", "aco.exchange", "workload.reducers")
    axis_range = "{from: 1, to: 1000}"
    rows = []
    aliases = "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
    for name, text in {
        "10^12 combinations": "sweep:\n" + "".join(f"  {axis}: {axis_range}\n" for axis in axes),
        "2^60 aliases": "a0: &a0 [1, 2]\n" + aliases,
    }.items():
        workspace.sweep_path.write_text(text)
        start = time.perf_counter()
        workspace.run(expected_status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9)))
        rows.append({"sweep": name, "refused after/s": time.perf_counter() - start})
    print_table("Sweeps past a limit, under a cap of 1 GB", rows)


BENCHMARKS = {"dispatch": measure_dispatch, "million": measure_million_runs, "balance": measure_load_balance,
              "master": measure_master, "snapshots": measure_snapshots, "killing": measure_kill_losses,
              "limits": measure_limits}
