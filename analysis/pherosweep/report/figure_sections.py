"""The report's figures, chosen by the sweep's axes: effects, trade-offs, distributions and a replayed run."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pherosweep import plot
from pherosweep.column_metadata import get_inline_title, get_title
from pherosweep.design.axes import Axis, get_axis_names, resolve_axis_column
from pherosweep.design.study import Study
from pherosweep.formatting.text import join_with_and
from pherosweep.io.replay import Replay
from pherosweep.io.results import load
from pherosweep.numeric import has_any_value
from pherosweep.report.blocks import (Block, Collapsible, FigureBlock, Paragraph, Section, collapse_if_long,
                                      make_figure_block, make_table_block)
from pherosweep.report.context import ReportContext
from pherosweep.stats import summaries
from pherosweep.stats.inference import compute_group_means
from pherosweep.stats.result_frames import concat_result_frames, make_result_frame
from pherosweep.stats.sensitivity import compute_variance_fractions

TRADE_OFF_METRICS = ("cross_rack_bytes", "job_latency", "nnle", "energy", "vcpu_seconds")
CUMULATIVE_METRICS = ("flows", "events")
MAX_FIGURES = 8
MAX_COLOURS = 7
MAX_CATEGORIES = 30
MAX_PANELS = 9
MAX_CHILD_ROWS = 3_000_000  # Per-job and per-round figures are omitted for tables with more rows.


class FigureSections:
    def __init__(self, context: ReportContext) -> None:
        self.context, self.metric, self.policy_axis = context, context.metric, context.policy_axis
        self.study = context.balanced_study
        self.source = context.balanced_source
        self.confidence = context.non_default_confidence
        self.colour_columns = (self.policy_axis.names if self.policy_axis
                               and self.policy_axis.points.size <= MAX_COLOURS else None)
        self.uncoloured_axes = [axis for axis in context.study.axes if axis is not self.policy_axis
                                or not self.colour_columns]

    def make_sections(self) -> list[Section]:
        race_note = [] if self.study is self.context.study else [Paragraph(
            f"The race stopped some settings early, so these means keep to the first {self.study.repeats.size} "
            "repeats, which all of them ran.", "note")]
        effects = self._make_effect_blocks()
        return [Section("What matters", [*race_note, *effects] if effects else []),
                Section("Trade-off", self._make_trade_off_blocks()),
                Section("Repeats, rounds and jobs", self._make_distribution_blocks()),
                Section("All metrics", self._make_metric_blocks())]

    def _plot_means(self, columns: Sequence[str], source: tuple[Any, str] | None = None, metric: str = "",
                    **options: Any) -> FigureBlock:
        """Plot means against ``columns``: as lines if numeric or above MAX_CATEGORIES, and otherwise as bars."""
        study, _ = source = source or self.source
        metric = metric or self.metric
        is_line = (len(columns) == 1 and study.is_numeric(columns[0])) or study.group_by(columns).size > MAX_CATEGORIES
        draw: Callable[..., Figure] = plot.lines if is_line else plot.bars
        return make_figure_block(f"{get_title(metric)} by {join_with_and(columns)}", draw, source, metric, columns,
                                 **options, confidence=self.confidence)

    def _make_effect_blocks(self) -> list[Block]:
        axes = self.study.axes
        if not axes or not self.context.is_varying(self.metric):
            return []
        terms = [axes[0].names]
        blocks: list[Block] = []
        finished_count = has_any_value(self.study.get_samples(self.metric)).sum()
        if finished_count < 2:
            return []
        if len(axes) > 1 or axes[0].is_sample:
            terms, _ = compute_variance_fractions(self.study, self.metric, self.context.alpha)
            blocks.append(make_figure_block("Which parameters matter most", plot.importance, self.source, self.metric,
                                            confidence=self.confidence))
        if combined_figure := self._plot_all_combinations():
            return combined_figure + blocks
        sampled = [(column,) for axis in axes if axis.is_sample for column in axis.columns]
        shown_terms = [term for term in terms if term != self.colour_columns][:MAX_FIGURES]
        blocks += [make_figure_block(f"{get_title(self.metric)} by {term[0]}", plot.scatter,
                                     self.source, self.metric, term[0], by=self._choose_point_colour_columns(term[0]))
                   if term in sampled else self._plot_means(term, by=self.colour_columns) for term in shown_terms]
        crossed = [term for term in shown_terms if term not in sampled and self.study.group_by(term).size <= 1000]
        if len(crossed) > 1:
            blocks.append(make_figure_block(f"{get_title(self.metric)} over the two most important axes", plot.heat_map,
                                            self.source, self.metric, *crossed[:2], goal=self.context.options.goal))
        return blocks

    def _choose_point_colour_columns(self, column: str = "") -> Sequence[str] | None:
        is_sampled = any("scheduler" in axis.columns and axis.is_sample for axis in self.study.axes)
        return self.colour_columns or (["scheduler"] if is_sampled and column != "scheduler" else None)

    def _plot_all_combinations(self) -> list[Block]:
        """Return one figure of every combination, or [] if they do not fit in MAX_PANELS panels."""
        if not self.uncoloured_axes:
            return [self._plot_means(self.study.axes[0].names)]

        def get_x_axis_priority(axis: Axis) -> tuple[bool, int]:
            return len(axis.names) == 1 and self.study.is_numeric(axis.names[0]), axis.points.size

        *panel_axes, x_axis = sorted(self.uncoloured_axes, key=get_x_axis_priority)
        colour_columns = self.colour_columns
        if not colour_columns and panel_axes and panel_axes[0].points.size <= MAX_COLOURS:
            colour_columns = panel_axes.pop(0).names
        if x_axis.is_sample or math.prod(axis.points.size for axis in panel_axes) > MAX_PANELS:
            return []
        panels = get_axis_names(panel_axes)
        return [self._plot_means(x_axis.names, by=colour_columns, panels=panels or None)]

    def _make_trade_off_blocks(self) -> list[Block]:
        context = self.context
        options, goals = context.options, (None, context.options.goal)
        tunes_colonies = any(name.startswith("aco.") for name in context.decision_columns) and not self.policy_axis
        default_metrics = [name for name in context.resolve_metrics(("aco_time",) * tunes_colonies + TRADE_OFF_METRICS)
                           if name != self.metric and context.is_varying(name)]
        if not options.against and (context.ranking.configurations.size < 4 or not context.is_varying(self.metric)):
            return []
        for other_metric in [options.against] if options.against else default_metrics[:3]:
            front = summaries.pareto_front(self.study, other_metric, self.metric, given=options.given, goals=goals,
                                           confidence=options.confidence)
            if options.against or len(front[[other_metric, self.metric]].drop_duplicates()) > 1:
                colour_columns = self._choose_point_colour_columns()
                return [
                    make_figure_block(f"{get_title(self.metric)} against {get_inline_title(other_metric)}", plot.pareto,
                                      self.source, other_metric, self.metric, by=colour_columns if colour_columns
                                      and colour_columns[0] in context.decision_columns else None, given=options.given,
                                      goals=goals if options.goal else None, confidence=self.confidence),
                    collapse_if_long("The settings on the front", make_table_block(front, "front", "The front."))]
        return []

    def _load_child_table(self, name: str, metric: str) -> tuple[Study, str]:
        path = self.context.options.results
        return (Study(load(path, name, metrics=[metric], parameters=True)),
                f"pherosweep.load(path, {name!r}, parameters=True)")

    def _make_distribution_blocks(self) -> list[Block]:
        context, blocks = self.context, list[Block]()
        runs = context.runs
        if context.study.combination_count == 1 and runs[self.metric].count() > 1:
            blocks.append(make_figure_block(f"{get_title(self.metric)} in each repeat", plot.distribution, self.source,
                                            self.metric))
        rounds = context.study.file_attributes.get("workload.rounds", 1)
        if "workload.rounds" in runs:
            rounds = runs["workload.rounds"][runs["status"] == "ok"].max()
        if 1 < int(rounds) <= MAX_CHILD_ROWS / len(runs):
            is_per_round = runs.attrs["kind"][self.metric] == "metric" and self.metric not in CUMULATIVE_METRICS
            metric = self.metric if is_per_round else "makespan"
            source = self._load_child_table("per_round", metric)
            if source[0].runs[metric].notna().any():
                blocks.append(self._plot_means(["round"], source, metric, by=self._resolve_colour_columns(source[0])))
        if runs["jobs"].max() > 1 and runs["jobs"].sum() <= MAX_CHILD_ROWS:
            source = self._load_child_table("per_job", "latency")
            blocks.append(make_figure_block("Latency of each job", plot.distribution, source, "latency",
                                            by=self._resolve_colour_columns(source[0])))
        return blocks

    def _resolve_colour_columns(self, child_study: Study) -> list[str] | None:
        return [resolve_axis_column(name, child_study.runs) for name in self.colour_columns or ()] or None

    def _make_metric_blocks(self) -> list[Block]:
        context = self.context
        ranking, study = context.ranking, context.study
        members = ranking.configurations.groups.members[ranking.configurations.groups.group_indices == ranking.best]
        best_study = Study(context.runs[np.isin(study.combinations.codes, members)])
        means = {metric: compute_group_means(best_study.get_samples(metric),
                                             np.zeros(best_study.combination_count, dtype=int),
                                             1).compute_interval(context.alpha) for metric in best_study.metrics}
        zero_metrics = [metric for metric, mean in means.items() if mean.value[0] == 0]
        frame = concat_result_frames(study, [make_result_frame(study, {}, {
            "metric": metric, "mean": mean, "name": metric,
            "meaning": context.runs.attrs["long_name"][metric]})
            for metric, mean in means.items() if metric not in zero_metrics and not np.isnan(mean.value[0])])
        block = make_table_block(frame.rename(columns={"name": "Column", "meaning": "Meaning"}), "metrics",
                                 f"These are zero: {', '.join(zero_metrics)}." if zero_metrics else "", len(frame))
        if study.combination_count == 1:
            return [block]
        return [Collapsible("Of the best setting" if ranking.configurations.size > 1 else "Averaged over the sweep",
                            [block])]


def make_replay_blocks(context: ReportContext) -> list[Block]:
    if context.options.replay is None:
        return []
    replay = Replay(context.options.replay)
    source = (replay, repr(str(replay.directory)))
    blocks: list[Block] = [make_figure_block("Timeline of the replayed run", plot.timeline, source)]
    if not replay.colony.empty:
        blocks.append(make_figure_block("Convergence of the colonies", plot.convergence, source))
    return blocks
