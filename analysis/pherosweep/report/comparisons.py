"""The report's comparisons of policies with the baseline and with the lower bounds."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pherosweep import plot
from pherosweep.column_metadata import get_inline_title, get_title
from pherosweep.design.axes import Axis
from pherosweep.formatting.tables import FormattedColumn, format_columns
from pherosweep.formatting.text import join_with_and
from pherosweep.report.blocks import (Block, Collapsible, Paragraph, TableBlock, collapse_if_long, make_figure_block,
                                      make_table_block)
from pherosweep.report.context import SECONDARY_METRICS, ReportContext
from pherosweep.stats import summaries
from pherosweep.stats.result_frames import concat_result_frames

MAX_PLOT_ROWS = 24
LEADER_COUNT = 5


def _choose_breakdown_columns(context: ReportContext, policy_axis: Axis) -> list[str]:
    """Return the columns of other axes, conditions first, that keep the comparison plot within MAX_PLOT_ROWS."""
    columns: list[str] = []
    for axis in sorted(context.study.axes, key=lambda axis: axis.names[0] in context.decision_columns):
        row_count = context.study.group_by([*columns, *axis.names]).size * (policy_axis.points.size - 1)
        if axis is not policy_axis and row_count <= MAX_PLOT_ROWS and len(columns) < 2:
            columns += axis.names
    return columns


def _format_change_column(frame: pd.DataFrame) -> FormattedColumn:
    """Format each alternative's relative change in one metric, or its difference if the baseline is near zero."""
    cells = {column.heading: column.cells for column in format_columns(frame)}
    has_relative_change = frame["change"].notna() & (frame["change_low"].notna() | frame["difference_low"].isna())
    selected_cells = np.where(has_relative_change, cells["Change"], cells["Difference"]).tolist()
    verdicts = frame["verdict"].where(frame["verdict"].isin(["better", "worse", "less complete", "more complete"]), "")
    return FormattedColumn(get_title(frame["metric"].iloc[0]), [f"{cell} {verdict}".strip().replace(" (", "\n(")
                                                                for cell, verdict in zip(selected_cells, verdicts)],
                           is_numeric=False)


def make_baseline_blocks(context: ReportContext) -> list[Block]:
    study, policy_axis = context.study, context.policy_axis
    if policy_axis is None or not context.is_varying(context.metric):
        return []
    baseline = context.get_baseline_values(policy_axis)
    metrics = [name
               for name in (context.metric, *context.resolve_metrics(SECONDARY_METRICS)) if context.is_varying(name)]
    frames = [summaries.compare(study, [metric], baseline, confidence=context.options.confidence,
                                goal=context.goal if metric == context.metric else None)
              for metric in context.drop_duplicate_metrics(metrics)]
    if not frames[0]["repeats"].any():
        return []
    name = study.format_labels(policy_axis.names, np.flatnonzero(context.is_baseline)[:1])[0]
    averaged_over = [column for axis in study.axes if axis is not policy_axis for column in axis.names]
    averaging_note = f", averaged over {join_with_and(averaged_over)}" if averaged_over else ""
    caption = (f"The paired change from {name}{averaging_note}. Better and worse "
               "are said only of what is more than noise. Intervals are simultaneous within each metric.")
    if "completion" in frames[-1]:
        caption += " A side that completes less work is never called better."
    all_comparisons = concat_result_frames(study, frames)
    return [TableBlock([*format_columns(frames[0])[:len(baseline)], *map(_format_change_column, frames)], caption),
            Collapsible("With means and p-values",
                        [make_table_block(all_comparisons, "comparison", max_rows=len(all_comparisons))]),
            make_figure_block(f"Change in {get_inline_title(context.metric)} from {name}",
                              plot.differences, (study, "runs"), context.metric, baseline,
                              by=_choose_breakdown_columns(context, policy_axis) or None, goal=context.options.goal,
                              confidence=context.non_default_confidence)]


def make_bound_blocks(context: ReportContext) -> list[Block]:
    """Show the gaps to the bounds per policy or per combination, and for a large sweep those of the leaders."""
    metrics = context.drop_duplicate_metrics(
        [name for name, bound in context.study.get_bounds().items()
         if context.has_metric(name) and context.has_metric(bound)])
    if not metrics:
        return []
    confidence, ranking = context.options.confidence, context.ranking
    is_small = context.study.combination_count <= MAX_PLOT_ROWS
    by = context.policy_axis.names if context.policy_axis else summaries.resolve_group_columns(context.balanced_study,
                                                                                               None) if is_small else ()
    blocks: list[Block] = [Paragraph("No scheduler can beat a bound on the same cluster and data. A bound need not be "
                                     "within reach, so a gap is the most that is left to gain. The floor "
                                     "on non-local blocks is for each run's own splits, so a policy that regroups "
                                     "blocks has a lower one.", "note")]
    blocks += [make_figure_block(f"{get_title(metric)} above the bound", plot.gaps, context.balanced_source, metric,
                                 by=by, confidence=context.non_default_confidence) for metric in metrics if by]
    frame = summaries.gaps(context.balanced_study, metrics, by, confidence=confidence)
    caption = "Averaged over any axes that are not shown." if context.study.combination_count > 1 else ""
    blocks.append(collapse_if_long("The gaps as a table", make_table_block(frame, "gaps", caption, len(frame))))
    if not is_small and ranking.configurations.size > 1 and not set(context.decision_columns) <= set(by):
        groups = ranking.configurations.groups
        leaders = groups.members[np.isin(groups.group_indices, ranking.order[:LEADER_COUNT])]
        frame = summaries.gaps(context.runs[np.isin(context.study.combinations.codes, leaders)], metrics,
                               context.decision_columns, confidence=confidence)
        heading = f"The gaps of the settings that lead in {get_inline_title(context.metric)}"
        blocks.append(collapse_if_long(heading, make_table_block(frame, "gaps-of-the-best", f"{heading}.")))
    return blocks
