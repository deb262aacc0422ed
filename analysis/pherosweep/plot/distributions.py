"""The empirical cumulative distribution of a metric."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pherosweep.design.study import Columns, Runs, Study, to_column_list
from pherosweep.formatting.text import join_with_and
from pherosweep.plot import style
from pherosweep.plot.means import Facet, describe_incomplete_work
from pherosweep.stats.grouping import group_balanced

MAX_STEPS = 500


def distribution(runs: Runs, metric: str, by: Columns = None, *, ax: Axes | None = None) -> Figure:
    """Plot the empirical CDF of ``metric`` over runs, or over jobs in a per-job table."""
    study = Study.from_runs(runs, by)
    samples = study.get_samples(metric)
    groups = group_balanced(study, samples, to_column_list(by))
    groups.warn_if_unbalanced()
    colour_facet = Facet(study, by, groups.representatives).require_max_size(style.MAX_SERIES, "colours")
    scale = study.choose_scale(metric, samples)
    panel = style.make_panel(ax, style.WIDTH + style.get_legend_width(colour_facet.format_labels()), grid="both")
    handles = []
    for index, name in enumerate(colour_facet.format_labels()):
        series_style = style.get_series_style(index, colour_facet.size, colour_facet.is_ordered)
        group_samples = samples[groups.members[groups.group_indices == index]]
        values = np.sort(group_samples[~np.isnan(group_samples)]) / scale.factor
        ranks = np.unique(np.linspace(0, len(values) - 1, min(len(values), MAX_STEPS)).round().astype(int))
        handles += panel.plot(np.append(values[:1], values[ranks]),
                              np.append(np.zeros(len(values[:1])), 100 * (ranks + 1) / max(len(values), 1)),
                              drawstyle="steps-post", linestyle=series_style.dashes, label=name,
                              color=series_style.colour)
    lowest, highest = panel.dataLim.intervalx
    if 0 < 100 * lowest < highest:
        panel.set_xscale("log")
    style.format_value_axis(panel.xaxis, metric, scale)
    noun = f"{study.child_index_columns[0]}s" if study.child_index_columns else "runs"
    panel.set(ylabel=f"Share of {noun} at or below (%)", ylim=(0, 102))
    if colour_facet.columns:
        style.add_legend(panel, handles, colour_facet.format_labels(), colour_facet.title)
    averaged_over = [name for name in groups.averaged_over if name not in study.child_index_columns]
    return style.set_caption(
        panel, f"All {noun} of all repeats{f', over {join_with_and(averaged_over)}' if averaged_over else ''}.",
        groups.warning, describe_incomplete_work(study, metric))
