"""Measures optimality gaps: of the colonies' plans, of forager against other policies, and of racing."""

import json

import numpy as np

import pherosweep
from harness import SWEEP_DIRECTORY, run_process
from policies import format_paired_change
from tables import print_table
from workspace import DATA_DIRECTORY

THESIS_CONFIGURATIONS = [(3, 1), (3, 2), (3, 3), (3, 4), (3, 8), (6, 4), (6, 8)]
BLOCK_COUNT = 8192  # In the default input.
FACEBOOK_TRACE = DATA_DIRECTORY / "swim" / "FB-2009_samples_24_times_1hr_0.tsv"
BASELINES = {
    **{f"fair, delay {delay}": {"fair.delay": delay} for delay in (0, 0.1, 0.3, 1)},
    **{name: {"scheduler": name} for name in (
        "fifo", "capacity", "deadline", "dynamic_priority", "idlaco", "holistic", "pbdbp", "hmjs", "phase",
        "bandwidth_aware", "reconfigure", "emrsa1", "emrsa2", "least_work", "min_cost_flow")},
}
BASELINE_AXES = {"split.grouping": ["contiguous", "mapred", "combine", "colony"],
                 "speculation": ["none", "hadoop", "late"]}
# Grouping is omitted: a trace's runs are long, and with one block per split no grouping beats file order.
MULTI_JOB_BASELINE_AXES = {"jobs.order": ["arrival", "johnson"], "speculation": ["none", "late"]}
FOUR_BLOCK_SPLITS = {"split.blocks": 4}
SCENARIOS = {
    **{f"{replication}, {blocks}": {"hdfs.replication": replication, "split.blocks": blocks}
       for replication, blocks in THESIS_CONFIGURATIONS},
    "interference, 1 block": {"cluster.interference": "random"},
    "interference": {**FOUR_BLOCK_SPLITS, "cluster.interference": "random"},
    "small VMs": {**FOUR_BLOCK_SPLITS, "cluster.vm_mix": "small"},
    "small and extra large VMs": {**FOUR_BLOCK_SPLITS, "cluster.vm_mix": "small=3,extra_large=1"},
    "equal hosts and VMs, maps only": {
        "cluster.vm_mix": "small", "workload.reducers": 0,
        "cluster.host_types": {"host": {"frequency": "2.4 GHz", "cores": 2, "memory": "8 GB"}}},
    "100 Mb/s cards": {**FOUR_BLOCK_SPLITS, "cluster.nic": "100 Mb/s"},
    "one replica": {**FOUR_BLOCK_SPLITS, "hdfs.replication": 1},
    "4 GiB": {**FOUR_BLOCK_SPLITS, "workload.input": "4 GiB", "workload.reducers": 2},
    "splits of 200 MB": {"split.size": "200 MB"},
    "stragglers": {**FOUR_BLOCK_SPLITS, "faults.stragglers": 0.05},
    "four jobs": {"workload.job": ["wordcount_batch", "wordmean", "wordmedian", "kmean"], "workload.input": "128 GiB"},
    "FB-2009, first 3 hours": {"workload.trace": str(FACEBOOK_TRACE), "trace.until": "3 h"},
}


def get_race_leader(runs):
    """Return the first row of the combination that leads a race."""
    return runs.loc[pherosweep.rank(runs).run[0]]


def measure_colony_gap(bench, repeats=30):
    rows = []
    for replication, blocks in THESIS_CONFIGURATIONS:
        lines = run_process(bench.tool_directory / "colony_gap", bench.seed, repeats, f"hdfs.replication={replication}",
                            f"split.blocks={blocks}").stdout.splitlines()
        colony_costs, optimal_costs = np.loadtxt(lines).T
        gap_percentages = 100 * (colony_costs - optimal_costs) / BLOCK_COUNT
        rows.append({"replication, blocks": (replication, blocks), "optimum": round(optimal_costs.mean()),
                     "colonies": round(colony_costs.mean()), "mean gap/%": gap_percentages.mean(),
                     "worst gap/%": gap_percentages.max()})
    print_table(
        f"Non-local blocks in idlaco's first plan, and the gap in percent of all blocks, over {repeats} repeats", rows)


