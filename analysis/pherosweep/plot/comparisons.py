"""Plots with one estimate per row: differences from a baseline, gaps to a bound, and fractions of variance."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pherosweep.column_metadata import get_inline_title, get_title
from pherosweep.design.axes import get_axis_names
from pherosweep.design.study import Columns, Runs, Study, to_column_list
from pherosweep.formatting.units import PERCENT, Scale
from pherosweep.numeric import Array
from pherosweep.plot import style
from pherosweep.plot.means import describe_incomplete_work, get_error_bars
from pherosweep.stats import sensitivity, summaries
from pherosweep.stats.inference import DEFAULT_CONFIDENCE, Interval, get_alpha
from pherosweep.stats.result_frames import get_interval, get_parameter_heading

MAX_ROWS = 200
VERDICT_STYLES = {"better": style.SeriesStyle(style.COLOURS[0], "o"), "worse": style.SeriesStyle(style.COLOURS[1], "s"),
                  "unclear": style.SeriesStyle(style.GREY, "D"), "same": style.SeriesStyle("black", "|"),
                  "untested": style.SeriesStyle(style.GREY, "x"), "less complete": style.SeriesStyle(style.GREY, "v"),
                  "more complete": style.SeriesStyle(style.GREY, "^")}


def _make_row_panel(ax: Axes | None, labels: Sequence[str], title: str, extra_width: float = 0) -> Any:
    if len(labels) > MAX_ROWS:
        raise ValueError(f"the plot would have {len(labels):,} rows; allowed: {MAX_ROWS}")
    row_height = 0.28 if max(map(len, labels)) <= 30 else 0.42
    width = max(style.WIDTH, 3.6 + 0.075 * min(max(map(len, labels)), 30)) + extra_width
    panel = style.make_panel(ax, width, max(1.9, 1 + row_height * len(labels)), "x")
    style.set_category_ticks(panel.yaxis, labels, MAX_ROWS, 30)
    panel.set(ylim=(len(labels) - 0.4, -0.6), ylabel=style.escape_label(title, max(18, 3 * len(labels))))
    panel.locator_params(axis="x", nbins=6)
    return panel


def _format_row_labels(study: Study, table: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    return [", ".join(study.format_value(column, table[get_parameter_heading(column)].iloc[row])
                      for column in columns) for row in range(len(table))]


def _select_estimates(study: Study, table: pd.DataFrame, relative_column: str | None,
                      absolute_column: str) -> tuple[Interval, Scale]:
    """Return ``relative_column``, or ``absolute_column`` if a baseline near zero makes a ratio or its interval NaN."""
    if relative_column and table[relative_column].count() == table[absolute_column].count() and (
            table[f"{relative_column}_low"].count() == table[f"{absolute_column}_low"].count()):
        return get_interval(table, relative_column).divide_by(PERCENT.factor), PERCENT
    metric = table["metric"].iloc[0]
    scale = study.choose_scale(metric, table[absolute_column])
    return get_interval(table, absolute_column).divide_by(scale.factor), scale


def _draw_horizontal_bars(panel: Any, values: Interval) -> None:
    panel.barh(np.arange(len(values.value)), values.value, 0.66, xerr=get_error_bars(values), color=style.COLOURS[5],
               error_kw=dict(style.ERROR_BAR_STYLE))


def _label_value_axis(panel: Any, scale: Scale, text: str) -> None:
    style.format_value_axis(panel.xaxis, "", scale)
    panel.set_xlabel(style.escape_label(f"{text} ({scale.symbol})" if scale.symbol else text, 50))


def differences(runs: Runs, metric: str, baseline: Mapping[str, Any], by: Columns = (), *, relative: bool = True,
                confidence: float = DEFAULT_CONFIDENCE, correction: str = "bonferroni", goal: str | None = None,
                ax: Axes | None = None) -> Figure:
    """Plot the result of ``compare``, coloured by its verdict."""
    study = Study.from_runs(runs, by, baseline)
    table = summaries.compare(study, [metric], baseline, by, confidence=confidence, correction=correction, goal=goal)
    table = table[table["repeats"] > 0]
    if table.empty:
        raise ValueError(f"no run with a value of {metric} can be paired with the baseline {dict(baseline)}")
    alternatives = set(_format_row_labels(study, table, list(baseline)))
    single_alternative = alternatives.pop() if len(alternatives) == 1 and to_column_list(by) else None
    columns = [*to_column_list(by), *baseline]
    label_columns = to_column_list(by) if single_alternative else columns
    panel = _make_row_panel(ax, _format_row_labels(study, table, label_columns), style.join_titles(label_columns), 0.8)
    values, scale = _select_estimates(study, table, "change" if relative else None, "difference")
    panel.axvline(0, color="black", linewidth=0.8)
    handles = {}
    for verdict, series_style in VERDICT_STYLES.items():
        rows: Array = np.flatnonzero(table["verdict"] == verdict)
        if len(rows):
            verdict_values = values.take(rows)
            handles[verdict] = panel.errorbar(verdict_values.value, rows, xerr=get_error_bars(verdict_values),
                                              color=series_style.colour, linestyle="", marker=series_style.marker,
                                              markersize=5, capsize=2, label=verdict)
    style.add_legend(panel, list(handles.values()), list(handles))
    name = study.format_labels(list(baseline), np.flatnonzero(study.match_combinations(baseline))[:1])[0]
    _label_value_axis(
        panel, scale,
        f"Change in {get_inline_title(metric)} from {name}{f' to {single_alternative}' if single_alternative else ''}")
    averaged_over = get_axis_names(study.get_other_axes(columns))
    kind = "Intervals" if correction == "none" or len(table) == 1 else "Intervals, which hold for all lines together,"
    return style.set_caption(panel, "Differences are paired by repeat.", style.describe_averaging(averaged_over),
                             style.describe_intervals(table["repeats"].to_numpy(), confidence, kind))


def gaps(runs: Runs, metric: str, by: Columns = None, *, relative: bool | None = None,
         confidence: float = DEFAULT_CONFIDENCE, ax: Axes | None = None) -> Figure:
    """Plot the result of ``gaps``. By default the gap of a count is absolute, since its bound is often near zero."""
    study = Study.from_runs(runs, by)
    table = summaries.gaps(study, [metric], by, confidence=confidence)
    columns = summaries.resolve_group_columns(study, by)
    panel = _make_row_panel(ax, _format_row_labels(study, table, columns), style.join_titles(columns))
    is_relative = study.units.get(metric) != "1" if relative is None else relative
    values, scale = _select_estimates(study, table, "relative_gap" if is_relative else None, "gap")
    _draw_horizontal_bars(panel, values)
    _label_value_axis(panel, scale, f"{get_title(metric)} above the bound")
    averaged_over = get_axis_names(study.get_other_axes(columns))
    return style.set_caption(panel, style.describe_averaging(averaged_over),
                             style.describe_intervals(table["repeats"].to_numpy(), confidence),
                             describe_incomplete_work(study, metric))


def importance(runs: Runs, metric: str, *, confidence: float = DEFAULT_CONFIDENCE, ax: Axes | None = None) -> Figure:
    """Plot the result of ``importance``, and the unexplained remainder."""
    terms, fractions = sensitivity.compute_variance_fractions(Study.from_runs(runs), metric, get_alpha(confidence))
    panel = _make_row_panel(ax, [*map(style.join_titles, terms), "The rest"], "")
    _draw_horizontal_bars(panel, fractions.divide_by(PERCENT.factor))
    panel.barh(len(terms), max(100 * (1 - fractions.value.sum()), 0), 0.66, color=style.GREY)
    _label_value_axis(panel, PERCENT, f"Share of the variance in {get_inline_title(metric)}")
    note = "" if np.isnan(
        fractions.low).all() else f"Intervals are {100 * confidence:g}%, for the noise of the repeats."
    return style.set_caption(panel, "The share of the variance among the combinations' means that each explains alone, "
                             "within the ranges that were swept. The rest is interaction, noise, and what axes "
                             "that are not fully crossed explain together.", note)
