"""A metric's means and intervals along an axis, as lines or bars."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.transforms import ScaledTranslation

from pherosweep.design.study import Columns, Runs, Study, to_column_list
from pherosweep.formatting.text import make_no_values_error
from pherosweep.numeric import Array
from pherosweep.plot import style
from pherosweep.stats.grouping import group_balanced
from pherosweep.stats.inference import DEFAULT_CONFIDENCE, Interval, get_alpha

MAX_MARKERS = 20
MAX_BARS = 400
MAX_PANELS = 24
PANELS_PER_ROW = 3


class Facet:
    """A partition of plotted means by the values of ``columns``, which maps to position, colour or panel."""

    def __init__(self, study: Study, columns: Columns, representatives: Array) -> None:
        self.study, self.columns = study, to_column_list(columns)
        self.codes, self.size = factor = study.group_by(self.columns).take(representatives)
        self.representatives = representatives[factor.get_first_indices()]
        self.title = style.join_titles(self.columns)
        self.is_ordered = len(self.columns) == 1 and study.is_numeric(self.columns[0])

    def format_labels(self) -> list[str]:
        return self.study.format_labels(self.columns, self.representatives)

    def require_max_size(self, max_size: int, noun: str) -> Facet:
        if self.size > max_size:
            raise ValueError(f"{', '.join(self.columns)} has {self.size:,} values; allowed: {max_size} {noun}")
        return self


def describe_incomplete_work(study: Study, metric: str) -> str:
    """Return a caption sentence if incomplete work can bias ``metric``, and otherwise ""."""
    if study.get_completions(metric) is None:
        return ""
    return "Some runs left work undone, which can flatter their settings."


class MeansChart:
    """The means of a metric, partitioned by x position, colour and panel."""

    def __init__(self, runs: Runs, metric: str, x: Columns, by: Columns, panels: Columns, confidence: float) -> None:
        self.study = study = Study.from_runs(runs, x, by, panels)
        samples = study.get_samples(metric)
        if np.isnan(samples).all():
            raise make_no_values_error(metric)
        groups = group_balanced(study, samples,
                                to_column_list([*to_column_list(panels), *to_column_list(by), *to_column_list(x)]))
        groups.warn_if_unbalanced()
        means = groups.compute_means(samples)
        self.metric, self.scale = metric, study.choose_scale(metric, samples)
        self.interval = means.compute_interval(get_alpha(confidence)).divide_by(self.scale.factor)
        self.x = Facet(study, x, groups.representatives)
        self.by = Facet(study, by, groups.representatives).require_max_size(style.MAX_SERIES, "colours")
        self.panels = Facet(study, panels, groups.representatives).require_max_size(MAX_PANELS, "panels")
        self.caption = (style.describe_averaging(groups.averaged_over),
                        style.describe_intervals(means.repeats, confidence), groups.warning,
                        describe_incomplete_work(study, metric))

    def get_series(self, panel: int) -> list[tuple[Array, Interval, style.SeriesStyle, str]]:
        """Return the x codes, means, style and label of each series in ``panel``."""
        series = []
        for index, name in enumerate(self.by.format_labels()):
            mask = (self.panels.codes == panel) & (self.by.codes == index) & np.isfinite(self.interval.value)
            series.append((self.x.codes[mask], self.interval.take(mask),
                          style.get_series_style(index, self.by.size, self.by.is_ordered), name))
        return series

    def draw(self, draw_panel: Callable[[MeansChart, Any, int, float], list[Any]], ax: Axes | None,
             height: float = style.HEIGHT) -> Figure:
        panel_count = self.panels.size
        if ax is not None and panel_count > 1:
            raise ValueError(
                f"ax is a single panel, but panels has {panel_count} values; allowed: only one of ax and panels")
        column_count = 2 if panel_count == 4 else min(panel_count, PANELS_PER_ROW)
        width_inches = style.WIDTH - 0.8 if panel_count == 1 else 7.2 / max(column_count, 2.2)
        grid = [ax]
        if ax is not None:
            width_inches = min(width_inches, ax.get_window_extent().width / ax.figure.dpi)
        else:
            row_count = math.ceil(panel_count / column_count)
            figure = style.make_figure(
                0.8 + column_count * width_inches + style.get_legend_width(self.by.format_labels()),
                height if row_count == 1 else 0.5 + (height - 0.7) * row_count)
            grid = list(figure.subplots(row_count, column_count, sharex=True, sharey=True, squeeze=False).flat)
        return self._draw_panels(grid, column_count, lambda panel, index: draw_panel(self, panel, index, width_inches))

    def _draw_panels(self, grid: list[Any], column_count: int, draw_panel: Callable[[Any, int], list[Any]]) -> Figure:
        panel_count = self.panels.size
        for index, (panel, name) in enumerate(zip(grid, self.panels.format_labels())):
            is_bottom_row = index + column_count >= panel_count
            if is_bottom_row:
                panel.tick_params(labelbottom=True)
            handles = draw_panel(panel, index)
            if self.panels.columns:
                panel.set_title(style.escape_label(f"{self.panels.title}: {name}", 34), fontsize="medium")
            panel.xaxis.label.set_visible(is_bottom_row)
            panel.yaxis.label.set_visible(index % column_count == 0)
            if index == column_count - 1 and self.by.columns:
                style.add_legend(panel, handles, self.by.format_labels(), self.by.title)
        for panel in grid[panel_count:]:
            panel.remove()
        return style.set_caption(grid[0], *self.caption)


def get_error_bars(means: Interval) -> list[Array] | None:
    """Return the lower and upper error lengths for matplotlib, or None if ``means`` has no limits."""
    if np.isnan(means.low).all():
        return None
    return [np.maximum(means.value - means.low, 0), np.maximum(means.high - means.value, 0)]


def _draw_lines(chart: MeansChart, panel: Any, index: int, width_inches: float) -> list[Any]:
    x = chart.x
    values = chart.study.get_values(x.columns[0], x.representatives) if x.is_ordered else np.array([np.nan])
    is_line = not np.isnan(values).any()
    if is_line:
        positions = style.format_parameter_axis(panel, chart.study, x.columns[0], values)
    else:
        positions = np.arange(x.size)
        style.set_x_categories(panel, x.format_labels(), width_inches)
        panel.set(xlim=(-0.5, x.size - 0.5), xlabel=style.escape_label(x.title))
    handles = []
    for series_index, (codes, means, series_style, name) in enumerate(chart.get_series(index)):
        common_options = {"color": series_style.colour, "label": name, "rasterized": x.size > style.MAX_VECTOR_MARKS}
        if is_line and x.size > MAX_MARKERS:
            codes, means = _downsample(codes, means)
            handles += panel.plot(positions[codes], means.value, linestyle=series_style.dashes, **common_options)
            panel.fill_between(positions[codes], means.low, means.high, **{**common_options, "label": None}, alpha=0.2,
                               lw=0)
            continue
        error_bars = panel.errorbar(positions[codes], means.value, get_error_bars(means), marker=series_style.marker,
                                    markersize=5, linestyle="-" if is_line else "", capsize=2, elinewidth=1,
                                    **common_options)
        # An offset in display coordinates separates overlapping error bars without changing the data.
        step = min(0.04 if is_line else 0.12, 0.5 * width_inches / x.size / chart.by.size)
        offset = (series_index - (chart.by.size - 1) / 2) * step
        for artist in error_bars.get_children():
            artist.set_transform(panel.transData + ScaledTranslation(offset, 0, panel.figure.dpi_scale_trans))
        handles.append(error_bars)
    style.format_value_axis(style.style_axes(panel).yaxis, chart.metric, chart.scale)
    return handles


def _downsample(codes: Array, means: Interval, bin_count: int = 2000) -> tuple[Array, Interval]:
    """Reduce a line with more points than pixels to the minimum and maximum mean of each of ``bin_count`` bins."""
    if len(codes) <= 2 * bin_count:
        return codes, means
    bins = np.arange(len(codes)) * bin_count // len(codes)
    order = np.lexsort((means.value, bins))
    starts = np.flatnonzero(np.diff(bins, prepend=-1))
    kept_indices = np.union1d(order[starts], order[starts - 1])
    return codes[kept_indices], means.take(kept_indices)


def get_grouped_bar_positions(positions: Array, series_index: int, series_count: int) -> tuple[Array, float]:
    """Return the centres and the thickness of the bars of one series in a grouped bar chart."""
    return positions + 0.8 * ((series_index + 0.5) / series_count - 0.5), 0.8 / series_count


def _is_horizontal(chart: MeansChart) -> bool:
    return sum(len(label) + 2 for label in chart.x.format_labels()) > (48 if chart.panels.size == 1 else 30)


def _draw_bars(chart: MeansChart, panel: Any, index: int, width_inches: float) -> list[Any]:
    is_horizontal = _is_horizontal(chart)
    handles = []
    for series_index, (codes, means, series_style, name) in enumerate(chart.get_series(index)):
        centres, thickness = get_grouped_bar_positions(codes, series_index, chart.by.size)
        draw, error_keyword = (panel.barh, "xerr") if is_horizontal else (panel.bar, "yerr")
        patch_options: dict[str, Any] = {"facecolor": series_style.colour, "hatch": series_style.hatch,
                                         "edgecolor": "white", "linewidth": 0.5}
        draw(centres, means.value, thickness, label=name, error_kw=dict(style.ERROR_BAR_STYLE), **patch_options,
             **{error_keyword: get_error_bars(means)})
        handles.append(Patch(**patch_options))
    category_axis, value_axis = (panel.yaxis, panel.xaxis) if is_horizontal else (panel.xaxis, panel.yaxis)
    style.set_category_ticks(category_axis, chart.x.format_labels(), MAX_BARS)
    category_axis.set_label_text(style.escape_label(chart.x.title))
    style.format_value_axis(value_axis, chart.metric, chart.scale)
    if is_horizontal:
        panel.set_ylim(chart.x.size - 0.5, -0.5)
        panel.locator_params(axis="x", nbins=int(width_inches) + 1)
    style.style_axes(panel, "x" if is_horizontal else "y")
    return handles


def lines(runs: Runs, metric: str, x: Columns, by: Columns = None, *, panels: Columns = None,
          confidence: float = DEFAULT_CONFIDENCE, ax: Axes | None = None) -> Figure:
    """Plot the means of ``summarize`` against ``x``, coloured by ``by``. Points are connected if ``x`` is numeric."""
    return MeansChart(runs, metric, x, by, panels, confidence).draw(_draw_lines, ax)


def bars(runs: Runs, metric: str, x: Columns, by: Columns = None, *, panels: Columns = None,
         confidence: float = DEFAULT_CONFIDENCE, ax: Axes | None = None) -> Figure:
    """Plot the same means as ``lines`` as bars, which are horizontal if their labels are long."""
    chart = MeansChart(runs, metric, x, by, panels, confidence)
    chart.x.require_max_size(MAX_BARS // chart.by.size, "groups of bars")
    horizontal_height = max(2.6, 1.1 + chart.x.size * (0.16 + 0.13 * chart.by.size))
    return chart.draw(_draw_bars, ax, horizontal_height if _is_horizontal(chart) else style.HEIGHT)
