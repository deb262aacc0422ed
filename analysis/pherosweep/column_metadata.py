"""Column metadata that results files do not store: display titles, and the default metric."""

from __future__ import annotations

from pherosweep.formatting.text import make_unknown_name_error

DEFAULT_METRIC = "job_latency"

TITLES = {
    "abc": "Non-local reads", "abc_rack": "Rack-local reads", "abc_cross_rack": "Cross-rack reads",
    "nnle": "Non-local blocks", "nnle_bound": "Floor on non-local blocks", "job_latency_p95": "Job latency, p95",
    "job_latency_p99": "Job latency, p99", "map_latency_p99": "Map latency, p99", "cpu_time": "CPU time",
    "aco_time": "Time in the colonies", "aco_choices": "Choices by ants", "vcpus": "vCPUs",
    "vcpu_seconds": "vCPU time hired", "vcpu_utilisation": "vCPU utilisation", "vcpu_moves": "vCPU moves",
    "split.blocks": "Blocks per split", "split.size": "Split size", "hdfs.replication": "Replication",
    "hdfs.block_size": "Block size", "hdfs.placement": "Placement", "cluster.vm_mix": "VM mix", "cluster.vms": "VMs",
    "cluster.disk": "Disk bandwidth", "cluster.nic": "Network bandwidth", "cluster.uplink": "Uplink bandwidth",
    "workload.input": "Input", "workload.reducers": "Reducers", "workload.deadline": "Deadline",
    "cache.size": "Cache size", "cross_rack_bytes": "Cross-rack traffic",
}


def get_title(column: str) -> str:
    """Return the display title of ``column``. A dotted parameter that is not in TITLES keeps its name."""
    default_title = column if "." in column else column[:1].upper() + column[1:].replace("_", " ")
    return TITLES.get(column, default_title)


def get_inline_title(column: str) -> str:
    """Return the title of ``column`` for use within a sentence: lower case, unless it starts with an acronym."""
    name = get_title(column)
    return name if name[:2].isupper() else name[:1].lower() + name[1:]


def is_fraction(metric: str) -> bool:
    return metric.endswith("_utilisation")


def get_goal_sign(goal: str) -> int:
    """Return the factor, 1 or -1, that converts a metric with this ``goal`` to a cost to minimise."""
    if goal not in ("min", "max"):
        raise make_unknown_name_error("goal", goal, ("min", "max"))
    return 1 if goal == "min" else -1
