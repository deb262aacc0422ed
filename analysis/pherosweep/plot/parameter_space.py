"""Plots of many configurations: heat maps, scatter plots of samples, and Pareto fronts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pherosweep.column_metadata import get_goal_sign
from pherosweep.design.study import Columns, Runs, Study, to_column_list
from pherosweep.formatting.text import format_count, make_no_values_error
from pherosweep.formatting.units import count_decimals, format_fixed
from pherosweep.numeric import Array, safe_divide
from pherosweep.plot import style
from pherosweep.plot.means import Facet, describe_incomplete_work, get_error_bars
from pherosweep.stats.grouping import compute_group_completions, group_balanced
from pherosweep.stats.inference import DEFAULT_CONFIDENCE, compute_row_means, get_alpha
from pherosweep.stats.summaries import TradeOff

MAX_CELLS = 4_000_000
MAX_POINTS = 20_000
MAX_ERROR_BARS = 30


def heat_map(runs: Runs, metric: str, x: Columns, y: Columns, *, goal: str | None = None,
             ax: Axes | None = None) -> Figure:
    """Plot the means of ``summarize`` over two axes. Brighter is better, and a cell without results is blank."""
    study = Study.from_runs(runs, x, y)
    samples = study.get_samples(metric)
    columns = to_column_list([*to_column_list(y), *to_column_list(x)])
    groups = group_balanced(study, samples, columns)
    groups.warn_if_unbalanced()
    means = groups.compute_means(samples).value
    x_facet, y_facet = Facet(study, x, groups.representatives), Facet(study, y, groups.representatives)
    y_facet.require_max_size(MAX_CELLS // x_facet.size, "rows of this width; for a sample, use scatter")
    scale = study.choose_scale(metric, means)
    cells = np.full((y_facet.size, x_facet.size), np.nan)
    cells[y_facet.codes, x_facet.codes] = means / scale.factor
    is_incomplete = np.zeros(cells.shape, dtype=bool)
    if (completions := study.get_completions(metric)) is not None:
        completion = compute_group_completions(study, completions, columns)[0][groups.representatives]
        is_incomplete[y_facet.codes, x_facet.codes] = ~np.isnan(means) & (
            completion < completion[~np.isnan(means)].max(initial=0))

    row_labels = y_facet.format_labels()
    margin = 0.075 * max(min(max(map(len, row_labels)), 24) - 6, 0)
    panel = style.make_panel(ax, style.WIDTH + margin, max(style.HEIGHT, 1 + 0.24 * min(y_facet.size, 16)), None)
    colour_map = style.COLOUR_MAP + ("_r" if get_goal_sign(study.get_goal(metric, goal)) > 0 else "")
    layout = {"origin": "lower" if y_facet.is_ordered else "upper", "aspect": "auto", "interpolation": "nearest"}
    image = panel.imshow(np.where(is_incomplete, np.nan, cells), cmap=colour_map, **layout)
    if is_incomplete.any():
        panel.imshow(np.where(is_incomplete, 0.8, np.nan), cmap="gray", vmin=0, vmax=1, **layout)
    style.format_value_axis(panel.figure.colorbar(image, ax=panel).ax.yaxis, metric, scale)
    style.set_x_categories(panel, x_facet.format_labels(), 3.2 if x_facet.size <= 12 else 1.6)
    style.set_category_ticks(panel.yaxis, row_labels, 8 if y_facet.is_ordered and y_facet.size > 16 else 16)
    panel.set(xlabel=style.escape_label(x_facet.title), ylabel=style.escape_label(y_facet.title, 36))
    if x_facet.size <= 8 and y_facet.size <= 16:
        decimals = count_decimals(np.abs(cells[np.isfinite(cells)]).max(initial=0), 3)
        for row, column in np.argwhere(np.isfinite(cells)):
            is_dark = not is_incomplete[row, column] and sum(image.to_rgba(cells[row, column])[:2]) < 0.8
            panel.text(column, row, format_fixed(cells[row, column], decimals), ha="center", va="center",
                       fontsize="small", color="white" if is_dark else "black")
    note = "A grey cell completes less work than others, so it is not shaded. " if is_incomplete.any() else ""
    return style.set_caption(panel, f"{note}Brighter is better.", style.describe_averaging(groups.averaged_over),
                             groups.warning)


def _draw_points(panel: Any, x: Array, y: Array, colour_facet: Facet) -> str:
    """Draw the points, or a seeded random subset of MAX_POINTS. Return a caption sentence if any are omitted."""
    is_shown = np.zeros(len(x), dtype=bool)
    is_shown[np.random.default_rng(0).permutation(len(x))[:MAX_POINTS]] = True
    is_dense = len(x) > style.MAX_VECTOR_MARKS
    marker_size = 2 if is_dense else 4.5 if len(x) > MAX_ERROR_BARS else 6
    handles = []
    for index, name in enumerate(colour_facet.require_max_size(style.MAX_SERIES, "colours").format_labels()):
        mask = is_shown & (colour_facet.codes == index)
        series_style = style.get_series_style(index, colour_facet.size, colour_facet.is_ordered)
        handles += panel.plot(x[mask], y[mask], linestyle="", marker=series_style.marker, markersize=marker_size,
                              color=series_style.colour, markeredgewidth=0, label=name,
                              alpha=0.4 if is_dense else 0.75, rasterized=is_dense)
    if colour_facet.columns:
        style.add_legend(panel, handles, colour_facet.format_labels(), colour_facet.title)
    return "" if is_shown.all() else f"{MAX_POINTS:,} of {len(x):,} dots are shown, chosen at random."


def scatter(runs: Runs, metric: str, x: str, by: Columns = None, *, ax: Axes | None = None) -> Figure:
    """Plot each combination's mean against one parameter of a sample, with a line through their local means."""
    study = Study.from_runs(runs, x, by)
    means = compute_row_means(study.get_samples(metric))
    rows = np.flatnonzero(~np.isnan(means))
    if not len(rows):
        raise make_no_values_error(metric)
    rows = rows[study.group_by([x]).take(rows).codes.argsort(kind="stable")]
    x_facet, colour_facet = Facet(study, x, rows), Facet(study, by, rows)
    scale = study.choose_scale(metric, means)
    heights = means[rows] / scale.factor
    panel = style.make_panel(ax, style.WIDTH + style.get_legend_width(colour_facet.format_labels()[:style.MAX_SERIES]))
    style.format_value_axis(panel.yaxis, metric, scale)
    if x_facet.is_ordered and not np.isnan(study.get_values(x, rows)).any():
        positions = style.format_parameter_axis(panel, study, x, study.get_values(x, rows))
        bin_count = int(np.clip(len(rows) // 10, 2, 20))
        # Equal values fall into the same bin.
        bins = x_facet.codes if x_facet.size <= bin_count else np.searchsorted(positions,
                                                                               positions) * bin_count // len(rows)
        jitter, line_style = 0.0, "-"
    else:
        positions = bins = x_facet.codes
        style.set_x_categories(panel, x_facet.format_labels(), style.WIDTH - 0.8)
        panel.set(xlim=(-0.5, x_facet.size - 0.5), xlabel=style.escape_label(x_facet.title))
        jitter, line_style = 0.25, ""
    note = _draw_points(panel, positions + jitter * np.random.default_rng(0).uniform(-1, 1, len(rows)), heights,
                        colour_facet)
    bin_sizes = np.bincount(bins)
    panel.plot(*(safe_divide(np.bincount(bins, values), bin_sizes)[bin_sizes > 0] for values in (positions, heights)),
               color="black", linestyle=line_style, linewidth=1.2, marker="" if line_style else "_", markersize=24)
    return style.set_caption(panel, "A dot is the mean of one combination, whose other parameters vary too. "
                             "Black marks the means of neighbouring dots.", note,
                             describe_incomplete_work(study, metric))


def pareto(runs: Runs, x: str, y: str, by: Columns = None, *, given: Columns = None,
           goals: Sequence[str | None] = (None, None), confidence: float = DEFAULT_CONFIDENCE,
           ax: Axes | None = None) -> Figure:
    """Plot the metrics ``x`` and ``y`` of each configuration, with a line through those of ``pareto_front``."""
    study = Study.from_runs(runs, by, given)
    trade_off = TradeOff(study, (x, y), given, goals)
    trade_off.configurations.groups.warn_if_unbalanced()
    colour_facet = Facet(study, by, trade_off.configurations.groups.representatives)
    panel = style.make_panel(ax, style.WIDTH + style.get_legend_width(colour_facet.format_labels()[:style.MAX_SERIES]),
                             grid="both")
    intervals = []
    for axis, metric, means in zip((panel.xaxis, panel.yaxis), (x, y), trade_off.means):
        scale = study.choose_scale(metric, means.value)
        intervals.append(means.compute_interval(get_alpha(confidence)).divide_by(scale.factor))
        style.format_value_axis(axis, metric, scale)
    note = _draw_points(panel, intervals[0].value, intervals[1].value, colour_facet)
    is_ineligible = ~trade_off.configurations.is_eligible
    if is_ineligible.any():
        panel.plot(intervals[0].value[is_ineligible], intervals[1].value[is_ineligible], linestyle="", marker="x",
                   color="black", markersize=7, rasterized=is_ineligible.sum() > style.MAX_VECTOR_MARKS)
        note = f"{note} A cross marks a setting that completes less work, and so cannot be on the front.".strip()
    front_x, front_y = (interval.take(trade_off.front) for interval in intervals)
    has_error_bars = len(trade_off.front) <= MAX_ERROR_BARS
    panel.plot(front_x.value, front_y.value, drawstyle="steps-post", color="black", linewidth=1, label="front",
               marker="o" if has_error_bars else "", markersize=10, markerfacecolor="none",
               rasterized=len(trade_off.front) > style.MAX_VECTOR_MARKS)
    if has_error_bars:
        panel.errorbar(front_x.value, front_y.value, get_error_bars(front_y), get_error_bars(front_x), linestyle="",
                       color=style.GREY, elinewidth=0.8, zorder=1)
    panel.locator_params(axis="x", nbins=6)
    return style.set_caption(
        panel, f"The line joins {format_count(len(trade_off.front), 'setting')} of {trade_off.configurations.size:,} "
        "whose means cannot be improved in one metric without a loss in the other.",
        style.describe_averaging(trade_off.configurations.groups.averaged_over),
        style.describe_intervals(trade_off.means[0].repeats[trade_off.front], confidence) if has_error_bars else "",
        note, trade_off.configurations.groups.warning)
