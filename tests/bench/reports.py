"""Benchmarks of the Python package: loading and reporting a million rows, and type I error rates."""

import sys

import type_i_error
from sweeps import MILLION_RUN_SWEEPS
from tables import print_table
from workspace import PYTHON_ENVIRONMENT, TINY_SCENARIO

# No axis of this sweep is a condition, which maximises the report's work.
STUDY = """repeats: 10
sweep:
  scheduler: [fair, fifo, capacity, deadline]
  yarn.heartbeat: {from: 0.1, to: 2, count: 50}
  yarn.launch_delay: {from: 0, to: 2, count: 50}
  hdfs.block_size: {from: 64 MiB, to: 208 MiB, count: 10}"""

LOAD_SCRIPT = """
import time, pherosweep
start = time.perf_counter()
rows = len(pherosweep.load("out.h5"))
print(rows, time.perf_counter() - start)
"""


def measure_loading(workspace, trial_count=3):
    """Return the row count of the results, and the load time in each of ``trial_count`` new processes."""
    loads = [workspace.run_python("-c", LOAD_SCRIPT).split() for _ in range(trial_count)]
    return int(loads[0][0]), [float(seconds) for _, seconds in loads]


def measure_report(bench, trial_count=3):
    workspace, seed = bench.workspace, bench.seed
    rows = []
    for shape, text in {**MILLION_RUN_SWEEPS, "study": STUDY}.items():
        workspace.sweep_path.write_text(f"seed: {seed}\nbase: {{{TINY_SCENARIO}}}\n{text}")
        workspace.run("--overwrite")
        row_count, seconds = measure_loading(workspace, trial_count)
        elapsed, kibibytes = workspace.call("time", "-f", "\n%e %M", sys.executable, "-m", "pherosweep.report",
                                            "out.h5", env=PYTHON_ENVIRONMENT).split()[-2:]
        rows.append({"shape": shape, "rows": row_count, "file MB": workspace.output_path.stat().st_size / 1e6,
                     "load, least/s": min(seconds), "load, most/s": max(seconds), "report/s": float(elapsed),
                     "peak MB": round(int(kibibytes) * 1024 / 1e6),
                     "page MB": (workspace.directory / "out.html").stat().st_size / 1e6})
    print_table(f"Loading a million rows with every column, in {trial_count} new processes, "
                "and reporting them from start to exit",
                rows)


def measure_error_rates(bench, large_study_count=40_000, small_study_count=2000):
    seed = bench.seed
    rows = []
    for repeats in (3, 10, 30):
        rates = {
            "mean": type_i_error.measure_mean_miss_rate(large_study_count, repeats, seed),
            "mean, gaps": type_i_error.measure_mean_miss_rate(large_study_count, repeats, seed, missing_fraction=0.2),
            "pair": type_i_error.measure_comparison_error_rate(large_study_count, repeats, seed),
            "pair, gaps": type_i_error.measure_comparison_error_rate(large_study_count, repeats,
                                                                     seed, missing_fraction=0.2),
            "change": type_i_error.measure_change_miss_rate(large_study_count, repeats, seed),
            "ten pairs": type_i_error.measure_familywise_error_rate(small_study_count, repeats, seed),
            "uncorrected": type_i_error.measure_familywise_error_rate(small_study_count, repeats, seed, "none")}
        for systems in (2, 10):
            rates[f"winner of {systems}"], rates[f"ruled out of {systems}"] = type_i_error.measure_ranking_error_rates(
                small_study_count, repeats, seed, systems)
        rows.append({"repeats": repeats, **{name: 100 * rate for name, rate in rates.items()}})
    print_table(f"Percentage of wrong findings at a stated 5%, in {large_study_count:,} studies up to 'change' "
                f"and {small_study_count:,} after it", rows)


BENCHMARKS = {"report": measure_report, "findings": measure_error_rates}
