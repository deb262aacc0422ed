"""Benchmarks of stored results: failed writes, corrupted bytes, and the size and loading time of real rows."""

import random

import storage_faults
from reports import measure_loading
from tables import print_table

# Each of the 100 combinations is the default job, on the default cluster, with its own noise in every repeat.
REAL_ROWS = """
base: {workload.input: %s}
sweep:
  scheduler: [fair, fifo]
  cluster.disk: {from: 50 MB/s, to: 230 MB/s, count: 10}
  yarn.launch_delay: {from: 0.5, to: 2.5, count: 5}
"""


def measure_write_faults(bench):
    environment = storage_faults.build_fault_injector(bench.directory)
    print_table("A fault at every position in turn; each gave status 3, and the same command then the undisturbed bits",
                [{"mode": mode, "positions": storage_faults.inject_write_faults(bench.workspace, environment, mode)}
                 for mode in ("FAIL_WRITE", "LOSE_WRITES", "FAIL_SYNC", "FAIL_RENAME")])


def measure_corruption(bench, count=500):
    workspace, generator = bench.workspace, random.Random(bench.seed)
    environment = storage_faults.build_fault_injector(bench.directory)
    outcomes = {
        "results": storage_faults.corrupt_results(workspace, count, generator, is_edited=False),
        "results, edited with h5py": storage_faults.corrupt_results(workspace, count, generator, is_edited=True),
        "journal": storage_faults.corrupt_journal(workspace, environment, count, generator)}
    print_table(
        f"{count} single corrupted bytes in each file; no reader crashed or hung",
        [{"file": name, "outcome": outcome, "trials": trial_count} for name, counts in outcomes.items()
         for outcome, trial_count in counts.items()],
        "The edit adds a text attribute, which h5py stores without a checksum: those 17 bytes can change silently.")


def measure_file_size(bench, cases=(("1 TiB", 20), ("64 GiB", 200), ("1 GiB", 10_000))):
    workspace, rows = bench.workspace, []
    for input_size, repeats in cases:
        workspace.sweep_path.write_text(f"seed: {bench.seed}\nrepeats: {repeats}\n{REAL_ROWS % input_size}")
        workspace.run("--overwrite")
        row_count, seconds = measure_loading(workspace)
        rows.append({"input": input_size, "rows": row_count, "B/row": workspace.output_path.stat().st_size / row_count,
                     "load, least/s": min(seconds), "load, most/s": max(seconds)})
    print_table("Real rows of one job: the whole file's size, and loading every column in 3 new processes", rows)


BENCHMARKS = {"write_faults": measure_write_faults, "corruption": measure_corruption, "file_size": measure_file_size}
