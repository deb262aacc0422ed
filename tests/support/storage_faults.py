"""Injects write failures and corrupted bytes into a sweep's files, and checks that no wrong value is ever read."""

import collections
import itertools
import multiprocessing
import os
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np

# This sweep produces every table, and columns of every type.
SWEEP = """
repeats: 3
base: {cluster.racks: 2, cluster.hosts_per_rack: 4, cluster.vms: 6,
       workload: {rounds: 2, job: [{input: 1 GiB, count: 2}]}}
sweep: {scheduler: [fair, idlaco], engine.exact: [false, true]}
"""
ROW_COUNT = 12
TABLES = ("runs", "per_job", "per_round")
FAULT_MESSAGE = "injected a fault"
READ_TIMEOUT = 120


def build_fault_injector(directory):
    """Compile failing_filesystem.c, and return the environment that preloads it."""
    library = directory / "failing_filesystem.so"
    subprocess.run([os.environ.get("CC", "cc"), "-shared", "-fPIC", "-o", library,
                    Path(__file__).with_name("failing_filesystem.c"), "-ldl"], check=True)
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}


def run_program(workspace, *command, **options):
    """Return the exit status, the standard output and the standard error of the program."""
    with workspace.start(workspace.program, *command, stderr=subprocess.PIPE, **options) as process:
        try:
            output, errors = process.communicate(timeout=READ_TIMEOUT)
        finally:
            process.kill()
    return process.returncode, output, errors


def run_sweep(workspace, **options):
    return run_program(workspace, "run", "sweep.yaml", "-o", "out.h5", "--threads", 1, **options)


def restore_files(workspace, contents):
    """Make the results and the journal be exactly ``contents``, a dict of bytes by file name."""
    for path in workspace.directory.glob("out.h5*"):
        path.unlink()
    for name, data in contents.items():
        (workspace.directory / name).write_bytes(data)


def add_notes(path):
    with h5py.File(path, "r+") as file:
        file.attrs["note"] = "checked on Monday"
        file.create_group("notes").create_dataset("weights", data=np.arange(5.0), fletcher32=True)


def inject_write_faults(workspace, environment, mode, step=1):
    """Extend a sweep with a fault at every ``step``-th position of ``mode``. Return the number of positions."""
    workspace.sweep_path.write_text(SWEEP)
    workspace.run("--overwrite")
    expected = workspace.get_deterministic_columns()
    workspace.run("--overwrite", "--set", "repeats=1")
    add_notes(workspace.output_path)
    initial = {"out.h5": workspace.output_path.read_bytes()}
    for count, position in enumerate(itertools.count(1, step)):
        restore_files(workspace, initial)
        status, _, errors = run_sweep(workspace, env={**environment, mode: str(position)})
        if FAULT_MESSAGE not in errors:
            assert status == 0, errors
            return count
        assert status == 3 and "run again to resume" in errors, (position, status, errors)
        done_count = workspace.get_status()["done"]
        assert done_count >= 4 and not list(workspace.directory.glob("*.part")), position
        if "(100%)" in errors:
            assert done_count == ROW_COUNT and "out.h5.journal" in workspace.list_files(), position
        assert f"({done_count} already done)" in workspace.run()
        assert workspace.get_deterministic_columns() == expected and workspace.list_files() == ["out.h5",
                                                                                                "sweep.yaml"], position
        with h5py.File(workspace.output_path) as file:
            assert list(file["notes/weights"]) == [0, 1, 2, 3, 4]


def stop_before_last_snapshot(workspace, environment):
    """Leave every run of the sweep in the journal."""
    workspace.sweep_path.write_text(SWEEP)
    restore_files(workspace, {})
    assert run_sweep(workspace, env={**environment, "FAIL_RENAME": "2"})[0] == 3


def _send_tables(workspace, names, connection):
    tables = {}
    for table in names:
        try:
            rows = workspace.load_partial(table=table)
            tables[table] = (rows.to_csv(), repr(rows.attrs))
        except ValueError:
            tables[table] = None
    connection.send(tables)


