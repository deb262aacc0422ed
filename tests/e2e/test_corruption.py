"""Failed writes and corrupted files. The benchmarks `write_faults` and `corruption` are the long versions."""

import os
import random
import re
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest

import storage_faults
from workspace import TINY_SCENARIO


@pytest.fixture(scope="module")
def fault_environment(tmp_path_factory):
    return storage_faults.build_fault_injector(tmp_path_factory.mktemp("injector"))


def flip_bits(path, position, mask=1):
    contents = bytearray(path.read_bytes())
    contents[position] ^= mask
    path.write_bytes(contents)


def assert_corruption_is_reported(workspace):
    before = workspace.output_path.read_bytes()
    with pytest.raises(ValueError, match="is damaged"):
        workspace.load()
    for command in (["status", "out.h5"], ["export", "out.h5"], ["replay", "out.h5", "--run", 0, "-o", "replay"],
                    ["run", "sweep.yaml", "-o", "out.h5"], ["run", "sweep.yaml", "-o", "out.h5", "--set", "repeats=3"]):
        assert "is damaged" in workspace.call(workspace.program, *command, expected_status=2)
    assert workspace.output_path.read_bytes() == before and workspace.list_files() == ["out.h5", "sweep.yaml"]


@pytest.mark.parametrize("mode, step", [("FAIL_WRITE", 97), ("LOSE_WRITES", 211), ("FAIL_SYNC", 1), ("FAIL_RENAME", 1)])
def test_failed_write_stops_the_sweep_and_loses_nothing(workspace, fault_environment, mode, step):
    assert storage_faults.inject_write_faults(workspace, fault_environment, mode, step) >= 2


@pytest.mark.parametrize("mode", ["FAIL_WRITE", "LOSE_WRITES", "FAIL_SYNC", "FAIL_RENAME"])
def test_failed_write_preserves_an_earlier_export_and_replay(workspace, finished_sweep, fault_environment, mode):
    for command in (["export", finished_sweep.output_path, "-o", "out.csv"],
                    ["replay", finished_sweep.output_path, "--run", 0, "-o", "."]):
        workspace.call(workspace.program, *command)
        before = workspace.read_files()
        status, _, errors = storage_faults.run_program(workspace, *command, env={**fault_environment, mode: "1"})
        assert status in (1, 2) and ".part" in errors
        assert workspace.read_files() == before


@pytest.mark.parametrize("is_edited", [False, True])
def test_random_corruption_of_the_results_changes_no_value(workspace, is_edited):
    outcomes = storage_faults.corrupt_results(workspace, 5, random.Random(1), is_edited)
    assert outcomes["refused"] > 0 and outcomes["silently changed"] == 0


def test_corrupted_journal_record_loses_one_run(workspace, fault_environment):
    outcomes = storage_faults.corrupt_journal(workspace, fault_environment, 4, random.Random(1))
    assert outcomes == {"one run lost, reported and redone": 4}


@pytest.mark.parametrize("is_edited", [False, True])
@pytest.mark.parametrize("target", ["metric", "header", "string", "attribute", "string length", "heap index"])
def test_one_flipped_bit_is_detected(workspace, finished_sweep, target, is_edited):
    shutil.copy(finished_sweep.output_path, workspace.output_path)
    if is_edited:
        storage_faults.add_notes(workspace.output_path)
    contents = workspace.output_path.read_bytes()
    with h5py.File(workspace.output_path) as file:
        identifier = contents.index(file["simulation"][5])
        position, mask = {"metric": (file["makespan"].id.get_chunk_info(0).byte_offset + 20, 1),
                          "header": (h5py.h5o.get_info(file["makespan"].id).addr + 30, 1),
                          "string": (identifier, 1),
                          "attribute": (contents.index(b"cluster.racks: 3") + 15, 1),
                          "string length": (identifier - 8, 32),  # The heap object then ends where the next one ends.
                          "heap index": (identifier - 15, 16)}[target]
    flip_bits(workspace.output_path, position, mask)
    assert_corruption_is_reported(workspace)
    workspace.run("--overwrite", "--set", "repeats=1")


def test_corrupted_index_of_links_or_attributes_crashes_no_reader(workspace, finished_sweep):
    shutil.copy(finished_sweep.output_path, workspace.output_path)
    storage_faults.add_notes(workspace.output_path)
    contents = workspace.output_path.read_bytes()
    # HDF5's fractal heaps and B-trees of links and attributes.
    for signature in re.finditer(b"FRHP|FHDB|BTLF", contents):
        workspace.output_path.write_bytes(contents)
        flip_bits(workspace.output_path, signature.start() + 8)
        storage_faults.read_with_python(workspace, ["runs"])
        assert storage_faults.run_program(workspace, "export", "out.h5")[0] in (0, 2)


