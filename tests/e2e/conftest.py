import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
sys.path[:0] = [str(ROOT / "analysis"), str(ROOT / "tests" / "support")]
pytest.register_assert_rewrite("workspace", "kill_injection", "storage_faults")

from workspace import Workspace  # noqa: E402


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def finished_sweep(tmp_path_factory):
    """A workspace with the results of SMALL_SWEEP from one process and one thread. Tests must not modify it."""
    shared_workspace = Workspace(tmp_path_factory.mktemp("finished"))
    shared_workspace.run_output = shared_workspace.run("--threads", 1)
    return shared_workspace
