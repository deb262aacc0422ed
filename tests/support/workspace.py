"""Runs the program in a temporary directory, for the end-to-end tests and the benchmarks."""

import json
import os
import subprocess
import sys
import time
import warnings
from pathlib import Path

import pandas as pd

import pherosweep

ROOT = Path(__file__).parents[2]
FIXTURE_DIRECTORY = ROOT / "tests" / "e2e" / "data"
# Public traces, which are not part of the repository.
DATA_DIRECTORY = Path(os.environ.get("PHEROSWEEP_DATA", ROOT.parent / "shared" / "data"))
PYTHON_ENVIRONMENT = {"PYTHONPATH": str(ROOT / "analysis")}

# A run of this scenario takes microseconds.
TINY_SCENARIO = ("cluster.racks: 1, cluster.hosts_per_rack: 2, cluster.vms: 3, cluster.masters: 0, "
                 "cluster.vm_mix: small, workload.input: 128 MiB, workload.reducers: 0")

SMALL_SWEEP = """
repeats: 2
base: {cluster.racks: 3, cluster.hosts_per_rack: 8, cluster.vms: 20, workload.input: 64 GiB}
sweep:
  split.blocks: [1, 4]
  cluster.vm_mix: [even, {small: 3, extra_large: 1}]
  aco.ants: [8, 40]
cases:
  system:
    plain: {scheduler: fair}
    ants: {scheduler: idlaco, aco.alpha: 1.5}
"""


def import_xarray(engine):
    """Return the module xarray, or skip the test if it or its backend ``engine`` is not installed."""
    import pytest

    xarray = pytest.importorskip("xarray")
    if engine not in xarray.backends.list_engines():
        pytest.skip(f"{engine} is not installed")
    return xarray


class Workspace:
    """A directory in which to run the program on sweep.yaml, with the output out.h5."""

    root = ROOT
    program = os.environ.get("PHEROSWEEP", str(ROOT / "build" / "pherosweep"))

    def __init__(self, directory):
        self.directory = directory
        self.sweep_path = directory / "sweep.yaml"
        self.output_path = directory / "out.h5"
        self.sweep_path.write_text(SMALL_SWEEP)
        # Inside a Slurm job, the tests would otherwise spread over its nodes.
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith(("SLURM_", "OMP_"))}
        self.environment.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
                                OMPI_MCA_btl_tcp_if_include="lo", OMPI_MCA_oob_tcp_if_include="lo")

    def start(self, *command, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL, **options}
        return subprocess.Popen([str(argument) for argument in command], cwd=self.directory, text=True,
                                env={**self.environment, **(env or {})}, **options)

    def is_built_with(self, library):
        return library.encode() in Path(self.program).read_bytes()

    def call(self, *command, expected_status=0, **options):
        """Run ``command``, assert that it exits with ``expected_status``, and return its stdout and stderr."""
        with self.start(*command, **options) as process:
            try:
                output, _ = process.communicate(timeout=600)
            finally:
                process.terminate()
        assert process.returncode == expected_status, output
        return output

    def make_run_command(self, *arguments, ranks=None):
        launcher = ["mpirun", "--oversubscribe", "-np", ranks] if ranks else []
        return [*launcher, self.program, "run", self.sweep_path.name, "-o", self.output_path.name, *arguments]

    def run(self, *arguments, ranks=None, **options):
        return self.call(*self.make_run_command(*arguments, ranks=ranks), **options)

    def replay(self, row, *arguments, **options):
        return self.call(self.program, "replay", self.output_path, "--run", row, "-o", "replay", *arguments, **options)

    def read_replay_table(self, name, **options):
        return pd.read_csv(self.directory / "replay" / f"{name}.csv", **options)

    def inspect(self, path, **options):
        return json.loads(self.call(self.program, "inspect", path, "--json", **options))

    def run_python(self, *arguments, **options):
        return self.call(sys.executable, *arguments, env=PYTHON_ENVIRONMENT, **options)

    def get_data_path(self, name):
        """Return the path ``name`` in the directory of public traces, or skip the test if it does not exist."""
        import pytest

        path = DATA_DIRECTORY / name
        if not path.exists():
            pytest.skip(f"needs $PHEROSWEEP_DATA/{name}")
        return path

    def load(self, **options):
        return pherosweep.load(self.output_path, **options)

    def load_partial(self, **options):
        """Load results that may be incomplete, without warnings."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return self.load(**options)

    def get_status(self):
        return json.loads(self.call(self.program, "status", self.output_path, "--json"))

    def start_until(self, condition, *arguments, ranks=None):
        """Start the sweep, and return its process once the output file exists and ``condition()`` is true."""
        process = self.start(*self.make_run_command(*arguments, ranks=ranks))
        while not (self.output_path.exists() and condition()):
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.005)
        return process

    def get_deterministic_columns(self):
        """Return every column but timings, as exact strings. These must be equal between two executions."""
        return {(table, name): [repr(value) for value in rows[name]]
                for table in ("runs", "per_job") for rows in [self.load_partial(table=table)]
                for name, kind in rows.attrs["kind"].items() if kind != "timing"}

    def list_files(self):
        return sorted(path.name for path in self.directory.iterdir())

    def read_files(self):
        return {path: path.read_bytes() for path in self.directory.iterdir()}
