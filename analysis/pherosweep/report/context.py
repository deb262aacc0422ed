"""The inputs that all report sections share: the runs, the metric, the baseline and each axis's role."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pherosweep.design.axes import Axis, get_axis_names
from pherosweep.design.column_guesses import POLICY_PARAMETERS
from pherosweep.design.study import Study
from pherosweep.formatting.text import make_no_values_error
from pherosweep.io.results import load
from pherosweep.numeric import Array, has_any_value
from pherosweep.stats.inference import DEFAULT_CONFIDENCE, get_alpha
from pherosweep.stats.ranking import Ranking, get_decision_columns

# The metrics that are reported beside the ranked metric.
SECONDARY_METRICS = ("job_latency", "makespan", "nnle", "cross_rack_bytes", "energy")
# Substitutes for metrics that files of older releases lack.
METRIC_SUBSTITUTES = {"cross_rack_bytes": "abc_cross_rack"}
MAX_POLICIES = 28
DEFAULT_BASELINE = "fair"
# Used when the default metric has no values, as when no job completed.
FALLBACK_METRIC = "makespan"


@dataclass(frozen=True)
class ReportOptions:
    """The options of ``pherosweep-report``."""

    results: Path
    metric: str | None = None
    goal: str | None = None
    against: str | None = None
    baseline: Mapping[str, Any] = field(default_factory=dict)
    given: Sequence[str] | None = None
    confidence: float = DEFAULT_CONFIDENCE
    replay: Path | None = None


class ReportContext:
    def __init__(self, options: ReportOptions) -> None:
        self.options, self.alpha = options, get_alpha(options.confidence)
        self.runs = load(options.results)
        self.study = study = Study(self.runs)
        self.metric = options.metric or study.default_metric
        if not options.metric and not self.has_metric(self.metric):
            self.metric = FALLBACK_METRIC
        for metric in filter(None, (self.metric, options.against)):
            if np.isnan(study.get_samples(metric)).all() and (self.runs["status"] == "ok").any():
                raise make_no_values_error(metric)
        self.goal = study.get_goal(self.metric, options.goal)
        self.decision_columns = get_decision_columns(study, options.given)
        self.condition_columns = get_axis_names(study.get_other_axes(self.decision_columns))
        self.is_baseline = self._find_baseline()

    def has_metric(self, metric: str) -> bool:
        return metric in self.study.metrics and bool(self.runs[metric].notna().any())

    def resolve_metrics(self, metrics: Sequence[str]) -> list[str]:
        """Replace each metric that the file lacks by its substitute, if there is one."""
        return [metric if self.has_metric(metric) else METRIC_SUBSTITUTES.get(metric, metric) for metric in metrics]

    def is_varying(self, metric: str) -> bool:
        return self.has_metric(metric) and bool(self.runs[metric].min() < self.runs[metric].max())

    def drop_duplicate_metrics(self, metrics: Sequence[str]) -> list[str]:
        """Omit each metric that equals an earlier one, as makespan equals job_latency for a single job."""
        return [metric for index, metric in enumerate(metrics)
                if not any(self.runs[metric].equals(self.runs[earlier]) for earlier in metrics[:index])]

    @functools.cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.study, self.metric, self.goal, self.decision_columns, self.alpha)

    @functools.cached_property
    def policy_axis(self) -> Axis | None:
        """The axis whose values are compared with each other and mapped to colours."""
        axes = [axis for axis in self.study.axes if not axis.is_sample and axis.points.size <= MAX_POLICIES]
        decision_axes = [axis for axis in axes if axis.names[0] in self.decision_columns]
        baseline_axes = [axis for axis in axes if set(axis.columns) & set(self.options.baseline)]
        policy_axes = [axis for name in POLICY_PARAMETERS for axis in decision_axes if name in axis.columns]
        preferred = [axis for axis in policy_axes if axis in baseline_axes] + baseline_axes + policy_axes
        return next(iter(preferred + [axis for axis in decision_axes if axis.is_case_axis]), None)

    def _find_baseline(self) -> Array:
        """Return a mask of the combinations that match --baseline, with ``fair`` or the first value elsewhere.

        Only decision axes are narrowed, so the mask includes all conditions.
        """
        study = self.study
        mask = study.match_combinations(self.options.baseline)
        finished = mask & has_any_value(study.get_samples(self.metric))
        mask = finished if finished.any() else mask
        for axis in (axis for axis in study.axes if axis.names[0] in self.decision_columns):
            rows = np.flatnonzero(mask)
            # A case named "fair" takes precedence over a case whose scheduler is fair.
            for column in (name for name in (axis.names[0], "scheduler") if name in axis.columns):
                is_default = study.get_values(column, rows).astype(object) == DEFAULT_BASELINE
                rows = rows[is_default] if is_default.any() else rows
            mask = mask & (axis.points.codes == axis.points.codes[rows[0]])
        return mask

    def get_baseline_values(self, axis: Axis) -> dict[str, Any]:
        first = np.flatnonzero(self.is_baseline)[:1]
        return {name: self.study.get_values(name, first).tolist()[0] for name in axis.names}

    @functools.cached_property
    def balanced_study(self) -> Study:
        """The study for comparing unpaired means. After a race, it has only the repeats that all combinations ran."""
        if not self.study.is_raced:
            return self.study
        dropped_repeats = self.runs["repeat"][self.runs["status"] == "dropped"]
        balanced_runs = self.runs[self.runs["repeat"] < dropped_repeats.min()]
        return Study(balanced_runs) if balanced_runs[self.metric].notna().any() else self.study

    @property
    def balanced_source(self) -> tuple[Study, str]:
        """``balanced_study``, and a Python expression for its runs."""
        return (self.balanced_study, "runs"
                if self.balanced_study is self.study else f"runs[runs['repeat'] < {self.balanced_study.repeats.size}]")

    @property
    def non_default_confidence(self) -> float | None:
        """The confidence level, or None if it is the default and generated code can omit it."""
        return None if self.options.confidence == DEFAULT_CONFIDENCE else self.options.confidence
