"""Guesses a column's attributes from its name, for a table that has none.

Results files store each metric's direction and bound, and each parameter's role. The tables without them are those of
release 0.4.0 and earlier, those that users build, and those joined from files whose attributes differ.
"""

from __future__ import annotations

from pherosweep.column_metadata import is_fraction

MAXIMISED_METRICS = ("jobs", "fairness", "blocks_node_local", "blocks_cached", "backup_wins")
# In the order in which the report prefers them as the axis of comparison.
POLICY_PARAMETERS = ("scheduler", "speculation", "hdfs.placement", "split.grouping", "jobs.order")
CONDITION_PREFIXES = ("workload.", "trace.", "recorded.", "faults.", "interference.", "engine.", "node.", "cluster.")
# The exceptions to those prefixes.
DECISION_PARAMETERS = ("workload.reducers", "faults.attempts", "faults.node_timeout", "faults.fetch_timeout",
                       "cluster.vm_mix", "cluster.flavours", "cluster.masters", "cluster.overcommit")


def guess_direction(metric: str) -> str:
    return "max" if metric in MAXIMISED_METRICS or is_fraction(metric) else "min"


def guess_bound(metric: str) -> str:
    return f"{metric}_bound"


def guess_role(parameter: str) -> str:
    if parameter in POLICY_PARAMETERS:
        return "policy"
    is_condition = parameter.startswith(CONDITION_PREFIXES) and parameter not in DECISION_PARAMETERS
    return "condition" if is_condition else "decision"
