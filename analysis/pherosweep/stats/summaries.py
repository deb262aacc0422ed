"""Means, paired comparisons, gaps to bounds and trade-offs, as tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pherosweep.column_metadata import get_goal_sign
from pherosweep.design.axes import get_axis_names
from pherosweep.design.completion import round_completions
from pherosweep.design.study import Columns, Runs, Study, to_column_list
from pherosweep.formatting.text import make_unknown_name_error
from pherosweep.numeric import Array
from pherosweep.stats.grouping import BaselinePairs, compute_group_completions, group_balanced, pair_with_baseline
from pherosweep.stats.inference import DEFAULT_CONFIDENCE, adjust_p_values, compute_paired_means, get_alpha
from pherosweep.stats.ranking import Configurations, get_decision_columns
from pherosweep.stats.result_frames import concat_result_frames, get_parameter_columns, make_result_frame


def _resolve_metrics(study: Study, metrics: Columns) -> list[str]:
    return to_column_list(metrics) or [study.default_metric]


def resolve_group_columns(study: Study, by: Columns) -> list[str]:
    return get_axis_names(study.axes) if by is None else to_column_list(by)


def summarize(runs: Runs, metrics: Columns = None, by: Columns = None, *,
              confidence: float = DEFAULT_CONFIDENCE) -> pd.DataFrame:
    """Return the mean of each metric, with its interval, for each value of ``by``, or else for each combination.

    The other axes are averaged with equal weight, over the values that every group has. ``repeats`` is the minimum
    repeat count among the averaged combinations, and ``simulations`` is the number of distinct runs. If any run has
    incomplete work, ``completion`` is the fraction of the work that each group completed.
    """
    study, alpha = Study.from_runs(runs, by), get_alpha(confidence)
    columns = resolve_group_columns(study, by)
    tables = []
    completions = study.get_completions(*_resolve_metrics(study, metrics))
    mean_completions = None if completions is None else compute_group_completions(study, completions, columns)[0]
    for metric in _resolve_metrics(study, metrics):
        samples = study.get_samples(metric)
        groups = group_balanced(study, samples, columns)
        groups.warn_if_unbalanced()
        means = groups.compute_means(samples)
        tables.append(make_result_frame(study, get_parameter_columns(study, columns, groups.representatives), {
            "metric": metric, "mean": means.compute_interval(alpha), "repeats": means.repeats,
            "simulations": groups.count_simulations(study, samples),
            **({} if mean_completions is None else {"completion": mean_completions[groups.representatives]})}))
    return concat_result_frames(study, tables)


def _compare_completions(pairs: BaselinePairs, completions: Array | None) -> dict[str, Array]:
    if completions is None:
        return {}
    result = pairs.compare(completions)
    return {"completion": round_completions(result.treatment.value),
            "baseline_completion": round_completions(result.baseline.value)}


def compare(runs: Runs, metrics: Columns, baseline: Mapping[str, Any],
            by: Columns = (), *, confidence: float = DEFAULT_CONFIDENCE, correction: str = "bonferroni",
            goal: str | None = None) -> pd.DataFrame:
    """Return each alternative's paired difference from ``baseline``, such as ``{"scheduler": "fair"}``.

    A run is paired with the baseline's run of the same repeat and the same values on all other axes. There is a row for
    each metric, value of ``by`` and alternative. ``change`` is the difference divided by the baseline.

    The intervals are simultaneous (Bonferroni) over all rows, and ``p_adjusted`` is adjusted likewise.
    ``correction="holm"`` gives more powerful tests with the same intervals, and ``"none"`` disables the correction.
    ``goal``, "min" or "max", is the direction that ``verdict`` calls better.

    The side with the lower completion is never better: ``verdict`` is then ``less complete`` or ``more complete``,
    unless the more complete side is also better in the metric. The columns ``completion`` and ``baseline_completion``
    give both values.
    """
    study, alpha = Study.from_runs(runs, by, baseline), get_alpha(confidence)
    metric_names = _resolve_metrics(study, metrics)
    pairs = pair_with_baseline(study, baseline, to_column_list(by))
    results = [pairs.compare(study.get_samples(metric)) for metric in metric_names]
    p_values = np.array([result.difference.compute_p_values() for result in results])
    adjusted, test_count = adjust_p_values(p_values.ravel(), correction)
    parameters = get_parameter_columns(study, [*to_column_list(by), *baseline], pairs.representatives)
    completions = _compare_completions(pairs, study.get_completions(*metric_names))
    tables = []
    for metric, result, raw_p, adjusted_p in zip(metric_names, results, p_values, adjusted.reshape(p_values.shape)):
        cost = get_goal_sign(study.get_goal(metric, goal)) * result.difference.value
        verdicts = np.select([np.isnan(adjusted_p), adjusted_p > alpha, cost < 0], ["untested", "unclear", "better"],
                             "worse").astype(object)
        verdicts[(adjusted_p == 1) & (cost == 0) & ~result.difference.residuals.any(axis=1)] = "same"
        if study.get_completions(metric) is not None:
            completion_difference = completions["completion"] - completions["baseline_completion"]
            verdicts[(completion_difference < 0) & (verdicts != "worse")] = "less complete"
            verdicts[(completion_difference > 0) & (verdicts != "better")] = "more complete"
        tables.append(
            make_result_frame(study, parameters,
                              {"metric": metric, "mean": result.treatment.value, "baseline": result.baseline.value,
                               "difference": result.difference.compute_interval(alpha / test_count),
                               "change": result.compute_relative_change(alpha / test_count),
                               "repeats": result.difference.repeats, "p": raw_p, "p_adjusted": adjusted_p,
                               "verdict": verdicts, **completions}))
    return concat_result_frames(study, tables)


def gaps(runs: Runs, metrics: Columns = None, by: Columns = None, *,
         confidence: float = DEFAULT_CONFIDENCE) -> pd.DataFrame:
    """Return how far metrics such as ``makespan`` are above their bounds, grouped as by ``summarize``."""
    study, alpha = Study.from_runs(runs, by), get_alpha(confidence)
    columns = resolve_group_columns(study, by)
    bound_columns = study.get_bounds()
    bounded_metrics = list(bound_columns)
    if not bounded_metrics:
        raise ValueError("the results have no bounds; that needs a metric and its bound, such as makespan and "
                         "makespan_bound")
    tables = []
    for metric in to_column_list(metrics) or bounded_metrics:
        if metric not in bounded_metrics:
            raise make_unknown_name_error("metric with a bound", metric, bounded_metrics)
        samples, bounds = study.get_samples(metric), study.get_samples(bound_columns[metric])
        groups = group_balanced(study, samples - bounds, columns)
        groups.warn_if_unbalanced()
        result = compute_paired_means(samples[groups.members], bounds[groups.members], groups.group_indices,
                                      len(groups.representatives))
        tables.append(make_result_frame(study, get_parameter_columns(study, columns, groups.representatives), {
            "metric": metric, "mean": result.treatment.value, "bound": result.baseline.value,
            "gap": result.difference.compute_interval(alpha), "relative_gap": result.compute_relative_change(alpha),
            "repeats": result.difference.repeats}))
    return concat_result_frames(study, tables)


def find_pareto_indices(x_costs: Array, y_costs: Array) -> Array:
    """Return the indices of the non-dominated points, in ascending order of ``x_costs``."""
    order = np.lexsort((y_costs, x_costs))
    order = order[~np.isnan(x_costs + y_costs)[order]]
    is_new_minimum = y_costs[order] < np.minimum.accumulate(np.append(np.inf, y_costs[order]))[:-1]
    minimum_indices = order[np.maximum.accumulate(np.where(is_new_minimum, np.arange(len(order)), 0))]
    return np.asarray(
        order[(x_costs[order] == x_costs[minimum_indices]) & (y_costs[order] == y_costs[minimum_indices])])


class TradeOff:
    """Two metrics of each configuration, over the runs that have both. The front needs the maximum completion."""

    def __init__(self, study: Study, metrics: Sequence[str], given: Columns, goals: Sequence[str | None]) -> None:
        samples = [study.get_samples(metric) for metric in metrics]
        is_missing = np.isnan(samples[0] + samples[1])
        for metric_samples in samples:
            metric_samples[is_missing] = np.nan
        self.configurations = Configurations(study, samples[0], study.get_completions(*metrics),
                                             get_decision_columns(study, given))
        self.means = [self.configurations.groups.compute_means(metric_samples) for metric_samples in samples]
        costs = [get_goal_sign(study.get_goal(metric, goal)) * means.value
                 for metric, goal, means in zip(metrics, goals, self.means)]
        self.front = find_pareto_indices(*(np.where(self.configurations.is_eligible, cost, np.nan) for cost in costs))


def pareto_front(runs: Runs, x: str, y: str, *, given: Columns = None, goals: Sequence[str | None] = (None, None),
                 confidence: float = DEFAULT_CONFIDENCE) -> pd.DataFrame:
    """Return the configurations whose means of the metrics ``x`` and ``y`` are Pareto-optimal.

    ``given`` is as for ``rank``. A configuration with a lower completion than another is never on the front.
    """
    study, alpha = Study.from_runs(runs, given), get_alpha(confidence)
    trade_off = TradeOff(study, (x, y), given, goals)
    trade_off.configurations.groups.warn_if_unbalanced()
    statistics = {metric: means.compute_interval(alpha).take(trade_off.front)
                  for metric, means in zip((x, y), trade_off.means)}
    return make_result_frame(study, trade_off.configurations.get_parameter_values(trade_off.front),
                             {**statistics, **trade_off.configurations.get_completion_column(trade_off.front),
                              **trade_off.configurations.get_run_column(trade_off.front)})
