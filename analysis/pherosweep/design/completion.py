"""Completion: the fraction of its workload that a run processed.

Incomplete work lowers time, traffic and energy, so configurations are ordered by completion before any such metric.
"""

from __future__ import annotations

import math

import numpy as np
import pandas as pd

from pherosweep.numeric import Array, safe_divide

# Columns that are positive only if work is incomplete: in per-run and per-round tables, and in per-job tables.
INCOMPLETE_RUN_COLUMNS = ("jobs_failed", "jobs_dropped", "shed_bytes")
INCOMPLETE_JOB_COLUMNS = ("failed", "dropped")
# These metrics count incomplete work, so incomplete work cannot improve them.
COMPLETION_METRICS = ("jobs", "deadline_misses", "shed_share", *INCOMPLETE_RUN_COLUMNS, *INCOMPLETE_JOB_COLUMNS)


def get_row_completions(runs: pd.DataFrame, is_per_job: bool) -> Array | None:
    """Return each row's fraction of completed jobs, times its fraction of input that was not shed.

    The result is 0 for a failed run, and NaN for a pending or dropped run. Return None if no row is below 1.
    """
    def get_column(name: str, default: float | Array = 0.0) -> Array:
        values = runs[name].to_numpy(dtype=float) if name in runs else np.full(len(runs), np.nan)
        return np.where(np.isnan(values), default, values)

    incomplete_jobs, completed_jobs = get_column("jobs_failed") + get_column("jobs_dropped"), get_column("jobs", 1)
    completions = np.where(incomplete_jobs > 0, safe_divide(completed_jobs, completed_jobs + incomplete_jobs), 1)
    if is_per_job:
        completions *= get_column("failed") + get_column("dropped") == 0
    # Without shed_share the input size is unknown, so the maximum of shed_bytes substitutes for it.
    shed_bytes = get_column("shed_bytes")
    completions *= 1 - get_column("shed_share", shed_bytes / max(shed_bytes.max(), 1))
    if "status" in runs:
        statuses = runs["status"].to_numpy()
        unfinished = np.flatnonzero(statuses != "ok")
        completions[unfinished[np.isin(statuses[unfinished], ("pending", "dropped"))]] = np.nan
        completions[unfinished[statuses[unfinished] == "failed"]] = 0
    return completions if (completions < 1).any() else None


def round_completions(means: Array) -> Array:
    """Round mean completions, so that floating-point summation order cannot decide a comparison."""
    return np.round(means, 12)


def format_completion(completion: float) -> str:
    """Format ``completion`` as a percentage, rounded down so that only 1.0 gives 100%."""
    return f"{math.floor(round(1000 * completion, 9)) / 10:g}%"