def measure_forager(bench):
    runs = bench.run({}, (SWEEP_DIRECTORY / "forager.yaml").read_text(), threads=None)
    metrics = ["job_latency", "nnle", "abc_cross_rack", "cross_rack_bytes"]
    sums = runs.groupby(["system", "repeat"], sort=False)[[*metrics, "makespan_bound", "cpu_time"]].sum()
    print_table("sweeps/forager.yaml: sums over the seven configurations, against fair's",
                [{"system": system,
                  **{f"{name}/%": format_paired_change(group[name], sums.loc["fair"][name]) for name in metrics},
                  "above bound/%": format_paired_change(group.job_latency, group.makespan_bound),
                  "CPU over fair's": group.cpu_time.sum() / sums.loc["fair"].cpu_time.sum()}
                 for system, group in sums.groupby("system", sort=False)])
    means = runs.groupby(["hdfs.replication", "split.blocks", "system"], sort=False).mean(numeric_only=True)
    print_table(
        "The same by configuration",
        [{"replication, blocks": case,
          "bound/s": group.makespan_bound.iloc[0], "floor": round(group.nnle_bound.iloc[0]),
          **{f"{system}{unit}": round(group[metric].xs(system, level="system").iloc[0])
             for metric, unit in (("job_latency", "/s"), ("nnle", "")) for system in ("fair", "idlaco", "forager")}}
         for case, group in means.groupby(level=[0, 1], sort=False)])


def find_best_baseline(bench, base, repeats):
    """Return the best other policy and its options. It is selected on the evaluation repeats, which favours it."""
    axes = MULTI_JOB_BASELINE_AXES if {"workload.trace", "workload.job"} & base.keys() else BASELINE_AXES
    race = {"repeats": repeats, "race": {"budget": 0.15}, "base": base, "sweep": axes, "cases": {"rival": BASELINES}}
    best = get_race_leader(bench.run({}, json.dumps(race), threads=None))
    return best.rival, {axis: best[axis] for axis in axes}


def compare_with_baselines(bench, repeats=30):
    rows = []
    for name, base in SCENARIOS.items():
        if "workload.trace" in base and not FACEBOOK_TRACE.exists():
            continue
        label, chosen = find_best_baseline(bench, base, repeats)
        # Speculation is independent of the scheduler, so forager gets the same speculator as the baseline.
        with_speculation = {"scheduler": "forager", "speculation": chosen["speculation"]}
        systems = {"rival": {**BASELINES[label], **chosen}, "plain": {"scheduler": "forager"},
                   "speculating": with_speculation, "any traffic": {**with_speculation, "forager.traffic": 2}}
        runs = bench.run({}, json.dumps({"repeats": repeats, "base": base, "cases": {"system": systems}}), threads=None)
        (_, baseline), *variants = runs.groupby("system", sort=False)
        rows.append({"contest": name, "strongest rival": ", ".join([label, *chosen.values()]),
                     "rival/s": round(baseline.job_latency.mean()), "bound/s": round(baseline.job_latency_bound.mean()),
                     **{f"{system}/%": format_paired_change(group.job_latency, baseline.job_latency)
                        for system, group in variants}})
    print_table(f"Job latency of forager against the strongest other policy, over {repeats} paired repeats", rows)


def measure_racing(bench, seeds=5):
    grids = {
        "Hadoop's settings": {"split.blocks": [1, 2, 4, 8], "fair.delay": [0, 0.3], "reduce.slowstart": [0.05, 0.5, 1],
                              "workload.reducers": [10, 20, 40, 80]},
        "policies": {"scheduler": ["fair", "idlaco", "holistic", "phase", "min_cost_flow", "least_work"],
                     "split.grouping": ["contiguous", "combine", "colony"], "split.blocks": [1, 3, 8]},
        "near ties": {"scheduler": ["forager"], "forager.traffic": [0, 0.1, 0.2, 0.3, 0.5, 2],
                      "split.blocks": [1, 2, 3, 4, 6, 8]},
    }
    rows = []
    for name, grid in grids.items():
        text = json.dumps({"repeats": 30, "base": {"workload.input": "128 GiB"}, "sweep": grid})
        measurements = []
        for seed in range(bench.seed, bench.seed + seeds):
            full = bench.run({"seed": seed}, text, threads=None)
            means = full.groupby(full.run - full["repeat"]).job_latency.mean()
            raced = bench.run({"seed": seed, "race.metric": "job_latency"}, text, threads=None)
            measurements.append([means[get_race_leader(raced).run] / means.min() - 1, (raced.status == "ok").mean()])
        regrets, run_percentages = 100 * np.array(measurements).T
        rows.append(
            {"grid": name, "combinations": len(means), "mean above best/%": regrets.mean(), "worst/%": regrets.max(),
             "mean runs/%": run_percentages.mean(), "most runs/%": run_percentages.max()})
    print_table(f"A race at its defaults against the full grid of 30 repeats, on {seeds} seeds", rows)


BENCHMARKS = {"colony_gap": measure_colony_gap, "forager": measure_forager, "rivals": compare_with_baselines,
              "racing": measure_racing}
