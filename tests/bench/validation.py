"""Compares predicted with measured job times on public traces of real clusters, read from $PHEROSWEEP_DATA."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd

from harness import SWEEP_DIRECTORY, run_process
from tables import print_table
from workspace import DATA_DIRECTORY


def inspect_trace(bench, path):
    return json.loads(run_process(bench.program, "inspect", path, "--json").stdout)


def list_history_jobs(bench):
    """Return a row for each job of the four-VM cluster, with its query, its stage and its settings."""
    rows = []
    for path in sorted(DATA_DIRECTORY.glob("jhist/cluster/q*/*.jhist")):
        query, *tokens = path.parent.name.split("-")
        settings = {token[:2]: float(token[2:]) for token in tokens if token != "default"}
        job = inspect_trace(bench, path)["per_job"][0]
        rows.append({"query": query, "run": "-".join(tokens), "stage": re.search(r"Stage-\d+", path.read_text())[0],
                     "path": path, "maps": job["maps"], "reducers": job["reduces"], "measured": job["duration"],
                     "copies": int(settings.get("pc", 5)), "slowstart": settings.get("cm", 1)})
    return pd.DataFrame(rows)


def predict_latency(bench, path, settings=None):
    runs = bench.run({"workload.trace": path, **(settings or {})}, (SWEEP_DIRECTORY / "real-cluster.yaml").read_text())
    return runs.job_latency.mean()


def add_error_column(jobs):
    return jobs.assign(error=100 * (jobs.predicted / jobs.measured - 1))


def format_error_summary(errors):
    return f"median {np.median(np.abs(errors)):.1f}%, worst {np.abs(errors).max():.1f}%, of {len(errors)}"


def validate_real_cluster(bench):
    jobs = list_history_jobs(bench)
    replays = jobs[jobs.run == "default"]
    replays = add_error_column(replays.assign(predicted=[predict_latency(bench, path) for path in replays.path]))
    columns = ["query", "run", "stage", "maps", "reducers", "measured", "predicted", "error"]
    print_table("Replay of each default history", replays[columns].to_dict("records"),
                f"Error: {format_error_summary(replays.error)}")

    variants = jobs[jobs.run != "default"].merge(replays[["query", "stage", "path", "measured", "reducers"]],
                                                 on=["query", "stage"], suffixes=("", "_default"))
    predictions = [predict_latency(bench, job.path_default,
                                   {"workload.reducers": job.reducers, "reduce.slowstart": job.slowstart,
                                    "reduce.parallel_copies": job.copies}) for job in variants.itertuples()]
    variants = add_error_column(variants.assign(predicted=predictions))
    variants["no change"] = 100 * (variants.measured_default / variants.measured - 1)
    changed = variants[(variants.reducers != variants.reducers_default)
                       | ((variants.slowstart != 1) & (variants.reducers > 0))]
    print_table("Other settings, from the default history alone", changed[[*columns, "no change"]].to_dict("records"),
                f"Error: {format_error_summary(changed.error)}. "
                f"Of guessing no change: {format_error_summary(changed['no change'])}")
    queries = add_error_column(variants.groupby(["query", "run"])[["measured", "predicted", "measured_default"]].sum())
    print_table(
        "The same for whole queries, as the sum of their jobs", queries.reset_index().to_dict("records"),
        f"Error: {format_error_summary(queries.error)}. "
        f"Of guessing no change: {format_error_summary(100 * (queries.measured_default / queries.measured - 1))}")
    plot_predictions({"Replay": replays, "Other settings": changed}, Path("results") / "validation.png")


def plot_predictions(series, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5, 4.6), layout="constrained")
    axes = figure.subplots()
    limits = np.array([12, 600])
    axes.fill_between(limits, 0.9 * limits, 1.1 * limits, color="0.9", label="Within 10%")
    for (label, jobs), marker, colour in zip(series.items(), "o^", ["#0072B2", "#D55E00"]):
        axes.scatter(jobs.measured, jobs.predicted, s=22, marker=marker, color=colour, label=label)
    ticks = [15, 30, 60, 120, 240, 480]
    axes.set(xscale="log", yscale="log", xlim=limits, ylim=limits, xlabel="Measured job time (s)",
             ylabel="Predicted job time (s)")
    axes.set_xticks(ticks, ticks)
    axes.set_yticks(ticks, ticks)
    axes.minorticks_off()
    axes.legend(frameon=False)
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=110)


def validate_nineteen_jobs(bench):
    trace = DATA_DIRECTORY / "rumen" / "19-jobs.trace.json.gz"
    topology = DATA_DIRECTORY / "rumen" / "19-jobs.topology.json.gz"
    runs = bench.run({"workload.trace": trace, "cluster.topology": topology},
                     (SWEEP_DIRECTORY / "rumen-cluster.yaml").read_text(), threads=None)
    report = inspect_trace(bench, trace)
    jobs = pd.DataFrame(report["per_job"]).sort_values("submit", kind="stable").rename(columns={"duration": "measured"})
    jobs = add_error_column(jobs.assign(predicted=bench.load_per_job().groupby("job").latency.mean().to_numpy()))
    succeeded = jobs[jobs.outcome == "succeeded"]
    print_table("19 jobs on their own topology",
                jobs[["id", "outcome", "measured", "predicted", "error"]].to_dict("records"),
                f"Error of the successful jobs: {format_error_summary(succeeded.error)}")
    # Only maps whose splits have recorded locations have a locality, in the trace or in the simulation.
    located_counts = jobs.map_locality.map(lambda counts: sum(counts.values()))
    simulated = runs[["blocks_node_local", "blocks_rack_local", "blocks_off_rack"]].mean().to_numpy()
    measured = np.array(list(report["map_locality"].values()))
    print_table("Shares of maps by locality",
                [{"maps": name, "measured/%": 100 * measured_count / measured.sum(),
                  "predicted/%": 100 * simulated_count / simulated.sum()}
                 for name, measured_count, simulated_count in zip(report["map_locality"], measured, simulated)],
                f"Of {located_counts.sum()} recorded maps with locations, and {simulated.sum():.0f} simulated ones")


def measure_facebook_trace(bench):
    runs = bench.run({"workload.trace": DATA_DIRECTORY / "swim" / "FB-2010_samples_24_times_1hr_0.tsv",
                      "cluster.racks": 300, "cluster.vms": 3000, "workload.reducers": 20})
    print_table("A day of Facebook's jobs on 3,000 VMs",
                [{**runs[["jobs", "maps", "flows", "events", "cpu_time"]].iloc[0], "elapsed/s": runs.attrs["seconds"],
                  "MB": runs.attrs["megabytes"]}])


BENCHMARKS = {"real_cluster": validate_real_cluster, "nineteen_jobs": validate_nineteen_jobs,
              "facebook": measure_facebook_trace} if DATA_DIRECTORY.exists() else {}
