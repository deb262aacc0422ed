"""The Python package installed with pip, and used as in the tutorial."""

import importlib.util
import os
import re
import shutil
import sys
import zipfile

import pytest

from report_pages import ParsedPage
from workspace import PYTHON_ENVIRONMENT


@pytest.mark.skipif(not all(map(importlib.util.find_spec, ("pip", "wheel"))), reason="needs pip, setuptools and wheel")
def test_wheel_contains_every_module_and_works_outside_the_checkout(workspace, finished_sweep):
    shutil.copytree(workspace.root / "analysis", workspace.directory / "source",
                    ignore=shutil.ignore_patterns(".*", "build"))
    pip, offline = [sys.executable, "-m", "pip"], ["--no-index", "--no-deps", "--disable-pip-version-check"]
    workspace.call(*pip, "wheel", *offline, "--no-build-isolation", "./source")
    project = workspace.root / "analysis"
    sources = {path.relative_to(project).as_posix() for path in project.glob("pherosweep/**/*.py")}
    [wheel] = workspace.directory.glob("pherosweep-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if name.endswith(".py")} == sources
    shutil.rmtree(workspace.directory / "source")
    workspace.call(*pip, "install", *offline, "--target", "site", wheel)
    assert all((workspace.directory / "site" / path).exists() for path in [*sources, "pherosweep/py.typed"])

    workspace.call("site/bin/pherosweep-report", finished_sweep.output_path, "-o", "page.html",
                   env={"PYTHONPATH": "site"})
    assert "Lowest job latency" in ParsedPage(
        (workspace.directory / "page.html").read_text(encoding="utf-8")).sections["answer"]


def test_tutorial_code_runs_and_prints_the_documented_table(workspace):
    text = (workspace.root / "docs" / "tutorial.md").read_text(encoding="utf-8")
    blocks = {language: "".join(re.findall(f"```{language}\n(.*?)```", text, re.DOTALL))
              for language in ("yaml", "sh", "python")}
    (workspace.directory / "splits.yaml").write_text(blocks["yaml"])
    report_function = f'pherosweep-report() {{ "{sys.executable}" -m pherosweep.report "$@"; }}\n'
    workspace.call("bash", "-ec", report_function + blocks["sh"], env={
        "PATH": f"{os.path.dirname(workspace.program)}:{os.environ['PATH']}", **PYTHON_ENVIRONMENT})
    output = workspace.run_python("-W", "error::UserWarning", "-c", blocks["python"])

    assert {"splits.html", "splits.pdf", "splits.tex", "timeline.png"} <= set(workspace.list_files())
    documented_rows = [line for line in text.splitlines() if line.startswith("| ")]
    assert [line.split("|")[1:3] for line in output.splitlines() if line] == [line.split("|")[1:3]
                                                                              for line in documented_rows]
    assert documented_rows[0] in output
