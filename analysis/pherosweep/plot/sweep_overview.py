"""A grid of plots of metrics against each axis of a sweep."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.figure import Figure

from pherosweep.design.study import Runs, Study, to_column_list
from pherosweep.plot import style
from pherosweep.plot.means import lines
from pherosweep.plot.parameter_space import scatter

DEFAULT_METRICS = ("job_latency", "nnle")


def overview(runs: Runs, metrics: Sequence[str] = DEFAULT_METRICS, by: str | None = None) -> Figure:
    """Plot each metric against each axis, averaged over the other axes, with a colour for each value of ``by``.

    ``by`` defaults to the scheduler, if that was swept.
    """
    study, metrics = Study.from_runs(runs, by), to_column_list(metrics)
    by = by or next((axis.names[0] if axis.is_case_axis else "scheduler" for axis in study.axes
                     if "scheduler" in axis.columns), None)
    columns = [(name, axis.is_sample) for axis in study.axes for name in axis.names if name != by]
    figure = style.make_figure(1.5 + 2.8 * max(len(columns), 1), 0.8 + 2.6 * len(metrics))
    grid = figure.subplots(len(metrics), max(len(columns), 1), sharex="col", sharey="row", squeeze=False)
    for row, metric in zip(grid, metrics):
        if not columns:
            lines(study, metric, by, ax=row[0])
        for panel, (name, is_sampled) in zip(row, columns):
            if is_sampled:
                scatter(study, metric, name, by, ax=panel)
            else:
                lines(study, metric, name, by, ax=panel)
            if by and panel is not grid[0, -1]:
                panel.get_legend().remove()
            panel.label_outer()
    is_sample = bool(columns) and all(is_sampled for _, is_sampled in columns)
    caption = "The mean at each point" if is_sample else "Means over all other axes; whiskers are 95% intervals"
    figure.suptitle(caption, fontsize="medium")
    return style.set_caption(grid[0, 0], f"{caption}.")
