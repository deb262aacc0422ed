"""Measures the accuracy of stopping rules and races in scenarios with rare events."""

import json
import warnings

import numpy as np

import pherosweep
from tables import print_table

SMALL_JOB = {"cluster": {"racks": 2, "hosts_per_rack": 5, "vms": 10, "masters": 0, "vm_mix": "medium"},
             "workload.input": "1 GiB", "workload.reducers": 1}
SCENARIOS = {
    "2% stragglers, 50 times slower": {"faults": {"stragglers": 0.02, "slowdown": 50}},
    "0.5% stragglers, 10 times slower": {"faults": {"stragglers": 0.005, "slowdown": 10}},
    "25% stragglers, 20 times slower": {"faults": {"stragglers": 0.25, "slowdown": 20}},
    "5% stragglers, one long reducer": {"faults": {"stragglers": 0.05, "slowdown": 5},
                                        "workload.job": [{"input": "8 GiB", "shuffle_ratio": 1}]},
    "2% task failures": {"faults.task_failures": 0.02},
    "one lost node of 40": {"cluster": {**SMALL_JOB["cluster"], "hosts_per_rack": 20, "vms": 40},
                            "faults": {"lost_nodes": 1, "first_loss": "5 s"}},
    "interference bursts": {"cluster.interference": "random"},
    "skew 1": {"workload.skew": 1},
}
REFERENCE_SEED = 1_000_000
REFERENCE_REPEATS = 20_000
RACE_TOLERANCE = 0.05


def run_sweep(bench, sweep, seed):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pherosweep.UnfinishedWarning)
        return bench.run({"seed": seed}, json.dumps(sweep))


def measure_stopping_rule(bench, base, true_mean, seeds):
    sweep = {"repeats": {"max": 100, "precision": "5%"}, "base": base}
    estimates = [pherosweep.summarize(run_sweep(bench, sweep, seed)).iloc[0] for seed in seeds]
    return {"intervals that cover": sum(estimate.mean_low <= true_mean <= estimate.mean_high for estimate in estimates),
            "mean repeats": np.mean([estimate.repeats for estimate in estimates])}


def measure_race(bench, sweep, true_means, seeds):
    races = [run_sweep(bench, {**sweep, "repeats": 60, "race": {"metric": "job_latency"}}, seed) for seed in seeds]
    winners = [pherosweep.rank(runs).speculation[0] for runs in races]
    return {"speculator wins": sum(winner != "none" for winner in winners),
            "winner near the best": (true_means[winners] <= (1 + RACE_TOLERANCE) * true_means.min()).sum(),
            "race's runs/%": 100 * np.mean([(runs.status == "ok").mean() for runs in races])}


def measure_rare_events(bench, seed_count=100):
    rows, seeds = [], range(bench.seed, bench.seed + seed_count)
    for name, settings in SCENARIOS.items():
        base = {**SMALL_JOB, **settings}
        sweep = {"base": base, "sweep": {"speculation": ["none", "hadoop", "late"]}}
        reference = run_sweep(bench, {**sweep, "repeats": REFERENCE_REPEATS}, REFERENCE_SEED)
        true_means = reference.groupby("speculation").job_latency.mean()
        rows.append({"scenario": name, "mean/s": true_means["none"], "best mean/s": true_means.min(),
                     **measure_stopping_rule(bench, base, true_means["none"], seeds),
                     **measure_race(bench, sweep, true_means, seeds)})
    print_table(
        f"Stopping rules (5%, at most 100 repeats) and races of speculators (60 repeats), on {seed_count} seeds", rows,
        f"True means are of {REFERENCE_REPEATS:,} repeats. Near the best is within {RACE_TOLERANCE:.0%} of it.")


BENCHMARKS = {"rare_events": measure_rare_events}
