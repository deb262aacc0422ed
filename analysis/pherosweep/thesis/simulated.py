"""Simulated values for the thesis's tables, computed with the thesis's own measure of gain."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pherosweep.io.results import load
from pherosweep.stats.inference import (DEFAULT_CONFIDENCE, Interval, compute_group_means, compute_jackknife_interval,
                                        get_alpha)
from pherosweep.thesis.published import CONFIGURATIONS, JOBS, ThesisTable

Samples = NDArray[np.float64]  # A row for each row of a table, and a column for each repeat.
ALPHA = get_alpha(DEFAULT_CONFIDENCE)


class Estimate(NamedTuple):
    value: float
    half_width: float  # Half the width of the 95% confidence interval.


def _to_estimates(interval: Interval) -> list[Estimate]:
    return [Estimate(value, high - value) for value, high in zip(interval.value, interval.high)]


def estimate_means(samples: Samples) -> list[Estimate]:
    return _to_estimates(compute_group_means(samples, np.arange(len(samples)), len(samples)).compute_interval(ALPHA))


def compute_mean_reduction(treatment: Samples, baseline: Samples) -> float:
    """Return the thesis's measure: the percentage by which each row's mean is lower, averaged over the rows."""
    return float(100 * np.mean(1 - treatment.mean(axis=1) / baseline.mean(axis=1)))


def estimate_gain(treatment: Samples, baseline: Samples, reference: Samples | None = None) -> Estimate:
    """Return the mean reduction of ``treatment`` minus that of ``reference``, with a jackknife interval."""
    start = baseline if reference is None else reference
    repeat_count = treatment.shape[1]

    def compute_gain(repeat_mask: NDArray[np.bool_]) -> float:
        return compute_mean_reduction(treatment[:, repeat_mask], baseline[:, repeat_mask]) - compute_mean_reduction(
            start[:, repeat_mask], baseline[:, repeat_mask])

    leave_one_out = [compute_gain(np.arange(repeat_count) != repeat) for repeat in range(repeat_count)]
    return _to_estimates(compute_jackknife_interval(np.array([compute_gain(np.full(repeat_count, True))]),
                                                    np.array([leave_one_out]), ALPHA))[0]


def evaluate_claim(measured: Estimate, claimed: float) -> str:
    """Return "holds" if the interval reaches ``claimed``, "direction only" if it only has its sign, or "fails"."""
    signed_value = measured.value * np.sign(claimed)
    if not signed_value - measured.half_width > 0:
        return "fails"
    return "holds" if signed_value + measured.half_width >= abs(claimed) else "direction only"


def get_row_names(table: ThesisTable) -> list[str]:
    configurations = [f"{replication}, {blocks}" for replication, blocks in CONFIGURATIONS]
    return {"jobs": list(JOBS), "batch": ["all four"], "configurations": configurations}[table.rows]


class ThesisResults:
    """The four thesis-*.h5 results files in a directory."""

    def __init__(self, directory: Path) -> None:
        def load_table(system: str, table: str) -> pd.DataFrame:
            frames = []
            for path in (directory / f"thesis-{system}.h5", directory / f"thesis-{system}-parts.h5"):
                runs = load(path)
                if (runs["status"] != "ok").any() or runs["repeat"].max() == 0:
                    raise ValueError(f"{path} must be complete, with at least two repeats")
                frame = runs if table == "runs" else load(path, table).merge(runs[["run", "system", "repeat"]])
                frame.attrs = {}
                frames.append(frame)
            return pd.concat(frames)

        self._frames = {"configurations": load_table("idlaco", "runs"), "jobs": load_table("pbdbp", "per_job"),
                        "batch": load_table("pbdbp", "runs").assign(batch=0)}

    def get_samples(self, table: ThesisTable, system: str) -> Samples:
        frame = self._frames[table.rows]
        index = {"configurations": ["hdfs.replication", "split.blocks"], "jobs": "job", "batch": "batch"}[table.rows]
        matrix = frame[frame["system"] == system].pivot(index=index, columns="repeat", values=table.metric)
        if len(matrix) != len(get_row_names(table)):
            raise ValueError(f"the results lack rows of table {table.number} for the system {system!r}")
        return np.asarray(matrix, dtype=float) / table.unit
