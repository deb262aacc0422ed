"""Plots draw the same values that the statistics functions return."""

import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.container import BarContainer
from matplotlib.figure import Figure

from pherosweep import load_replay, plot
from synthetic_data import make_grid, make_system_runs

GIB = 2.0**30
HALF_WIDTH = 4.3027 / 3**0.5  # The 95% half-width for three repeats spaced 1 apart.


@pytest.fixture
def runs():
    runs = make_grid({"split.blocks": [1, 2, 4, 8], "system": ["fair", "new"]}, 3)
    runs["job_latency"] = 10.0 * runs["split.blocks"] - 4 * (runs.system == "new") + runs["repeat"] - 1
    runs["abc"] = GIB * 80 / runs["split.blocks"]
    runs.attrs["units"] = {"job_latency": "s", "abc": "B", "makespan": "s"}
    return runs


def get_svg_texts(figure):
    svg = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg, format="svg")
    return [text.text for text in ElementTree.fromstring(svg.getvalue()).iter("{http://www.w3.org/2000/svg}text")]


def get_bar_containers(panel):
    return [container for container in panel.containers if isinstance(container, BarContainer)]


def test_lines_show_means_and_intervals_on_labelled_axes(runs):
    figure = plot.lines(runs, "job_latency", "split.blocks", by="system")
    panel = figure.axes[0]
    line, _, (error_bars,) = panel.containers[1]
    assert list(line.get_xdata()) == [1, 2, 4, 8] and list(line.get_ydata()) == [6, 16, 36, 76]
    assert list(error_bars.get_segments()[0][:, 1]) == pytest.approx([6 - HALF_WIDTH, 6 + HALF_WIDTH], abs=1e-4)
    assert (panel.get_xlabel(), panel.get_ylabel()) == ("Blocks per split", "Job latency (s)")
    assert panel.get_xscale() == "log"
    assert figure.get_label() == "Intervals are 95%, from 3 repeats."


def test_bars_use_scaled_units_and_draw_into_given_axes(runs):
    figure = Figure()
    assert plot.bars(runs, "abc", "split.blocks", ax=figure.subplots()) is figure
    assert [bar.get_height() for bar in get_bar_containers(figure.axes[0])[0]] == [80, 40, 20, 10]
    assert figure.axes[0].get_ylabel() == "Non-local reads (GiB)" and "Averaged over system" in figure.get_label()


def test_each_panel_shows_one_value_of_the_panels_column(runs):
    figure = plot.bars(runs, "job_latency", "system", panels="split.blocks")
    assert {panel.get_title(): [bar.get_height() for bar in get_bar_containers(panel)[0]] for panel in figure.axes} == {
        f"Blocks per split: {blocks}": [10 * blocks, 10 * blocks - 4] for blocks in (1, 2, 4, 8)}


def test_downsampling_keeps_the_extremes_of_a_line():
    runs = make_grid({"x.a": range(50_000)}, 1).assign(job_latency=1.0)
    runs.loc[[123, 40_001], "job_latency"] = [9, 0]
    heights = plot.lines(runs, "job_latency", "x.a").axes[0].lines[0].get_ydata()
    assert len(heights) <= 4000 and (heights.min(), heights.max()) == (0, 9)


def test_heat_map_masks_an_excluded_combination(runs):
    included_runs = runs[(runs.system == "fair") | (runs["split.blocks"] < 8)]
    cells = plot.heat_map(included_runs, "job_latency", "split.blocks", "system").axes[0].images[0].get_array()
    assert cells.tolist() == [[10, 20, 40, 80], [6, 16, 36, None]]


def test_differences_are_percentages_unless_the_baseline_is_zero(runs):
    panel = plot.differences(runs, "job_latency", {"system": "fair"}, "split.blocks").axes[0]
    assert list(panel.containers[0][0].get_xdata()) == pytest.approx([-40, -20, -10, -5])
    panel = plot.differences(make_system_runs(fair=[0, 0], new=[4, 6]), "job_latency", {"system": "fair"}).axes[0]
    assert list(panel.containers[0][0].get_xdata()) == [5] and "%" not in panel.get_xlabel()


