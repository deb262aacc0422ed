"""Colours, sizes, labels and legends that all figures share."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from pherosweep.column_metadata import get_title
from pherosweep.design.study import Study
from pherosweep.formatting.text import format_count, join_with_and, replace_control_characters, truncate_middle
from pherosweep.formatting.units import Scale, format_significant
from pherosweep.numeric import Array

# Okabe and Ito's colours, which readers with colour blindness can tell apart. Markers and dashes serve in print.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#999999"
MARKERS = "osD^vPX<>"
DASHES = ("-", "--", "-.", ":")
HATCHES = ("", "//", "..", "xx")
ERROR_BAR_STYLE = {"elinewidth": 1, "capsize": 2, "ecolor": "#333333"}
COLOUR_MAP = "viridis"
WIDTH, HEIGHT = 5.0, 3.3  # Inches
MAX_SERIES = len(COLOURS) * len(HATCHES)
# More marks than this are rasterised, which bounds the size of a vector figure.
MAX_VECTOR_MARKS = 1500


class SeriesStyle(NamedTuple):
    colour: Any
    marker: str
    dashes: str = "-"
    hatch: str = ""


def get_series_style(index: int, count: int = 1, is_ordered: bool = False) -> SeriesStyle:
    marker, dashes = MARKERS[index % len(MARKERS)], DASHES[index % len(DASHES)]
    if is_ordered and count > len(COLOURS):
        return SeriesStyle(matplotlib.colormaps[COLOUR_MAP](0.9 * index / (count - 1)), marker)
    return SeriesStyle(COLOURS[index % len(COLOURS)], marker, dashes, HATCHES[index // len(COLOURS) % len(HATCHES)])


def escape_label(text: str, width: int = 60) -> str:
    """Wrap ``text`` to ``width``, and escape it so that matplotlib does not parse it as mathtext."""
    label = truncate_middle(replace_control_characters(text), 2 * width)
    if len(label) > width:
        label = textwrap.fill(label.replace(", ", ",").replace(",", ", "), width)
    return label.replace("$", r"\$")


def join_titles(columns: Sequence[str]) -> str:
    return ", ".join(map(get_title, columns))


def make_figure(width: float, height: float) -> Any:
    return Figure(figsize=(width, height), layout="constrained")


def style_axes(panel: Axes, grid: Any = "y") -> Any:
    panel.spines["top"].set_visible(False)
    panel.spines["right"].set_visible(False)
    panel.set_axisbelow(True)
    if grid:
        panel.grid(axis=grid, color="#e4e4e4")
    return panel


def make_panel(ax: Axes | None, width: float = WIDTH, height: float = HEIGHT, grid: str | None = "y") -> Any:
    return style_axes(make_figure(width, height).subplots() if ax is None else ax, grid)


def set_caption(panel: Any, *sentences: str) -> Figure:
    figure: Figure = panel.figure
    figure.set_label(" ".join(filter(None, sentences)))
    return figure


def add_legend(panel: Any, handles: Sequence[Any], labels: Sequence[str], title: str = "") -> None:
    """Add a legend to the right of ``panel``, where it covers no data."""
    # The labels are set afterwards, since matplotlib leaves out any that begins with an underscore.
    box = panel.legend(handles, ["-"] * len(handles), title=escape_label(title, 18) or None, frameon=False,
                       loc="upper left", bbox_to_anchor=(1, 1), alignment="left", fontsize="small",
                       title_fontsize="small", ncol=1 + len(handles) // 15, handlelength=1.6)
    for text, label in zip(box.get_texts(), labels):
        text.set_text(escape_label(label, 22))


def get_legend_width(labels: Sequence[str]) -> float:
    return (0.6 + 0.07 * min(max(map(len, labels)), 22)) * (1 + len(labels) // 15) if len(labels) > 1 else 0


def format_value_axis(axis: Any, column: str, scale: Scale) -> None:
    axis.set_label_text(escape_label(scale.format_axis_label(column)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: format_significant(round(value, 12), 8)))


def format_parameter_axis(panel: Any, study: Study, column: str, values: Array) -> Array:
    """Set up the x axis for a numeric parameter, logarithmic if ``values`` are geometric. Return their positions."""
    scale = study.choose_scale(column, values)
    positions = np.asarray(values / scale.factor)
    distinct = np.unique(positions[np.isfinite(positions)])
    has_wide_range = len(distinct) > 2 and distinct[0] > 0 and distinct[-1] >= 8 * distinct[0]
    median = float(np.median(positions)) if has_wide_range else 0.0
    if has_wide_range and abs(median - math.sqrt(distinct[0] * distinct[-1])) < abs(median - distinct[[0, -1]].mean()):
        panel.set_xscale("log", base=2 if distinct[-1] <= 256 * distinct[0] else 10)
        panel.minorticks_off()
    else:
        panel.xaxis.set_major_locator(MaxNLocator(6, integer=bool((distinct % 1 == 0).all()), steps=[1, 2, 5, 10]))
    format_value_axis(panel.xaxis, column, scale)
    gaps = np.diff(np.log(distinct) if panel.get_xscale() == "log" else distinct)
    if 0 < len(gaps) < 10 and gaps.min() > gaps.sum() / 12:
        panel.set_xticks(distinct, [format_significant(position) for position in distinct])
    return positions


def set_category_ticks(axis: Any, labels: Sequence[str], max_ticks: int, width: int = 24) -> None:
    tick_indices = range(0, len(labels), math.ceil(len(labels) / max_ticks))
    axis.set_ticks(tick_indices, [escape_label(labels[index], width) for index in tick_indices])


def set_x_categories(panel: Any, labels: Sequence[str], width_inches: float) -> None:
    """Label the x axis with ``labels``, rotated if they would overlap."""
    max_ticks = int(4 * width_inches)
    max_label_length = 11 * width_inches / min(len(labels), max_ticks)
    set_category_ticks(panel.xaxis, labels, max_ticks)
    if min(max(map(len, labels)), 24) > max_label_length:
        for label in panel.get_xticklabels():
            label.set(rotation=35, horizontalalignment="right", rotation_mode="anchor")


def describe_averaging(averaged_over: Sequence[str]) -> str:
    return f"Averaged over {join_with_and(averaged_over)}." if averaged_over else ""


def describe_intervals(repeats: Array, confidence: float, kind: str = "Intervals") -> str:
    counts = repeats[repeats > 0]
    if not (counts > 1).any():
        return "One repeat gives no intervals."
    span = "" if counts.min() == counts.max() else f"{counts.min():,} to "
    return f"{kind} are {100 * confidence:g}%, from {span}{format_count(int(counts.max()), 'repeat')}."
