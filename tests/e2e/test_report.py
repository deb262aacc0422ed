import csv
import io
import shlex
import shutil
import sys
import warnings
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from scipy import stats

import pherosweep
from pherosweep.report.__main__ import main
from report_pages import ParsedPage, decode_data_uri, find_browser, load_in_browser
from synthetic_data import add_bounds
from workspace import FIXTURE_DIRECTORY, TINY_SCENARIO, Workspace

SPECIAL_NAMES = ["<script>console.error(1)</script>", "=1+1", "_$x^{$ '; touch made \"&amp;"]
EDGE_CASE_SWEEP = f"""# </pre><img src="/from-the-sweep">
repeats: 4
budget: {{events: 3000}}
base: {{cluster.racks: 2, cluster.hosts_per_rack: 8, cluster.vms: 10, workload.reducers: 2}}
sweep:
  workload.input: [2 GiB, 4 GiB, 1 TiB]
cases:
  system:
    {SPECIAL_NAMES[0]}: {{scheduler: fair}}
    {SPECIAL_NAMES[1]}: {{scheduler: idlaco}}
    {SPECIAL_NAMES[2]}: {{split.blocks: 8}}
"""


@pytest.fixture
def run_report(monkeypatch, tmp_path):
    """Return a function that runs pherosweep-report in this process, with unexpected warnings as errors."""
    def run(results, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["pherosweep-report", str(results), "-o", "page.html", *map(str, arguments)])
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.simplefilter("default", pherosweep.UnfinishedWarning)
            main()
        return ParsedPage((tmp_path / "page.html").read_text(encoding="utf-8"))

    return run


@pytest.fixture(scope="module")
def edge_cases(tmp_path_factory):
    """A sweep with failed rows, a condition axis, and names with special characters of HTML, CSV, TeX and the shell."""
    workspace = Workspace(tmp_path_factory.mktemp("odd"))
    workspace.sweep_path.write_text(EDGE_CASE_SWEEP)
    workspace.run(expected_status=1)
    workspace.replay(4)
    workspace.run_output = workspace.run_python("-m", "pherosweep.report", "out.h5", "--replay", "replay")
    workspace.source = (workspace.directory / "out.html").read_text(encoding="utf-8")
    return workspace


def read_csv_download(page, name):
    return list(csv.DictReader(io.StringIO(page.get_download(name))))


def test_report_starts_with_the_best_configuration_and_ends_with_reproduction(run_report, finished_sweep):
    page, runs = run_report(finished_sweep.output_path), finished_sweep.load()
    means = runs.groupby(["split.blocks", "cluster.vm_mix", "aco.ants", "system"]).job_latency.mean()
    blocks, mix, _, system = means.idxmin()
    summary = page.sections["answer"]
    assert all(f"{name} = {value}" in summary for name, value in
               {"split.blocks": blocks, "cluster.vm_mix": mix, "system": system}.items())
    assert float(read_csv_download(page, "ranking.csv")[0]["mean"]) == pytest.approx(means.min())
    assert list(page.sections)[1] == "answer" and list(page.sections)[-1] == "reproduce"
    assert page.get_download("sweep.yaml") == finished_sweep.sweep_path.read_text()