def test_edits_through_hdf5_are_not_reported_as_corruption(workspace):
    workspace.sweep_path.write_text(f"repeats: 3000\nbase: {{{TINY_SCENARIO}}}\nsweep: {{scheduler: [fair, fifo]}}")
    workspace.run()
    generator = np.random.default_rng(1)
    labels = workspace.load().scheduler.to_numpy()
    for index, rows in enumerate([slice(0, 1), slice(5999, 6000), slice(100, 4000), slice(None), slice(None)]):
        labels[rows] = generator.choice(["a", "fair", "a much longer name"], len(labels[rows]))
        with h5py.File(workspace.output_path, "r+") as file:
            file["scheduler"][rows] = labels[rows]
            file.attrs["note"] = f"edit {index} of {file.attrs['sweep_name']}"
        assert list(workspace.load().scheduler) == list(labels) and workspace.get_status()["done"] == 6000


@pytest.mark.parametrize("simulation_id", ["", "12ab", "0123456789abcdeg"])
def test_malformed_simulation_id_is_reported_as_damage(workspace, finished_sweep, simulation_id):
    shutil.copy(finished_sweep.output_path, workspace.output_path)
    with h5py.File(workspace.output_path, "r+") as file:
        file["simulation"][0] = simulation_id
    before = workspace.output_path.read_bytes()
    assert "simulation id" in workspace.run("--set", "repeats=3", expected_status=2)
    assert workspace.output_path.read_bytes() == before


@pytest.mark.parametrize("kept_size", [0, 5, 100, 50_000, None])
def test_damaged_output_is_rebuilt_from_its_journal(workspace, fault_environment, kept_size):
    storage_faults.stop_before_last_snapshot(workspace, fault_environment)
    flip_bits(workspace.output_path, 3) if kept_size is None else os.truncate(workspace.output_path, kept_size)
    workspace.output_path.chmod(0o640)
    damaged = workspace.output_path.read_bytes()
    assert "to rebuild it" in workspace.call(workspace.program, "status", "out.h5", expected_status=2)
    assert "12 already done" in workspace.call(workspace.program, "plan", "sweep.yaml", "-o", "out.h5")
    output = workspace.run()
    assert "0 runs to simulate (12 already done)" in output and workspace.output_path.stat().st_mode & 0o777 == 0o640
    if damaged:
        assert "rebuilding it from its journal" in output
        assert (workspace.directory / "out.h5.damaged").read_bytes() == damaged
    rebuilt = workspace.get_deterministic_columns()
    workspace.run("--overwrite")
    assert workspace.get_deterministic_columns() == rebuilt


def test_every_column_has_hdf5s_checksum_and_compression(finished_sweep):
    with h5py.File(finished_sweep.output_path) as file:
        columns = [item for group in (file, file["per_job"]) for item in group.values() if item != file["per_job"]]
        assert len(columns) > 90 and all(column.fletcher32 and column.compression == "gzip" for column in columns)


def test_row_of_one_job_does_not_exceed_300_bytes(workspace):
    workspace.sweep_path.write_text("repeats: 1000\nbase: {workload.input: 16 GiB}\nsweep: {scheduler: [fair, fifo]}")
    workspace.run()
    assert workspace.load().energy.nunique() >= 900 and workspace.output_path.stat().st_size <= 300 * 2000


def test_decoding_a_verified_file_agrees_with_hdf5(workspace):
    labels = ["a", "eight ch", "nine char", "größe" * 5, "x" * 64]
    cases = ", ".join(f"{label}: {{workload.input: {128 << index} MiB}}" for index, label in enumerate(labels))
    workspace.sweep_path.write_text(f"repeats: 3500\nbudget.events: 30\nbase: {{{TINY_SCENARIO}}}\n"
                                    f"cases: {{size: {{{cases}}}, name: {{{'y' * 70}: {{}}, z: {{}}}}}}",
                                    encoding="utf-8")
    workspace.run(expected_status=1)
    decoded = {table: workspace.load_partial(table=table, parameters=True) for table in ("runs", "per_job")}
    assert set(decoded["runs"].status) == {"ok", "failed"} and set(decoded["runs"]["size"]) == set(labels)
    h5py.File(workspace.output_path, "r+").close()  # This removes the trailer, so that HDF5 reads the columns.
    for table, rows in decoded.items():
        pd.testing.assert_frame_equal(rows, workspace.load_partial(table=table, parameters=True), check_exact=True)
