"""Plots of one replayed run: its task timeline, and the convergence of its ant colonies."""

from __future__ import annotations

import heapq
from typing import Any, Union

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from pherosweep.column_metadata import get_title
from pherosweep.formatting.text import make_unknown_name_error
from pherosweep.formatting.units import Scale, choose_scale
from pherosweep.io.replay import Replay
from pherosweep.io.results import FilePath
from pherosweep.numeric import Array
from pherosweep.plot import style

ReplaySource = Union[Replay, FilePath]
LOAD_STEPS = 240
LOCALITY_STYLES = {"node_local": ("Map, node-local", style.COLOURS[0]),
                   "rack_local": ("Map, rack-local", style.COLOURS[5]), "off_rack": ("Map, off-rack", style.COLOURS[1])}


def _open_replay(replay: ReplaySource) -> Replay:
    return replay if isinstance(replay, Replay) else Replay(replay)


def _assign_lanes(tasks: pd.DataFrame) -> Array:
    """Give each attempt the lowest lane of its VM that is free at its start."""
    lanes = np.zeros(len(tasks), dtype=int)
    vms, starts, ends = (tasks[name].tolist() for name in ("vm", "start", "end"))
    current_vm = None
    for row in np.lexsort((starts, vms)).tolist():
        if vms[row] != current_vm:
            current_vm = vms[row]
            free_lanes: list[int] = []
            busy_lanes: list[tuple[float, int]] = []
        while busy_lanes and busy_lanes[0][0] <= starts[row]:
            heapq.heappush(free_lanes, heapq.heappop(busy_lanes)[1])
        lanes[row] = lane = heapq.heappop(free_lanes) if free_lanes else len(busy_lanes)
        heapq.heappush(busy_lanes, (ends[row], lane))
    return lanes


def _draw_boxes(panel: Any, name: str, colour: str, starts: Array, ends: Array, lanes: Array,
                lane_count: int) -> list[Any]:
    is_visible = ends > starts
    if not is_visible.any():
        return []
    left, right, top = starts[is_visible], ends[is_visible], lanes[is_visible]
    has_outlines = lane_count <= 80
    corners = np.array([[left, top], [right, top], [right, top + 1], [left, top + 1]]).transpose(2, 0, 1)
    boxes = PolyCollection(list(corners), facecolor=colour, edgecolor="white", linewidth=0.4 if has_outlines else 0,
                           antialiased=has_outlines, label=name, rasterized=len(starts) > style.MAX_VECTOR_MARKS / 3)
    return [panel.add_collection(boxes, autolim=False)]


