import shlex
import sys
from pathlib import Path

import pytest

from workspace import TINY_SCENARIO


@pytest.mark.parametrize("method", ["install", "package"])
def test_installation_is_relocatable(workspace, method):
    build = Path(workspace.program).parent
    if not (build / "CPackConfig.cmake").exists():
        pytest.skip("needs $PHEROSWEEP to be in its build directory")
    if method == "install":
        workspace.call("cmake", "--install", build, "--prefix", workspace.directory / "first" / "pherosweep")
    else:
        workspace.call("cpack", "--config", build / "CPackConfig.cmake", "-B", workspace.directory / "packages")
        (workspace.directory / "first").mkdir()
        workspace.call("tar", "-xf", *workspace.directory.glob("packages/*.tar.gz"), "-C", "first")
    prefix = next((workspace.directory / "first").iterdir()).rename(workspace.directory / "moved prefix")
    workspace.program = prefix / "bin" / "pherosweep"
    for name in ("PHEROSWEEP", "PYTHONPATH"):
        workspace.environment.pop(name, None)
    workspace.environment["PATH"] = workspace.environment["PATH"].replace(f"{build}:", "")

    assert "to simulate" in workspace.call(workspace.program, "plan", prefix / "share/pherosweep/sweeps/example.yaml",
                                           "--seconds", 0.1)
    workspace.sweep_path.write_text(f"repeats: 2\nbase: {{{TINY_SCENARIO}}}")
    command = shlex.split(workspace.call(workspace.program, "plan", "sweep.yaml", "-o", "out.h5").splitlines()[-1])
    assert command[-3] == str(prefix / "share/pherosweep/slurm/sweep.sbatch")
    assert "Wrote 2 rows" in workspace.call(*command[-3:])
    workspace.call(prefix / "bin" / "pherosweep-report", "out.h5")
    assert "<html" in (workspace.directory / "out.html").read_text()
    assert workspace.call(sys.executable, "-c", "import pherosweep; print(pherosweep.__file__)",
                          env={"PYTHONPATH": str(prefix / "lib/python3/dist-packages")}).startswith(str(prefix))