def test_code_under_each_figure_reproduces_it(edge_cases, monkeypatch):
    monkeypatch.chdir(edge_cases.directory)
    page, namespace = ParsedPage(edge_cases.source), {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(next(text for text in page.code_blocks if text.startswith("import")), namespace)
        captions = [eval(text, namespace).get_label() for text in page.code_blocks if text.startswith("plot.")]
    assert len(captions) == len(page.find_elements("img")) >= 5
    assert all(caption in "".join(page.sections.values()) for caption in captions)


def test_reproduction_commands_give_identical_results(workspace, run_report):
    workspace.sweep_path.write_text(EDGE_CASE_SWEEP)
    workspace.run("--set", f"system={SPECIAL_NAMES[2]}", "--set", "workload.input=3 GiB", "--set", "seed=7")
    page, before = run_report(workspace.output_path, "--metric", "makespan"), workspace.get_deterministic_columns()
    workspace.sweep_path.unlink()
    workspace.sweep_path.write_text(page.get_download("sweep.yaml"))
    run_command, report_command = next(text
                                       for text in page.code_blocks if text.startswith("pherosweep run")).splitlines()
    workspace.call("sh", "-c", run_command.replace("pherosweep", shlex.quote(workspace.program), 1))
    workspace.output_path = workspace.directory / "out-again.h5"
    assert workspace.get_deterministic_columns() == before and "made" not in workspace.list_files()
    assert run_report(*shlex.split(report_command)[1:]).sections["answer"] == page.sections["answer"]


def test_failed_rows_and_conditions_are_explained(edge_cases):
    page, runs = ParsedPage(edge_cases.source), edge_cases.load_partial()
    failed = runs[runs.status == "failed"]
    assert f"{len(failed)} of 36 rows failed" in page.sections["answer"]
    assert f"{len(failed)} failed" in edge_cases.run_output
    assert "workload.input = 1 TiB" in page.sections["failed-runs"]
    assert failed.error.iloc[0] in page.sections["failed-runs"]
    assert "workload.input =" not in page.sections["answer"]
    best = runs.groupby(["workload.input", "system"]).job_latency.mean().dropna().groupby("workload.input").min()
    assert [float(row["mean"]) for row in read_csv_download(page, "conditions.csv")] == pytest.approx(list(best))


def test_names_are_escaped_in_html_svg_and_csv(edge_cases):
    page = ParsedPage(edge_cases.source)
    assert not page.find_elements("script") and all(name in page.sections["ranking"] for name in SPECIAL_NAMES)
    assert {row["system"]
            for row in read_csv_download(page, "ranking.csv")} == {SPECIAL_NAMES[0], "'=1+1", SPECIAL_NAMES[2]}
    for image in page.find_elements("img"):
        assert not ElementTree.fromstring(decode_data_uri(image["src"])).findall(".//{*}script")
    assert all(attributes.get(key, "#").startswith(("data:", "#"))
               for _, attributes in page.elements for key in ("src", "href"))


@pytest.mark.skipif(not find_browser(), reason="needs Chromium")
def test_browser_loads_the_report_without_errors_or_requests(edge_cases, tmp_path):
    page, console, requests = load_in_browser(edge_cases.source, tmp_path / "first")
    assert (console, requests) == ([], ["/page.html"])
    assert not page.find_elements("script") and all(name in page.sections["ranking"] for name in SPECIAL_NAMES)

    # Without the Content-Security-Policy, a script can count the decoded images. The injected console error and request
    # also prove that the two checks above can fail.
    probe = """<img hidden src="/probe"><script>onload = () => console.error("decoded",
        [...document.querySelectorAll("figure img")].filter(image => image.naturalWidth > 0).length)</script>"""
    without_policy = edge_cases.source.replace("Content-Security-Policy", "none")
    _, console, requests = load_in_browser(without_policy + probe, tmp_path / "second")
    assert len(console) == 1 and f"decoded {len(page.find_elements('img'))}" in console[0]
    assert requests == ["/page.html", "/probe"]


def make_results_with_latencies(workspace, latencies, **attributes):
    """Run a sweep with one value of split.blocks per row of ``latencies``, and store those. NaN is a dropped repeat."""
    values = np.array(latencies, dtype=float)
    workspace.sweep_path.write_text(f"repeats: {values.shape[1]}\nbase: {{{TINY_SCENARIO}}}\n"
                                    f"sweep: {{split.blocks: {{from: 1, to: {len(values)}}}}}")
    workspace.run("--overwrite")
    with h5py.File(workspace.output_path, "r+") as file:
        file[attributes.get("race.metric", "job_latency")][:] = values.ravel()
        file["status"][:] = np.where(np.isnan(values.ravel()), "dropped", "ok").astype(object)
        file.attrs.update(attributes)
    return workspace.output_path


def test_summary_states_the_gain_and_its_significance(workspace, run_report):
    summary = run_report(
        make_results_with_latencies(workspace, [[100] * 4, [77, 79, 81, 83], [120, 121, 119, 120]])).sections["answer"]
    half_width = stats.t.ppf(1 - 0.05 / 2 / 2, 3) * stats.sem([77, 79, 81, 83])  # Bonferroni over two alternatives.
    assert "Lowest job latency: 80.0 ± 4.1 s" in summary and "is more than noise" in summary
    assert (f"20.0% lower ({20 - half_width:.1f}% to {20 + half_width:.1f}%) than under the baseline, split.blocks = 1"
            in summary)
    summary = run_report(make_results_with_latencies(workspace, [[100] * 4, [90, 108, 92, 106]])).sections["answer"]
    assert "may be noise" in summary and "1.0% lower (but could be anything from" in summary
    assert "ties exactly with 1 other" in run_report(
        make_results_with_latencies(workspace, [[5, 6], [1, 2], [1, 2]])).sections["answer"]
    assert "One repeat cannot tell" in run_report(make_results_with_latencies(workspace, [[5], [4]])).sections["answer"]


def test_race_sets_the_metric_and_dropped_configurations_cannot_win(workspace, run_report):
    values = [[8, 8.5, 9, np.nan, np.nan], [9, 10, 11, 1, 2]]
    page = run_report(make_results_with_latencies(workspace, values, **{"race.metric": "slowdown", "race.goal": "max"}))
    assert "Highest slowdown" in page.sections["answer"]
    assert read_csv_download(page, "ranking.csv")[0]["split.blocks"] == "2"
    assert "first 3 repeats" in page.sections["what-matters"]


def test_report_shows_the_gap_of_each_policy_to_the_bounds(workspace, run_report, finished_sweep):
    shutil.copy(finished_sweep.output_path, workspace.output_path)
    with h5py.File(workspace.output_path, "r+") as file:
        add_bounds(file)
    rows = read_csv_download(run_report(workspace.output_path), "gaps.csv")
    assert {(row["system"], row["metric"]): float(row["relative_gap"]) for row in rows} == pytest.approx({
        (system, metric): gap for system in ("plain", "ants") for metric, gap in (("makespan", 0.25), ("nnle", 1))})


def test_report_reads_a_file_of_the_first_release(workspace, run_report):
    path = FIXTURE_DIRECTORY / "format-1.h5"
    page = run_report(path)
    assert float(read_csv_download(page, "ranking.csv")[0]["mean"]) == pytest.approx(
        pherosweep.load(path).job_latency.to_numpy().reshape(-1, 2).mean(axis=1).min())
    assert "distance-from-the-optimum" not in page.sections


@pytest.mark.parametrize("sweep, expected_status, expected_text, expected_plots", [
    ("", 0, "one repeat, and so no interval", []),
    ("repeats: 3\nsweep: {workload.input: [1 GiB, 2 GiB]}", 0, "no value is the best", ["lines"]),
    ("budget: {events: 1}", 1, "No run has a result", []),
    ("sample: {method: sobol, count: 32, ranges: {yarn.heartbeat: [0.1, 3], yarn.launch_delay: [0, 9]}}", 0,
     "than the average of all settings", ["importance", "scatter", "scatter"]),
    ("cases: {job: {one: {workload.rounds: 2}, two: {workload: {rounds: 3, job: {count: 2}}}}}", 0, "Job latency: from",
     ["bars", "lines", "distribution"]),
])
def test_figures_depend_on_the_axes_of_the_sweep(workspace, run_report, sweep, expected_status, expected_text,
                                                 expected_plots):
    workspace.sweep_path.write_text(f"base: {{{TINY_SCENARIO}}}\n{sweep}")
    workspace.run(expected_status=expected_status)
    page = run_report(workspace.output_path)
    assert expected_text in page.sections["answer"]
    calls = [text[5:].split("(")[0] for text in page.code_blocks if text.startswith("plot.")]
    assert [name for name in calls if name != "gaps"][:3] == expected_plots


def test_report_warns_about_pending_runs(workspace, run_report):
    workspace.sweep_path.write_text("repeats: 3000\nsweep: {split.blocks: [1, 4]}")
    with workspace.start_until(lambda: (workspace.load_partial(metrics=[]).status == "ok").any(), "--threads",
                               1) as process:
        try:
            assert "have not run yet" in run_report(workspace.output_path).sections["answer"]
        finally:
            process.kill()


@pytest.mark.parametrize(
    "arguments, message",
    [(["absent.h5"], "absent.h5: No such file"), (["sweep.yaml"], "not an HDF5 file"),
     (["cut.h5"], "damaged or truncated"), (["foreign.h5"], "not a results file"), (["."], "Is a directory"),
     (["out.h5", "-o", "out.h5"], "holds results"), (["out.h5", "-o", "link"], "holds results"),
     (["out.h5", "-o", "sweep.yaml"], "would be lost"), (["out.h5", "-o", "."], "not a regular file"),
     (["out.h5", "-o", "absent/page.html"], "cannot write"), (["out.h5", "--metric", "nnel"], "did you mean 'nnle'"),
     (["out.h5", "--against", "system"], "unknown metric"),
     (["out.h5", "--baseline", "system=plan"], "did you mean 'plain'"),
     (["out.h5", "--baseline", "plain"], "name=value"), (["out.h5", "--confidence", "95"], "above 0 and below 1"),
     (["out.h5", "--given", "split.block"], "did you mean 'split.blocks'"),
     (["out.h5", "--replay", "absent"], "no tasks.csv")])
def test_bad_input_is_rejected_and_modifies_no_file(workspace, run_report, finished_sweep, capsys, arguments, message):
    shutil.copy(finished_sweep.output_path, workspace.output_path)
    (workspace.directory / "cut.h5").write_bytes(workspace.output_path.read_bytes()[:5000])
    h5py.File(workspace.directory / "foreign.h5", "w").close()
    (workspace.directory / "link").symlink_to("out.h5")
    (workspace.directory / "page.html").write_text("earlier")
    before = workspace.read_files()
    with pytest.raises(SystemExit) as exit_info:
        run_report(*arguments)
    assert exit_info.value.code == 2 and message in capsys.readouterr().err
    assert workspace.read_files() == before