def test_pareto_importance_gaps_and_distribution_draw_expected_values(runs):
    front = next(line for line in plot.pareto(runs, "abc", "job_latency").axes[0].lines if line.get_label() == "front")
    assert front.get_xydata().tolist() == [[10, 76], [20, 36], [40, 16], [80, 6]]
    # The variances of 10, 20, 40 and 80, and of 0 and 4, are 718.75 and 4.
    widths = [bar.get_width() for bar in plot.importance(runs, "job_latency").axes[0].patches]
    assert widths == pytest.approx([71875 / 722.75, 400 / 722.75, 0], abs=1e-6)
    runs["makespan"], runs["makespan_bound"] = runs.job_latency, 25.0
    assert [bar.get_width() for bar in plot.gaps(runs, "makespan", "system").axes[0].patches] == pytest.approx([50, 34])
    steps = plot.distribution(make_system_runs(fair=[4, 1, 3, 2]), "job_latency").axes[0].lines[0]
    assert steps.get_xydata().tolist() == [[1, 0], [1, 25], [2, 50], [3, 75], [4, 100]]


def test_scatter_has_a_point_for_each_combination(runs):
    points, trend = plot.scatter(runs, "job_latency", "split.blocks").axes[0].lines
    assert sorted(points.get_ydata()) == [6, 10, 16, 20, 36, 40, 76, 80]
    assert trend.get_xydata().tolist() == [[1.5, 13], [6, 58]]


@pytest.mark.parametrize("draw", [plot.lines, plot.bars])
def test_labels_are_escaped(draw):
    names = ["<script>", r"$\frac{$", "_hidden", "bell\x07"]
    runs = make_system_runs(**{name: [1, 2] for name in names}).rename(columns={"system": "$a$"})
    assert {*names[:3], "$a$"} <= set(get_svg_texts(draw(runs, "job_latency", "$a$")))
    assert {*names[:3], "$a$"} <= set(get_svg_texts(draw(runs, "job_latency", (), by="$a$")))


@pytest.fixture
def replay(tmp_path):
    """Three workers, of which two share a rack. One map reads three quarters from the other rack."""
    files = {"vms": "vm,host,rack,role,disk 0,0,0,worker,a 1,1,0,worker,b 2,2,1,worker,c 3,3,1,master,d",
             "tasks": "job,task,kind,attempt,vm,start,end,outcome 0,0,map,0,0,0,8,succeeded 0,1,map,0,0,2,4,succeeded "
                      "0,2,map,0,0,4,6,killed 0,0,reduce,0,1,8,10,succeeded",
             "reads": "job,task,block,vm,bytes,source_vm 0,0,0,0,30,2 0,0,1,0,10,0 0,1,2,0,10,1",
             "resources": "resource,time,capacity a,0,10 b,0,10 c,0,10 d,0,10 a,5,5 rack0.in,0,20 rack1.out,0,20",
             "flows": "start,end,bytes,resources 0,10,30,c;rack1.out;rack0.in 0,2.5,15,a 0,5,99,",
             "colony": "decision,colony,iteration,best,mean 0,0,0,9.5,12 0,0,1,7.25,8 1,0,0,1,1"}
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text.replace(" ", "\n").replace(";", " "))
    return load_replay(tmp_path)


def test_replay_load_matches_hand_computed_values(replay):
    expected = pd.DataFrame({"disks": [30 / 150, 15 / 125], "network_cards": np.nan, "uplinks": [30 / 200] * 2})
    pd.testing.assert_frame_equal(replay.load(np.array([0.0, 5, 10])).reset_index(drop=True), expected)


def test_timeline_colours_by_locality_and_assigns_separate_lanes(replay):
    boxes = {collection.get_label(): [path.get_extents().extents.tolist() for path in collection.get_paths()]
             for collection in plot.timeline(replay).axes[0].collections if not collection.get_label().startswith("_")}
    assert boxes == {"Map, node-local": [[6, 0, 8, 1]], "Map, off-rack": [[0, 0, 6, 1]],
                     "Map, rack-local": [[2, 1, 4, 2]], "Wasted attempt": [[4, 1, 6, 2]], "Reducer": [[8, 2, 10, 3]]}


def test_convergence_shows_one_search(replay):
    assert [list(line.get_ydata()) for line in plot.convergence(replay).axes[0].lines] == [[9.5, 7.25], [12, 8]]
    with pytest.raises(ValueError, match="allowed: 0, 1"):
        plot.convergence(replay, decision=2)
