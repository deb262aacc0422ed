"""Which source edits change the hashes that identify stored runs."""

import re
import shutil
import subprocess

import pytest

from workspace import ROOT

POLICIES = ["fair", "fifo", "capacity", "holistic", "idlaco", "forager", "least_work", "uniform"]


def compute_hashes(root):
    """Run the build's script, and return the hash of the model and of each file of policies."""
    subprocess.run(["cmake", f"-DROOT={root}", "-DVERSION=0", f"-DOUTPUT={root}/facts.hpp", "-P",
                    ROOT / "cmake" / "BuildFacts.cmake"], check=True)
    text = (root / "facts.hpp").read_text()
    return {"model": re.search(r"model_hash = (\w+)", text)[1],
            **dict(re.findall(r'"policies/(?:\w+/)*(\w+)\.cpp", (\w+)', text))}


@pytest.fixture
def root(tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "src")
    return tmp_path


def find_changed_hashes(root, path, names):
    before = compute_hashes(root)
    with path.open("a") as file:
        file.write("// edited\n")
    after = compute_hashes(root)
    return [name for name in ["model", *names] if before[name] != after[name]]


@pytest.mark.parametrize("path, expected", [
    ("policies/scheduling/fair.cpp", ["fair"]),
    ("policies/scheduling/forager/split_builder.cpp", ["forager"]),
    ("policies/scheduling/least_work/node_pool.cpp", ["least_work"]),
    ("policies/common/preemption.cpp", ["fair", "capacity"]),
    ("aco/assignment_problem.hpp", ["holistic", "idlaco", "forager"]),
    ("aco/ant_batch.cpp", ["holistic", "idlaco", "forager"]),
    ("policies/policy.hpp", ["model"]),
    ("engine/flow_network_solver.cpp", ["model"]),
    ("model/tasks/map_runner.cpp", ["model"]),
    ("model/metrics.def", ["model"]),
    ("sweep/planning/race.cpp", []),
    ("results/result_store.cpp", []),
])
def test_edit_changes_the_hashes_that_depend_on_it(root, path, expected):
    assert find_changed_hashes(root, root / "src" / path, POLICIES) == expected


@pytest.mark.parametrize("definition",
                         ["RunResult simulate_repeat(", "Scenario build_scenario(", "void set_policy_factories("])
def test_code_that_builds_a_run_is_in_every_identity(root, definition):
    [path] = [path for path in (root / "src").rglob("*.cpp") if f"\n{definition}" in path.read_text()]
    assert find_changed_hashes(root, path, POLICIES) == ["model"]


@pytest.mark.parametrize("definition", ["int compute_rank(int job) {", "int Ranking::get_rank() const {"])
def test_header_may_be_implemented_in_a_file_of_any_name(root, definition):
    directory = root / "src" / "policies"
    (directory / "mine.cpp").write_text('#include "policies/registry.hpp"\n#include "my_ranking.hpp"\n')
    (directory / "my_ranking.hpp").write_text("#pragma once\nint compute_rank(int job);\nclass Ranking {\n};\n")
    (directory / "elsewhere.cpp").write_text('#include "policies/my_ranking.hpp"\n'
                                             f'#include "policies/ordered_scheduler.hpp"\n{definition}\n}}\n')
    assert find_changed_hashes(root, directory / "elsewhere.cpp", [*POLICIES, "mine"]) == ["mine"]
