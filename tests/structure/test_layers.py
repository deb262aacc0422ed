"""The layers that src/CMakeLists.txt declares, against the #include lines and the linked libraries."""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD_DIRECTORY = Path(os.environ.get("PHEROSWEEP_BUILD_DIRECTORY", ROOT / "build"))
MAX_FILES_PER_DIRECTORY = 32
LAYER_BY_LIBRARY_HEADER = {r"mpi\.h": "dispatch", r"(hdf5|H5).*": "results", r"yaml-cpp/.*": "sweep"}


@pytest.fixture(scope="module")
def layers():
    """Return the layer of each file, and the layers that each layer may include."""
    layer_by_file, visible_layers = {}, {}
    for line in (BUILD_DIRECTORY / "layers.tsv").read_text().splitlines():
        name, used_layers, files = line.split("\t")
        visible_layers[name] = {name}.union(*(visible_layers[used] for used in used_layers.split()))
        layer_by_file.update(dict.fromkeys(files.split(), name))
    return layer_by_file, visible_layers


def find_forbidden_includes(layers, file, source):
    layer_by_file, visible_layers = layers
    layer = layer_by_file[file]
    forbidden = []
    for header in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', source, re.MULTILINE):
        sibling = os.path.normpath(Path(file).parent / header)
        owner = layer_by_file.get(sibling, layer_by_file.get(header, layer))
        if owner not in visible_layers[layer] or any(re.fullmatch(pattern, header) and layer != user
                                                     for pattern, user in LAYER_BY_LIBRARY_HEADER.items()):
            forbidden.append(header)
    return forbidden


def test_every_source_file_belongs_to_a_layer(layers):
    files = {str(path.relative_to(ROOT / "src")) for path in (ROOT / "src").rglob("*.[ch]pp")}
    assert files - layers[0].keys() == set()


def test_every_file_includes_only_the_layers_that_its_layer_uses(layers):
    assert [(file, header) for file in layers[0]
            for header in find_forbidden_includes(layers, file, (ROOT / "src" / file).read_text())] == []


@pytest.mark.parametrize("file, header, is_allowed", [
    ("policies/registry.cpp", "model/view.hpp", True),
    ("policies/registry.cpp", "core/units.hpp", True),
    ("policies/registry.cpp", "model/state/job_table.hpp", False),
    ("policies/registry.cpp", "../model/state/job_table.hpp", False),
    ("policies/registry.cpp", "traces/trace.hpp", False),
    ("model/view.hpp", "model/yarn/resource_manager.hpp", False),
    ("model/yarn/resource_manager.hpp", "policies/registry.hpp", False),
    ("core/units.hpp", "engine/flow_path.hpp", False),
    ("scenario/provenance.cpp", "mpi.h", False),
    ("scenario/provenance.cpp", "hdf5.h", False),
])
def test_the_check_distinguishes_allowed_from_forbidden_includes(layers, file, header, is_allowed):
    assert find_forbidden_includes(layers, file, f'#include "{header}"\n') == ([] if is_allowed else [header])


@pytest.mark.parametrize("program, expected", [("tests/regression_tests", set()), ("pherosweep", {"mpi", "hdf5"})])
def test_a_program_that_only_simulates_links_neither_mpi_nor_hdf5(program, expected):
    libraries = subprocess.run(["ldd", BUILD_DIRECTORY / program], check=True, capture_output=True, text=True).stdout
    assert set(re.findall(r"^\s*lib(mpi|hdf5)", libraries, re.MULTILINE)) == expected


def test_no_directory_exceeds_the_file_limit():
    file_counts = Counter(path.parent for top in ("src", "tests", "analysis/pherosweep", "docs")
                          for path in (ROOT / top).rglob("*") if path.is_file() and path.suffix != ".pyc")
    assert {path: count for path, count in file_counts.items() if count > MAX_FILES_PER_DIRECTORY} == {}
