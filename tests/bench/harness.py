"""Runs the program and the reference implementations for the benchmarks."""

import math
import os
import signal
import subprocess
import time

import pherosweep
from workspace import ROOT, Workspace

SWEEP_DIRECTORY = ROOT / "sweeps"
TENFOLD_SIZE = {"cluster.racks": 100, "cluster.vms": 1000, "workload.input": "10 TiB"}
SIMGRID_OPTIONS = [
    "--cfg=network/model:CM02", "--cfg=network/crosstraffic:0", "--cfg=network/TCP-gamma:0",
    "--cfg=contexts/factory:raw", "--cfg=contexts/stack-size:64", "--cfg=contexts/guard-size:0",
    "--log=root.thres:critical",
]


def run_process(*command, **options):
    return subprocess.run([str(argument) for argument in command], check=True, text=True, capture_output=True,
                          **options)


class Bench:
    def __init__(self, build, directory, seed):
        self.program = build / "pherosweep"
        self.tool_directory = build / "tests" / "bench"
        self.directory = directory
        self.results_path = directory / "results.h5"
        self.seed = seed
        (directory / "sweeps").mkdir()
        self.workspace = Workspace(directory / "sweeps")
        self.workspace.program = self.program

    def run(self, settings, text="repeats: 1", threads=1, launcher=()):
        """Return the results, with the process's elapsed seconds and peak MB in their attrs."""
        sweep = self.directory / "sweep.yaml"
        sweep.write_text(text)
        self.results_path.unlink(missing_ok=True)
        overrides = [f"--set={name}={value}" for name, value in {"seed": self.seed, **settings}.items()]
        environment = {**os.environ, "OMP_NUM_THREADS": str(threads)} if threads else None
        start = time.perf_counter()
        result = run_process("time", "-f", "%M", *launcher, self.program, "run", sweep, "-o", self.results_path,
                             *overrides, env=environment)
        seconds = time.perf_counter() - start
        runs = pherosweep.load(self.results_path)
        runs.attrs.update(seconds=seconds, megabytes=int(result.stderr.split()[-1]) * 1024 / 1e6)
        return runs

    def load_per_job(self):
        return pherosweep.load(self.results_path, table="per_job")

    def run_fastest(self, settings, trial_count=5, **options):
        return self.run_interleaved(settings, trial_count=trial_count, **options)[0]

    def run_interleaved(self, *cases, trial_count=5, **options):
        """Return the fastest trial of each case. Trials are interleaved, since a shared machine's speed drifts."""
        rounds = [[self.run(case, **options) for case in cases] for _ in range(trial_count)]
        return [min(trials, key=lambda runs: runs.cpu_time.sum()) for trials in zip(*rounds)]

    def replay(self, row=0):
        run_process(self.program, "replay", self.results_path, "--run", row, "-o", self.directory / "replay")
        return self.directory / "replay"

    def replay_in_simgrid(self, modes, timeout=600):
        """Return the maximum and 99th-percentile error of row 0's flows, and the minimum CPU seconds over ``modes``.

        If no mode finishes within ``timeout`` seconds, the errors are NaN and the time is ``timeout``.
        """
        directory = self.replay()
        best = math.nan, math.nan, math.ceil(timeout)
        for mode in modes:
            try:
                fields = run_process(self.tool_directory / "simgrid_replay", directory, math.ceil(best[2]),
                                     *SIMGRID_OPTIONS, f"--cfg=network/optim:{mode}").stdout.split()[1:]
            except subprocess.CalledProcessError as error:
                if error.returncode != -signal.SIGPROF:
                    raise
            else:
                best = min(best, tuple(map(float, fields)), key=lambda trial: trial[2])
        return best
