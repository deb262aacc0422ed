import gzip
import json

import numpy as np
import pytest

import job_histories

# Without contention, the map takes 4 s to start and 6 s to read, and the reducer 4 s to start and 20 s to reduce.
JOB = [("MAP", "vm1", 6.2, 16.2, 1e8, 9.35), ("REDUCE", "vm2", 18.7, 42.7, 1e6, 23.35)]


def inspect_trace(workspace, path, **options):
    """Keep warnings on stderr out of the JSON."""
    return workspace.inspect(path, stderr=None, **options)


def run_real_cluster(workspace, trace, *settings, **options):
    workspace.sweep_path.write_text((workspace.root / "sweeps" / "real-cluster.yaml").read_text())
    return workspace.run("--overwrite", f"--set=workload.trace={trace}", *(f"--set={text}" for text in settings),
                         **options)


def predict_latency(workspace, trace, *settings):
    run_real_cluster(workspace, trace, *settings)
    return workspace.load().job_latency.mean()


def test_history_is_the_same_plain_gzipped_or_binary(workspace):
    pytest.importorskip("avro")
    text = job_histories.encode_json(job_histories.generate_events("job_1", JOB))
    (workspace.directory / "plain").write_text(text)
    (workspace.directory / "zipped").write_bytes(gzip.compress(text.encode()))
    binary = job_histories.encode_binary(job_histories.generate_events("job_1", JOB))
    (workspace.directory / "binary").write_bytes(binary)
    report = inspect_trace(workspace, "plain")
    assert (report["maps"], report["reduces"], report["input_bytes"], report["shuffle_bytes"]) == (1, 1, 1e8, 1e6)
    assert report["per_job"][0]["duration"] == 42.7 and inspect_trace(workspace, "zipped") == report
    if "lacks Avro" in workspace.start(workspace.program, "inspect", "binary").communicate()[0]:
        pytest.skip("this build has no Avro")
    assert inspect_trace(workspace, "binary") == report
    (workspace.directory / "binary").write_bytes(binary[:-3])
    assert "binary event 10 is truncated" in workspace.call(workspace.program, "inspect", "binary", expected_status=2)


def test_truncated_history_reports_its_line_and_does_not_run(workspace):
    text = job_histories.encode_json(job_histories.generate_events("job_1", JOB))
    for damaged, message in [(text[:-20].encode(), "cut:12: is truncated within"),
                             ("".join(text.splitlines(keepends=True)[:7]).encode(), "cut:7: the history is truncated"),
                             (gzip.compress(text.encode())[:-30], "the compressed file is truncated")]:
        (workspace.directory / "cut").write_bytes(damaged)
        assert message in workspace.call(workspace.program, "inspect", "cut", expected_status=2)
        assert message in run_real_cluster(workspace, "cut", expected_status=2)


def test_prediction_depends_on_parameters_and_not_on_recorded_start_times(workspace):
    (workspace.directory / "job.jhist").write_text(
        job_histories.encode_json(job_histories.generate_events("job_1", JOB)))
    baseline_latency = predict_latency(workspace, "job.jhist")
    assert baseline_latency == pytest.approx(42.7, abs=1)
    assert predict_latency(workspace, "job.jhist", "workload.reducers=4") == pytest.approx(baseline_latency - 15,
                                                                                           abs=0.1)
    # The map's 100 MB then take 10 s.
    assert predict_latency(workspace, "job.jhist", "cluster.disk=10 MB/s") == pytest.approx(baseline_latency + 4, abs=1)
    delayed = [JOB[0], ("REDUCE", "vm2", 118.7, 142.7, 1e6, 23.35)]
    (workspace.directory / "job.jhist").write_text(
        job_histories.encode_json(job_histories.generate_events("job_1", delayed)))
    assert predict_latency(workspace, "job.jhist") == pytest.approx(baseline_latency, abs=1e-3)


def write_history_directory(workspace, jobs):
    (workspace.directory / "jobs").mkdir()
    for index, tasks in enumerate(jobs):
        text = job_histories.encode_json(job_histories.generate_events(f"job_{index}", tasks, submit=100 * index))
        (workspace.directory / "jobs" / f"{index}.jhist").write_text(text)
    (workspace.directory / "jobs" / "job_0_conf.xml").write_text("<configuration/>")


def test_jobs_of_a_directory_arrive_as_recorded_or_chained(workspace):
    write_history_directory(workspace, [JOB] * 3)
    run_real_cluster(workspace, "jobs", "repeats=1")
    assert list(workspace.load(table="per_job").submit) == [0, 100, 200]
    run_real_cluster(workspace, "jobs", "repeats=1", "workload.arrivals=chained")
    jobs = workspace.load(table="per_job")
    assert list(jobs.submit[1:]) == list(jobs.finish[:2])


