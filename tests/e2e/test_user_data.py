"""Extending a results file to which a user has added data."""

import io
import os
import signal
import time

import h5py
import numpy as np
import pandas as pd
import pytest

import pherosweep
from workspace import TINY_SCENARIO, import_xarray


def run_sweep(workspace, text, *arguments, **options):
    workspace.sweep_path.write_text(f"base: {{{TINY_SCENARIO}, workload.job: [{{count: 2}}]}}\n{text}")
    return workspace.run(*arguments, **options)


def test_groups_attributes_links_and_the_mode_are_kept(workspace):
    run_sweep(workspace, "repeats: 2")
    with h5py.File(workspace.output_path, "r+") as file:
        file.attrs.update({"author": "Zoë", "weights": [1.5, 2.5], "tags": ["a", "bc"], "nothing": h5py.Empty("f")})
        file["makespan"].attrs["checked"] = True
        file["per_job"].attrs["note"] = np.bytes_("fixed")
        file["notes/deep/table"] = np.array([(1, 2.5)], dtype="i4,f8")
        file.create_dataset("notes/grid", (9, 9), "i2", chunks=(2, 4), maxshape=(None, 9), compression="gzip")[3, 8] = 6
        file.create_dataset("notes/packed", data=np.zeros(999), compression="lzf")
        file.create_dataset("notes/texts", data=["a", "bc"], dtype=h5py.string_dtype(), chunks=(1,))
        file["notes/deep"].attrs["depth"] = 2
        file["notes/x"], file["notes/y"], file["three"], file["scalar"] = [1, 2, 3], [4, 5, 6], [7, 8, 9], 4
        file["notes/x"].make_scale("x")
        file["notes/y"].dims[0].attach_scale(file["notes/x"])
        file["alias"], file["outside"] = h5py.SoftLink("/makespan"), h5py.ExternalLink("other.h5", "/data")
    workspace.output_path.chmod(0o600)
    for repeats in (3, 5):
        assert len(workspace.load()) < repeats and workspace.get_status()["state"] == "finished"
        run_sweep(workspace, f"repeats: {repeats}")
        assert workspace.output_path.stat().st_mode & 0o777 == 0o600
        with h5py.File(workspace.output_path) as file:
            assert (file.attrs["author"], list(file.attrs["weights"])) == ("Zoë", [1.5, 2.5])
            assert list(file.attrs["tags"]) == ["a", "bc"] and file.attrs["nothing"] == h5py.Empty("f")
            assert file["makespan"].attrs["checked"] and file["per_job"].attrs["note"] == b"fixed"
            assert file["notes/deep/table"][0].tolist() == (1, 2.5) and file["notes/deep"].attrs["depth"] == 2
            assert list(file["notes/y"].dims[0][0]) == [1, 2, 3] and file["scalar"][()] == 4
            assert file["notes/grid"][3, 8] == file["notes/grid"][:].sum() == 6 and not file["notes/packed"][:].any()
            assert file["notes/grid"].maxshape == (None, 9) and list(file["notes/texts"]) == [b"a", b"bc"]
            assert len(file["alias"]) == file.attrs["repeats"] == repeats
            assert file.get("outside", getlink=True).filename == "other.h5"
            assert list(file["three"]) == [7, 8, 9] and "three" not in workspace.load()