def read_with_python(workspace, tables=TABLES):
    """Return each table and its attrs as text, or None if load() rejects it.

    The tables are loaded in a child process, since HDF5 may crash or hang on a corrupted file.
    """
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_send_tables, args=(workspace, tables, sender))
    process.start()
    sender.close()
    try:
        assert receiver.poll(READ_TIMEOUT), "load() hangs"
        return receiver.recv()
    finally:
        process.kill()
        process.join()


def read_with_every_command(workspace):
    """Return each reader's output, or None if it rejects the file. The last reader, ``run``, may rewrite the file."""
    results = {f"load {table}": value for table, value in read_with_python(workspace).items()}
    commands = [("status", "out.h5", "--json"), ("replay", "out.h5", "--run", 7, "-o", "replay"),
                *(("export", "out.h5", "--table", table) for table in TABLES),
                ("run", "sweep.yaml", "-o", "out.h5", "--threads", 1, "--set", "repeats=4")]
    for command in commands:
        status, output, errors = run_program(workspace, *command)
        assert status == 0 or (status == 2 and ("damaged" in errors or "not an HDF5 file" in errors)), (command, errors)
        results[command] = None if status else workspace.get_deterministic_columns() if command[0] == "run" else output
    return results


def corrupt_byte(data, generator):
    """Return a random position, and ``data`` with one bit or, with equal probability, random bits flipped there."""
    position = generator.randrange(len(data))
    mask = 1 << generator.randrange(8) if generator.random() < 0.5 else generator.randrange(1, 256)
    return position, data[:position] + bytes([data[position] ^ mask]) + data[position + 1:]


def corrupt_results(workspace, count, generator, is_edited):
    """Corrupt a byte of the results ``count`` times, and count the trials by outcome."""
    workspace.sweep_path.write_text(SWEEP)
    restore_files(workspace, {})
    workspace.run()
    if is_edited:
        add_notes(workspace.output_path)
    original = workspace.output_path.read_bytes()
    expected = read_with_every_command(workspace)
    assert None not in expected.values()
    outcomes = collections.Counter()
    for _ in range(count):
        position, corrupted = corrupt_byte(original, generator)
        restore_files(workspace, {"out.h5": corrupted})
        try:
            results = read_with_every_command(workspace)
        except (AssertionError, EOFError, subprocess.TimeoutExpired) as error:
            raise AssertionError(f"byte {position} changed to {corrupted[position]}") from error
        changed = [reader for reader, value in results.items() if value not in (None, expected[reader])]
        outcomes["silently changed" if changed else "refused" if None in results.values() else "unaffected"] += 1
    shutil.rmtree(workspace.directory / "replay")
    return outcomes


def corrupt_journal(workspace, environment, count, generator):
    """Corrupt a byte of the journal ``count`` times, and count the trials by outcome."""
    stop_before_last_snapshot(workspace, environment)
    original = {name: (workspace.directory / name).read_bytes() for name in ("out.h5", "out.h5.journal")}
    expected_lines = set(run_program(workspace, "export", "out.h5", "--with-journal")[1].splitlines())
    workspace.run()
    expected = workspace.get_deterministic_columns()
    outcomes = collections.Counter()
    for _ in range(count):
        restore_files(workspace, {**original, "out.h5.journal": corrupt_byte(original["out.h5.journal"], generator)[1]})
        lines = run_program(workspace, "export", "out.h5", "--with-journal")[1].splitlines()
        is_export_correct = ["pending" in line for line in lines if line not in expected_lines] == [True]
        status_output, resume_output = workspace.call(workspace.program, "status", "out.h5"), workspace.run()
        is_reported = "damaged record" in status_output and "damaged record" in resume_output
        has_lost_one = f"{ROW_COUNT - 1} done" in status_output and ": 1 run to simulate" in resume_output
        is_correct = (is_export_correct and is_reported and has_lost_one
                      and workspace.get_deterministic_columns() == expected)
        outcomes["one run lost, reported and redone" if is_correct else "wrong"] += 1
    return outcomes
