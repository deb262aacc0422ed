"""Compatibility with files that release 0.4.0 wrote.

The archive has a sweep that was stopped with 8 of its 12 runs only in the journal, the same sweep after resuming, and
that release's export of each table of the resumed sweep.
"""

import io
import shutil

import h5py
import pandas as pd
import pytest

import pherosweep
from workspace import FIXTURE_DIRECTORY

TABLES = ("runs", "per_job", "per_round")


@pytest.fixture(autouse=True)
def unpack_files(workspace):
    shutil.unpack_archive(FIXTURE_DIRECTORY / "release-0.4.0.tar.xz", workspace.directory)


@pytest.mark.parametrize("table", TABLES)
def test_every_value_of_the_file_and_of_the_journal_is_read(workspace, table):
    expected = (workspace.directory / f"{table}.csv").read_text()
    assert workspace.call(workspace.program, "export", "finished.h5", "--table", table) == expected
    assert workspace.call(workspace.program, "export", "stopped.h5", "--table", table, "--with-journal") == expected
    rows = pd.read_csv(io.StringIO(expected), float_precision="round_trip", converters={"error": str})
    loaded = pherosweep.load(workspace.directory / "finished.h5", table)
    pd.testing.assert_frame_equal(loaded[rows.columns], rows, check_dtype=False, check_exact=True)


def test_journal_is_counted_and_kept_until_rerun_stale(workspace):
    workspace.output_path = workspace.directory / "stopped.h5"
    before = workspace.read_files()
    assert workspace.get_status() == {"state": "stopped", "rows": 12, "done": 12, "failed": 0, "left": 0, "dropped": 0}
    assert "The journal has 8 rows that" in workspace.call(workspace.program, "export", "stopped.h5")
    assert "12 stale runs" in workspace.run(expected_status=2)
    assert workspace.read_files() == before
    assert "12 runs to simulate (12 stale)" in workspace.run("--rerun-stale")
    assert workspace.load().cross_rack_bytes.notna().all() and "stopped.h5.journal" not in workspace.list_files()


def test_corrupted_journal_record_loses_one_run(workspace):
    workspace.output_path = workspace.directory / "stopped.h5"
    journal = workspace.directory / "stopped.h5.journal"
    contents = bytearray(journal.read_bytes())
    contents[len(contents) // 2 + 17] ^= 4  # In the size of the seventh record's metrics.
    journal.write_bytes(contents)
    output = workspace.call(workspace.program, "status", "stopped.h5")
    assert "11 done" in output and "1 damaged record" in output
    assert "1 damaged record" in workspace.get_status()["warnings"][0]


def test_rerun_stale_keeps_user_attributes_and_adds_nothing_else(workspace):
    workspace.run()
    with h5py.File(workspace.directory / "finished.h5", "r+") as file:
        file.attrs["note"] = "from last year"
    workspace.call(workspace.program, "run", "sweep.yaml", "-o", "finished.h5", "--rerun-stale")
    with h5py.File(workspace.directory / "finished.h5") as file, h5py.File(workspace.output_path) as fresh:
        assert set(file.attrs) == {*fresh.attrs, "note"} and list(file) == list(fresh)