def test_added_columns_follow_their_rows(workspace):
    # Rows that differ in aco.ants share a simulation, but must keep their own values of the added columns.
    run_sweep(workspace, "repeats: 2\nsweep: {split.blocks: [1, 2], aco.ants: [4, 8]}")
    with h5py.File(workspace.output_path, "r+") as file:
        file["score"], file["is_good"] = np.arange(8.0), np.arange(8) % 3 == 0
        file["label"] = np.array([f"row {row}" for row in range(8)], dtype=h5py.string_dtype())
        file["code"] = np.array([f"c{row}" for row in range(8)], dtype="S2")
        file.create_dataset("rank", data=np.arange(8, dtype="i1"), fillvalue=-1).attrs["units"] = "1"
        file["extra/pairs"] = np.arange(16, dtype="f4").reshape(8, 2)
        file["extra/pairs"].dims[0].attach_scale(file["run"])
        file["per_job/cost"] = np.arange(16.0)
    run_sweep(workspace, "repeats: 3\nsweep: {aco.ants: [8, 4], split.blocks: [3, 2, 1]}")

    stored_rows = np.array([-1, -1, -1, 6, 7, -1, 2, 3, -1, -1, -1, -1, 4, 5, -1, 0, 1, -1])
    scores = np.where(stored_rows < 0, np.nan, stored_rows)
    runs = workspace.load()
    np.testing.assert_array_equal(runs.score, scores)
    assert list(runs["rank"]) == list(stored_rows) and runs.attrs["units"]["rank"] == "1"
    assert list(runs.is_good) == [row in (0, 3, 6) for row in stored_rows]
    assert list(runs.label) == [f"row {row}" if row >= 0 else "" for row in stored_rows]
    assert list(runs.code) == [f"c{row}" if row >= 0 else "" for row in stored_rows]
    pairs = np.stack([2 * scores, 2 * scores + 1], axis=1)
    np.testing.assert_array_equal(workspace.load(table="per_job").cost, pairs.ravel())
    with h5py.File(workspace.output_path) as file:
        np.testing.assert_array_equal(file["extra/pairs"], pairs)
    exported = pd.read_csv(io.StringIO(workspace.call(workspace.program, "export", "out.h5")),
                           float_precision="round_trip", converters={"error": str, "label": str, "code": str})
    pd.testing.assert_frame_equal(exported, runs, check_dtype=False)
    assert len(pherosweep.summarize(runs, "makespan", "split.blocks")) == 3


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_xarray_opens_an_extended_file_with_an_added_column(workspace, engine):
    xarray = import_xarray(engine)
    run_sweep(workspace, "repeats: 2")
    with h5py.File(workspace.output_path, "r+") as file:
        file["score"] = [1.0, 2.0]
        file["score"].dims[0].attach_scale(file["run"])
    run_sweep(workspace, "repeats: 3")
    with xarray.open_dataset(workspace.output_path, engine=engine) as data:
        np.testing.assert_array_equal(data["score"].sel(run=[1, 2]), [2, np.nan])
    np.testing.assert_array_equal(pherosweep.load_dataset(workspace.output_path).score, [1, 2, np.nan])


def add_column(file):
    file["score"] = [1.0, 2.0]


def add_axis_attribute(file):
    file["aco.ants"].attrs["note"] = "unread"


def add_reference(file):
    file.attrs["best"] = file["makespan"].ref


def add_lzf_column(file):
    file.create_dataset("score", data=[1.0, 2.0], compression="lzf")


def add_cycle(file):
    file["notes/loop"] = file.create_group("notes")


@pytest.mark.parametrize("edit, text, reason", [
    (add_column, "repeats: 2\nsweep: {aco.ants: [4]}", "rows that this sweep would drop"),
    (add_column, "sweep: {aco.ants: [4, 8]}\ncases: {score: {a: {}, b: {}}}", "has a column of that name"),
    (add_axis_attribute, "repeats: 2", "has no column 'aco.ants'"),
    (add_reference, "repeats: 2", "object references"),
    (add_lzf_column, "repeats: 2", "needs a filter"),
    (add_cycle, "repeats: 2", "cycle"),
])
def test_data_that_cannot_be_preserved_is_rejected(workspace, edit, text, reason):
    run_sweep(workspace, "sweep: {aco.ants: [4, 8]}")
    with h5py.File(workspace.output_path, "r+") as file:
        edit(file)
    before = workspace.output_path.read_bytes()
    assert reason in run_sweep(workspace, text, "--rerun-stale", expected_status=2)
    assert workspace.output_path.read_bytes() == before and workspace.list_files() == ["out.h5", "sweep.yaml"]


def test_note_added_while_the_sweep_runs_is_kept(workspace):
    workspace.sweep_path.write_text("repeats: 5000")
    with workspace.start_until(lambda: workspace.get_status()["done"] > 0, "--threads", 1) as process:
        try:
            # The process is suspended between two snapshots, so that it does not replace the file during the edit.
            while True:
                process.send_signal(signal.SIGSTOP)
                os.waitpid(process.pid, os.WUNTRACED)
                if "out.h5.part" not in workspace.list_files():
                    break
                process.send_signal(signal.SIGCONT)
                time.sleep(0.01)
            with h5py.File(workspace.output_path, "r+") as file:
                file.attrs["note"] = "added meanwhile"
        finally:
            process.send_signal(signal.SIGCONT)
            process.terminate()
        process.communicate()
    assert process.returncode == 3 and workspace.load_partial().attrs["file"]["note"] == "added meanwhile"
