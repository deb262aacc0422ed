"""The benchmarks of the policies: their cost, EMRSA's gap, and what each gains on its paper's set-up."""

import numpy as np
import pandas as pd
from scipy import stats

from harness import SWEEP_DIRECTORY, TENFOLD_SIZE, run_process
from tables import print_table

FAULTS = {"faults.stragglers": 0.05, "faults.task_failures": 0.01, "faults.lost_nodes": 2}
POLICIES = [
    *({"scheduler": name} for name in ("capacity", "dynamic_priority", "phase", "bandwidth_aware", "reconfigure",
                                       "emrsa1", "emrsa2", "least_work", "min_cost_flow", "forager")),
    {"scheduler": "least_work", "least_work.rule": "least_weight", "least_work.ready": 0.5},
    {"scheduler": "deadline", "workload.deadline_factor": 2},
    {"fair.preemption": 0},
    {"jobs.order": "johnson"},
    {"speculation": "hadoop"},
    {"speculation": "late"},
    {"speculation": "hadoop", **FAULTS},
    {"speculation": "late", **FAULTS},
]
# For each sweep: the columns of its cases, the metrics to compare with its first system, and others to show.
STUDIES = {
    "phase-level": (["workload.input"], ["makespan", "job_latency"], ["pause_time"]),
    "bandwidth-aware": (["hdfs.replication", "cluster.nic"], ["job_latency"], ["nnle", "reserved_bytes"]),
    "vm-reconfiguration": (["hdfs.replication", "cluster.nic"], ["job_latency"], ["nnle", "vcpu_moves"]),
    "energy": (["workload.deadline"], ["dynamic_energy", "energy"],
               ["makespan", "deadline_misses", "deadlines_infeasible"]),
    "elastic-queries": ([], ["job_latency"], ["job_latency_p99", "relocations", "nodes_added", "standby_seconds",
                                              "makespan", "shed_bytes", "jobs_dropped", "alerts"]),
    "hadoop-sharing": ([], ["job_latency", "makespan"], ["deadline_misses", "preempted_attempts", "fairness"]),
    "hadoop-faults": (["fault"], ["job_latency"], ["backup_attempts", "backup_wins", "maps_redone"]),
}


def measure_thesis_systems(bench):
    rows = []
    for study in ("idlaco", "pbdbp"):
        runs = pd.concat([bench.run({"repeats": 2}, path.read_text())
                          for path in SWEEP_DIRECTORY.glob(f"thesis-{study}*")])
        runs["rest"] = runs.cpu_time - runs.planning_time
        keys = ["system", "hdfs.replication", "split.blocks"] if study == "idlaco" else ["system"]
        times = runs.groupby(keys)[["rest", "planning_time"]].mean()
        jobs = {"idlaco": 5, "pbdbp": 3 * 4}[study]
        for system, system_times in times.groupby("system"):
            rows.append({"study": study, "system": system,
                         "most times fair": (system_times.rest.to_numpy() / times.rest[["fair"]].to_numpy()).max(),
                         "most planning per job/s": system_times.planning_time.max() / jobs})
    print_table("CPU time of the thesis's systems without planning, and of planning, in their worst configurations",
                rows)


def measure_policy_costs(bench):
    def make_job_stream(size):
        return {"workload.job": f"{{input: 1 GiB, reducers: 1, count: {1000 * size}, interval: {0.1 / size}}}"}

    cases = {f"{blocks}, {reducers}": [{"split.blocks": blocks, "workload.reducers": reducers, **size}
                                       for size in ({}, TENFOLD_SIZE)] for blocks in (1, 4) for reducers in (0, 20)}
    cases["stream"] = [make_job_stream(1), {**TENFOLD_SIZE, **make_job_stream(10)}]

    def measure_seconds(settings):
        runs = bench.run_fastest(settings, trial_count=2)
        return runs.cpu_time[0] - runs.planning_time[0], runs.planning_time[0]

    for size, title in enumerate(["the default size", "ten times the size"]):
        fair = {name: measure_seconds(case[size])[0] for name, case in cases.items()}
        rows = []
        for policy in POLICIES:
            times = {name: measure_seconds({**case[size], **policy}) for name, case in cases.items()}
            rows.append({"policy": " ".join(str(value) for value in policy.values()),
                         **{name: values[0] / fair[name] for name, values in times.items()},
                         "most planning/s": max(values[1] for values in times.values())})
        print_table(f"CPU time without planning over fair's, at {title}, by blocks and reducers", rows)


def measure_emrsa_gap(bench, case_count=20_000):
    lines = run_process(bench.tool_directory / "emrsa_gap", bench.seed, case_count).stdout.splitlines()
    gaps = 100 * (np.loadtxt(lines) - 1)
    print_table(
        f"EMRSA's energy above the optimum, in the {len(gaps)} of {case_count} small cases that have a schedule",
        [{"scheduler": name, "optimal/%": 100 * (values < 1e-9).mean(),
          "mean/%": values.mean(), "95th percentile/%": np.percentile(values, 95), "worst/%": values.max()}
         for name, values in zip(["emrsa1", "emrsa2"], gaps.T)])


def format_paired_change(values, baseline):
    """Return the difference of the means in percent, and the half-width of its paired 95% interval."""
    differences = 100 * (values.to_numpy() - baseline.to_numpy()) / baseline.mean()
    half_width = stats.t.ppf(0.975, len(differences) - 1) * differences.std(ddof=1) / len(differences) ** 0.5
    return f"{differences.mean():+.1f} ± {half_width:.1f}"


def measure_paper_sweeps(bench):
    for study, (keys, compared_metrics, reported_metrics) in STUDIES.items():
        runs = bench.run({}, (SWEEP_DIRECTORY / f"{study}.yaml").read_text(), threads=None)
        rows = []
        for _, case in runs.groupby([*keys, "status"] if keys else "status", sort=False, observed=True):
            baseline = case[case.system == case.system.iloc[0]]
            for system, system_runs in case.groupby("system", sort=False, observed=True):
                rows.append({**system_runs[keys].iloc[0], "system": system, **system_runs[compared_metrics].mean(),
                             **{f"{name}/%": format_paired_change(system_runs[name], baseline[name])
                                for name in compared_metrics}, **system_runs[reported_metrics].mean()})
        print_table(f"sweeps/{study}.yaml", rows)


BENCHMARKS = {"systems": measure_thesis_systems, "costs": measure_policy_costs, "emrsa": measure_emrsa_gap,
              "papers": measure_paper_sweeps}
