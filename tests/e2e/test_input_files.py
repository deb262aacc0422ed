import shutil

import pytest

import job_histories
from workspace import FIXTURE_DIRECTORY

INPUTS = FIXTURE_DIRECTORY / "inputs"


@pytest.mark.parametrize("name, expected", [
    ("camel-case-header.csv", {"input_bytes": 300e6, "reduces": 5, "submit_span": 90}),
    ("reordered-columns.csv", {"first_submit": 0, "submit_span": 90, "input_bytes": 21 * 2**30}),
    ("reordered-text-columns.csv", {"first_submit": 0, "submit_span": 90, "input_bytes": 170e9}),
    ("swim-units-in-header.csv", {"format": "swim", "input_bytes": 170e9, "shuffle_bytes": 12e9, "output_bytes": 6e9}),
    ("no-seconds.csv", {"submit_span": 900}),
    ("decimal-comma.csv", {"input_bytes": 11.5e9}),
    ("slash-dates.csv", {"submit_span": 900}),
    ("epoch-milliseconds.csv", {"first_submit": 0, "submit_span": 90}),
])
def test_inspect_reports_the_totals_of_a_table(workspace, name, expected):
    report = workspace.inspect(INPUTS / name)
    assert {key: report[key] for key in expected} == expected


@pytest.mark.parametrize("name, message", [
    ("three-jobs.swf", "Standard Workload Format"),
    ("spark-event-log.json", "Spark event log"),
    ("sls-synth.json", "SLS's synthetic generator"),
])
def test_unsupported_format_is_named(workspace, name, message):
    assert message in workspace.call(workspace.program, "inspect", INPUTS / name, expected_status=2)


@pytest.mark.parametrize("name, cause, original, advice, expected_span", [
    ("past-midnight.csv", "pass midnight", "00:01:00", "24:01:00", 180),
    ("serial-dates.csv", "serial dates", "submit", "submit (days)", 81000),
])
def test_advice_for_ambiguous_times_gives_the_right_span(workspace, name, cause, original, advice, expected_span):
    message = workspace.call(workspace.program, "inspect", INPUTS / name, expected_status=2)
    assert cause in message and advice in message
    (workspace.directory / name).write_text((INPUTS / name).read_text().replace(original, advice))
    assert workspace.inspect(name)["submit_span"] == expected_span


def run_on_one_node(workspace, trace_name, *options):
    shutil.copy(INPUTS / "one-node.yaml", workspace.sweep_path)
    workspace.run("--overwrite", f"--set=workload.trace={INPUTS / trace_name}", *options)
    return workspace.load().makespan[0]


def test_sls_container_memory_limits_the_concurrent_tasks(workspace):
    assert run_on_one_node(workspace, "sls-container-memory.json") == pytest.approx(205.5, abs=0.05)


def test_sls_tasks_have_their_duration_memory_and_request_delay(workspace):
    assert workspace.inspect(INPUTS / "sls-duration.json")["task_seconds"] == 2 * 50
    # Launches and heartbeats add a few seconds. A worker of 8 GiB runs both tasks at once, and one of 7 GiB in turn.
    assert 30 + 50 < run_on_one_node(workspace, "sls-duration.json") < 30 + 50 + 6
    smaller_worker = "--set=cluster.flavours={worker: {vcpus: 8, memory: 7 GB}}"
    assert 30 + 100 < run_on_one_node(workspace, "sls-duration.json", smaller_worker) < 30 + 100 + 8


def run_with_interference(workspace, path, *options):
    workspace.sweep_path.write_text("base: {workload.input: 8 GiB, cluster.disk: 40 MB/s}")
    workspace.run("--overwrite", f"--set=cluster.interference={path}", *options)
    return workspace.load().makespan[0]


def test_every_iostat_format_matches_the_reference(workspace):
    reference = INPUTS / "iostat-reference.txt"
    expected = run_with_interference(workspace, reference)
    for name in ["iostat-ja_JP.txt", "iostat-zh_CN.txt"]:
        assert run_with_interference(workspace, INPUTS / name) == expected
    assert run_with_interference(workspace, INPUTS / "iostat-no-times.txt",
                                 "--set=interference.interval=5 s") == expected

    # These two files have no CPU report, so they are compared with the reference minus its CPU report.
    lines = [line for line in reference.read_text().splitlines() if "avg-cpu" not in line and "84.00" not in line]
    (workspace.directory / "disks.txt").write_text("\n".join(lines))
    expected = run_with_interference(workspace, "disks.txt")
    assert expected > run_with_interference(workspace, "none")
    for name in ["iostat-pretty.txt", "iostat.json"]:
        assert run_with_interference(workspace, INPUTS / name) == expected


def test_each_interference_interval_is_parsed_and_simulated_separately(workspace):
    reports = [f"Device r/s rMB/s\nsda 1 {megabytes}\n\n" for megabytes in [0, 0, 180]]
    (workspace.directory / "io.txt").write_text("".join(reports))
    workspace.sweep_path.write_text("base: {workload.input: 8 GiB, cluster.interference: io.txt}")
    assert "set interference.interval" in workspace.run(expected_status=2)
    makespans = []
    for interval in ["5 s", "10 min"]:
        workspace.run("--overwrite", f"--set=interference.interval={interval}")
        makespans.append(workspace.load().makespan[0])
    assert makespans[0] != makespans[1]
    workspace.sweep_path.write_text(
        workspace.sweep_path.read_text() + "\nsweep: {interference.interval: [5 s, 10 min]}")
    assert "1 run to simulate (1 already done)" in workspace.run()
    workspace.run("--overwrite")
    assert list(workspace.load().makespan) == makespans


def test_hidden_directories_of_a_history_directory_are_skipped(workspace):
    staging = workspace.directory / ".logs" / "user" / ".staging" / "job_2"
    staging.mkdir(parents=True)
    (staging / "job_2_1.jhist").touch()
    history = job_histories.encode_json(job_histories.generate_events("job_1", [("MAP", "vm1", 6.2, 16.2, 1e8, 9.35)]))
    (workspace.directory / ".logs" / "user" / "job_1.jhist").write_text(history)
    assert workspace.inspect(".logs")["jobs"] == 1
