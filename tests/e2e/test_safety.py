import resource

import h5py
import pytest

import job_histories


@pytest.mark.parametrize("text, expected", [
    ("base:\n  hdfs.replicaton: 3", ["sweep.yaml:2", "'hdfs.replicaton'", "did you mean 'hdfs.replication'"]),
    ("base:\n  cluster.disk: 100 MB", ["sweep.yaml:2", "'100 MB'", "MB/s"]),
    ("sweep:\n  hdfs.replication:\n  - 3\n  - 513", ["sweep.yaml:4", "'513'", "1 to 512"]),
    ("base: {workload.job: kmean}\nsweep: {cluster.vm_mix: [even, very_small]}", ["sweep.yaml:1", "fits no VM"]),
    ("# gr\xf6\xdfe\nrepeats: 1", ["line 1 is not UTF-8"]),
])
def test_bad_input_is_explained_and_touches_no_output(workspace, text, expected):
    workspace.sweep_path.write_text(text, encoding="latin-1")
    workspace.output_path.write_text("earlier results")
    output = workspace.run("--overwrite", expected_status=2)
    assert all(part in output for part in expected), output
    assert workspace.output_path.read_text() == "earlier results"
    assert workspace.list_files() == ["out.h5", "sweep.yaml"]


def test_unrelated_files_are_not_treated_as_output(workspace):
    workspace.output_path.write_text("notes")
    assert "--overwrite" in workspace.run(expected_status=2)
    assert workspace.output_path.read_text() == "notes"
    workspace.output_path = workspace.sweep_path
    assert "is an input" in workspace.run("--overwrite", expected_status=2)


ALIASES = "a0: &a0 [1, 2]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
RANGE = "{from: 1, to: 1000, step: 1}"


@pytest.mark.parametrize("text", [
    f"sweep: {{aco.ants: {RANGE}, aco.iterations: {RANGE}, aco.exchange: {RANGE}, workload.reducers: {RANGE}}}",
    ALIASES,
    "sweep: {aco.ants: &loop [*loop]}",
    "sweep: {aco.ants: [" + "1," * 2_000_000 + "]}",
], ids=["combinations", "aliases", "loop", "values"])
def test_sweep_over_a_limit_is_rejected_within_one_gigabyte(workspace, text):
    workspace.sweep_path.write_text(text)
    # The address sanitizer reserves terabytes.
    limits = resource.getrlimit(resource.RLIMIT_AS) if workspace.is_built_with("__asan_init") else (10**9, 10**9)
    output = workspace.run(expected_status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limits))
    assert "the limit of" in output
    assert workspace.list_files() == ["sweep.yaml"]


TRACE = "submit,input,shuffle,output\n0,1000,10,10\n"


def assert_rejected(workspace, reason, *command):
    before = {path: path.read_bytes() for path in workspace.directory.rglob("*") if path.is_file()}
    output = workspace.run_python(*command, expected_status=2) if command[0] == "-m" else workspace.call(
        workspace.program, *command, expected_status=2)
    assert reason in output
    assert {path: path.read_bytes() for path in workspace.directory.rglob("*") if path.is_file()} == before


@pytest.fixture
def populated_workspace(workspace):
    """A finished sweep with an included file, and a trace that has the name of one of replay's files."""
    (workspace.directory / "tasks.csv").write_text(TRACE)
    (workspace.directory / "site.yaml").write_text("base: {cluster.racks: 10}")
    (workspace.directory / "notes.csv").write_text("name,value\na,1\n")
    (workspace.directory / "link.csv").symlink_to("tasks.csv")
    workspace.sweep_path.write_text("include: site.yaml\nbase: {workload.trace: tasks.csv}")
    workspace.run()
    return workspace


def test_no_command_replaces_an_input(populated_workspace):
    for name in ("sweep.yaml", "site.yaml", "tasks.csv", "link.csv"):
        assert_rejected(populated_workspace, "is an input", "export", "out.h5", "-o", name)
        assert_rejected(populated_workspace, "is an input", "run", "sweep.yaml", "--overwrite", "-o", name)
    assert_rejected(populated_workspace, "is an input", "replay", "out.h5", "--run", 0, "-o", ".")


def test_no_command_replaces_a_file_of_another_kind(populated_workspace):
    h5py.File(populated_workspace.directory / "foreign.h5", "w").close()
    for name in ("notes.csv", "foreign.h5"):
        assert_rejected(populated_workspace, "replaces only results files",
                        "run", "sweep.yaml", "--overwrite", "-o", name)
    assert_rejected(populated_workspace, "is not a table from export", "export", "out.h5", "-o", "notes.csv")
    (populated_workspace.directory / "replay").mkdir()
    (populated_workspace.directory / "replay" / "timeline.json").write_text("{}")
    assert_rejected(populated_workspace, "is not a file from replay", "replay", "out.h5", "--run", 0, "-o", "replay")


def test_history_within_a_directory_of_inputs_is_not_replaced(workspace):
    (workspace.directory / "history").mkdir()
    events = job_histories.generate_events("job_1", [("MAP", "vm1", 6, 16, 1e8, 5)])
    (workspace.directory / "history" / "job.jhist").write_text(job_histories.encode_json(events))
    workspace.sweep_path.write_text("base: {workload.trace: history}")
    assert_rejected(workspace, "replaces only results files", "run", "sweep.yaml", "--overwrite", "-o",
                    "history/job.jhist")


@pytest.mark.parametrize("module, name", [("pherosweep.report", "page.html"), ("pherosweep.plot", "plot.svg")])
def test_python_commands_replace_only_their_own_output(populated_workspace, module, name):
    output = populated_workspace.directory / name
    output.write_text("<!DOCTYPE html><p>My own page</p>")
    assert_rejected(populated_workspace, "would be lost", "-m", module, "out.h5", "-o", name)
    output.write_bytes(populated_workspace.output_path.read_bytes())
    assert_rejected(populated_workspace, "holds results", "-m", module, name, "-o", name)
    output.unlink()
    populated_workspace.run_python("-m", module, "out.h5", "-o", name)
    output.chmod(0o600)
    populated_workspace.run_python("-m", module, "out.h5", "-o", name)
    assert output.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("contents", [b"Monday\n", b"Monday: ran the sweep again.\n" * 100, bytes(range(256)) * 9])
def test_unrelated_file_with_the_name_of_the_journal_is_untouched(workspace, contents):
    (workspace.directory / "notes.journal").write_bytes(contents)
    for options in ([], ["--overwrite"]):
        assert_rejected(workspace, "is not a journal", "run", "sweep.yaml", "-o", "notes", *options)


def test_unrelated_files_with_the_names_of_temporary_files_are_untouched(populated_workspace):
    paths = [populated_workspace.directory / name for name in ("out.h5.part", "out.csv.part")]
    for path in paths:
        path.write_text("chapter one")
    (populated_workspace.directory / "out.h5.journal").touch()
    # As left behind by a killed sweep.
    (populated_workspace.directory / "out.h5.1.part").write_bytes(populated_workspace.output_path.read_bytes()[:1000])
    populated_workspace.run("--set", "repeats=2")
    populated_workspace.call(populated_workspace.program, "export", "out.h5", "-o", "out.csv")
    contents = {path: path.read_text() for path in populated_workspace.directory.glob("*.part")}
    assert contents == dict.fromkeys(paths, "chapter one")