def test_calibrate_finds_the_constants_and_a_sweep_includes_them(workspace):
    # A task takes 3 s in isolation and 6 s as one of four on 4 vCPUs, so it uses two vCPUs. It starts 1.5 s after a
    # heartbeat.
    isolated, concurrent = [("MAP", "vm1", 6.5, 9.5, 2e6, 2.5)], [("MAP", "vm2", 6.5, 12.5, 2e6, 2.5)] * 4
    write_history_directory(workspace, [isolated, concurrent] * 4)
    command = [workspace.program, "calibrate", workspace.root / "sweeps" / "real-cluster.yaml", "jobs", "-o"]
    text = workspace.call(*command, "constants.yaml")
    for line in ["yarn.launch_delay: 1.5 s", "recorded.task_overhead: 3 s", "recorded.overhead_cpu: 2.5 s",
                 "cluster.startup_threads: 2\n", "recorded.disk is not calibrated", "job_2 ", "job_5 "]:
        assert line in text
    assert "choose another" in workspace.call(*command, "sweep.yaml", expected_status=2)

    workspace.sweep_path.write_text("include: constants.yaml\nbase: {workload.trace: jobs, recorded.overhead_cpu: 1 s}")
    workspace.run()
    settings = workspace.load().attrs["file"]
    assert (settings["yarn.launch_delay"], settings["recorded.overhead_cpu"]) == ("1.5 s", "1 s")
    (workspace.directory / "constants.yaml").unlink()
    assert "reproduced" in workspace.replay(0)


def test_inspect_agrees_with_the_facts_of_every_public_trace(workspace):
    report_keys = {"jobs": "jobs", "input_bytes": "input_bytes", "shuffle_bytes": "shuffle_bytes", "maps": "maps",
                   "output_bytes": "output_bytes", "sum_ceil_input_over_128MiB": "maps", "submit_span_s": "submit_span",
                   "map_tasks": "maps", "reduce_tasks": "reduces", "reduces": "reduces", "racks": "racks",
                   "map_hdfs_bytes_read": "input_bytes", "hdfs_bytes_read": "input_bytes", "named_nodes": "nodes",
                   "hdfs_bytes_written": "output_bytes"}
    for name, facts in json.loads(workspace.get_data_path("facts.json").read_text()).items():
        if name.startswith("iostat"):
            continue
        report = inspect_trace(workspace, workspace.get_data_path(name),
                               expected_status=2 if facts.get("status") == "TRUNCATED" else 0)
        for fact in report_keys.keys() & facts.keys():
            assert report[report_keys[fact]] == (facts[fact] or 0), (name, fact)
        if "topology" in name:
            assert report["nodes"] == facts["hosts"]
        if "submit_span_ms" in facts:
            assert round(1000 * report["submit_span"]) == facts["submit_span_ms"]
        if "container_ms" in facts:
            assert (report["maps"], round(1000 * report["task_seconds"])) == (facts["tasks"], facts["container_ms"])
        if "attempt_results" in facts:
            for key, report_key, keys in [("attempt_results", "attempts", ["SUCCESS", "KILLED", "FAILED"]),
                                          ("derived_locality", "map_locality", ["node", "rack", "off"])]:
                assert list(report[report_key].values()) == [facts[key].get(fact_key, 0) for fact_key in keys], name
        for job, expected_job in zip(report.get("per_job", []), facts.get("per_job", [facts] if "id" in facts else [])):
            outcome = expected_job.get("outcome", expected_job.get("status"))
            assert job["outcome"] == {"SUCCESS": "succeeded", "TRUNCATED": "cut_off"}.get(outcome, outcome.lower())
            milliseconds = job["duration"] and round(1000 * job["duration"])
            assert (job["id"], milliseconds) == (expected_job["id"], expected_job["duration_ms"])


def test_every_public_trace_runs_and_accounts_for_all_jobs(workspace):
    workspace.sweep_path.write_text("repeats: 1")
    for pattern in ["rumen/*trace*", "rumen/2jobs*", "rumen/wordcount*", "sls/inputsls.json", "jhist/odd/hadoop*"]:
        for path in workspace.get_data_path(".").glob(pattern):
            workspace.run("--overwrite", f"--set=workload.trace={path}",
                          f"--set=cluster.topology={workspace.get_data_path('rumen/19-jobs.topology.json.gz')}")
            report, run = inspect_trace(workspace, path), workspace.load().iloc[0]
            assert run.jobs_failed == report["failed_jobs"] + report["killed_jobs"] == report["jobs"] - run.jobs


def test_real_histories_replay_within_three_percent(workspace):
    errors = [predict_latency(workspace, path) / inspect_trace(workspace, path)["per_job"][0]["duration"] - 1
              for path in workspace.get_data_path("jhist/cluster").glob("q*-default/*.jhist")]
    assert len(errors) == 30 and np.median(np.abs(errors)) <= 0.03