def _draw_tasks(panel: Any, replay: Replay, scale: Scale) -> None:
    tasks = replay.tasks
    lanes = _assign_lanes(tasks)
    vms = replay.vms[replay.vms["role"] == "worker"].sort_values(["rack", "host"], kind="stable")
    heights = (pd.Series(lanes).groupby(tasks["vm"].to_numpy()).max() + 1).reindex(vms.index, fill_value=1)
    tops, lane_count = heights.cumsum() - heights, int(heights.sum())
    lanes += tops.loc[tasks["vm"]].to_numpy()

    starts, ends = (tasks[name].to_numpy() / scale.factor for name in ("start", "end"))
    is_map, succeeded = (tasks["kind"] == "map").to_numpy(), (tasks["outcome"] == "succeeded").to_numpy()
    maps = tasks.loc[is_map & succeeded, ["job", "task", "vm"]].reset_index()
    reads = replay.reads[replay.reads["bytes"] > 0].merge(maps)
    rows, sizes = reads["index"].to_numpy(dtype=int), reads.groupby("index")["bytes"]
    time_per_byte = (ends - starts)[rows] / sizes.transform("sum").to_numpy()
    rights = starts[rows] + time_per_byte * sizes.cumsum().to_numpy()
    lefts = rights - time_per_byte * reads["bytes"].to_numpy()
    handles = [box for locality, series_style in LOCALITY_STYLES.items() for box in _draw_boxes(
        panel, *series_style, lefts, np.where(reads["locality"] == locality, rights, lefts), lanes[rows], lane_count)]
    has_no_input = succeeded & is_map & ~np.isin(np.arange(len(tasks)), rows)
    for name, colour, mask in (("Map without input", style.COLOURS[4], has_no_input),
                               ("Wasted attempt", "black", ~succeeded), ("Reducer", "#777777", succeeded & ~is_map)):
        handles += _draw_boxes(panel, name, colour, starts, np.where(mask, ends, starts), lanes, lane_count)

    band_keys = vms.index.to_series() if len(vms) <= 20 or vms["rack"].nunique() == 1 else vms["rack"]
    bands = pd.DataFrame({"top": tops, "height": heights}).groupby(band_keys, sort=False).agg(
        {"top": "min", "height": "sum"})
    labelled_bands = bands.iloc[::1 + len(bands) // 25]
    panel.set_yticks(labelled_bands["top"] + labelled_bands["height"] / 2, labelled_bands.index)
    if len(labelled_bands) == len(bands):
        panel.set_yticks(bands["top"], minor=True)
    panel.set(ylim=(lane_count, 0), ylabel=f"Containers, by {'rack' if band_keys.name == 'rack' else 'VM'}")
    panel.tick_params(axis="y", length=0, pad=8)
    panel.tick_params(axis="y", which="minor", length=6)
    style.add_legend(panel, handles, [handle.get_label() for handle in handles])


def timeline(replay: ReplaySource) -> Figure:
    """Plot each container of a replayed run, coloured by input locality, above the hardware utilisation."""
    replay = _open_replay(replay)
    if replay.tasks.empty:
        raise ValueError(f"no task ended in the run in {replay.directory}")
    end = float(replay.tasks["end"].max())
    scale = choose_scale("time", "s", end)
    task_panel, load_panel = style.make_figure(9.5, 6.2).subplots(2, sharex=True, height_ratios=(3.2, 1))
    _draw_tasks(style.style_axes(task_panel, None), replay, scale)
    edges = np.linspace(0, end, LOAD_STEPS + 1)
    load = replay.load(edges)
    handles = [load_panel.stairs(100 * load[kind],
                                 edges / scale.factor, baseline=None, color=colour, linewidth=1.3, label=kind)
               for kind, colour in zip(load, (style.COLOURS[2], style.COLOURS[3], "black"))]
    style.add_legend(style.style_axes(load_panel), handles, [get_title(kind) for kind in load])
    load_panel.set(xlim=(0, end / scale.factor), ylim=(0, 102), ylabel="In use (%)")
    style.format_value_axis(load_panel.xaxis, "time", scale)
    return style.set_caption(task_panel, "A map's bar is divided among its blocks, each in the colour of its distance.",
                             "The load is the workers' traffic over the capacity that is left to them, with each flow "
                             "at its mean rate.")


def convergence(replay: ReplaySource, decision: int = 0, *, ax: Axes | None = None) -> Figure:
    """Plot the tour costs of each colony in the search ``decision``. Search 0 has the largest problem."""
    replay = _open_replay(replay)
    history = replay.colony[replay.colony["decision"] == decision]
    if replay.colony.empty:
        raise ValueError(f"no colony searched in the run in {replay.directory}")
    if history.empty:
        raise make_unknown_name_error("decision", decision, map(str, replay.colony["decision"].unique()))
    panel = style.make_panel(ax, style.WIDTH + 1.4)
    marker = "o" if history["iteration"].nunique() == 1 else ""
    for colony, iterations in history.groupby("colony"):
        colour = style.get_series_style(colony).colour
        panel.plot(iterations["iteration"], iterations["best"], color=colour, marker=marker, drawstyle="steps-post")
        panel.plot(iterations["iteration"], iterations["mean"], color=colour, marker=marker, linestyle=":",
                   fillstyle="none")
    style.add_legend(panel, [Line2D([], [], color="black", linestyle=dashes) for dashes in "-:"],
                     ["Best so far", "Iteration's mean"])
    panel.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    style.format_value_axis(panel.yaxis, "cost_of_a_tour", Scale(1, ""))
    panel.set_xlabel("Iteration")
    return style.set_caption(panel, f"Search {decision} of the run's {replay.colony['decision'].nunique():,}, counted "
                             "from 0, with a colour for each colony.")
