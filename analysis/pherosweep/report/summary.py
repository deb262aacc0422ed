"""The report's opening sections: the best configuration, its gain, and the significance of its lead."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pherosweep.column_metadata import get_inline_title, get_title
from pherosweep.design.axes import get_axis_names
from pherosweep.design.completion import format_completion, round_completions
from pherosweep.formatting.tables import format_estimates
from pherosweep.formatting.text import format_count, join_with_and
from pherosweep.formatting.units import PERCENT
from pherosweep.numeric import Array, has_any_value
from pherosweep.report.blocks import Block, Paragraph, Section, format_code, format_html, join_html, make_table_block
from pherosweep.report.context import SECONDARY_METRICS, ReportContext
from pherosweep.stats.grouping import find_baseline_indices
from pherosweep.stats.inference import (Interval, Means, PairedMeans, compute_group_means, compute_paired_means,
                                        compute_row_means)
from pherosweep.stats.ranking import Ranking
from pherosweep.stats.result_frames import get_interval, get_parameter_columns, get_parameter_heading, make_result_frame
from pherosweep.stats.summaries import compare

RANKING_ROWS = 10
MAX_CONDITIONS = 24


def _format_estimate(context: ReportContext, interval: Interval, metric: str = "") -> str:
    metric = metric or context.metric
    return format_estimates(interval, context.study.choose_scale(metric, interval.value))[0]


def _format_mean(context: ReportContext, means: Means, index: int, metric: str = "") -> str:
    return _format_estimate(context, means.compute_interval(context.alpha).take([index]), metric)


def _make_point_estimate(value: Array) -> Interval:
    return Interval(value, value * np.nan, value * np.nan)


def _format_percentage(fraction: Array) -> str:
    return "less than 0.01%" if 0 < fraction[0] < 1e-4 else format_estimates(_make_point_estimate(fraction), PERCENT,
                                                                             decimals=1)[0]


def _format_assignments(context: ReportContext, values: dict[str, Array]) -> list[str]:
    """Format one configuration as "name = value" items, omitting the parameters that it does not read."""
    return [format_code(f"{name} = {context.study.format_value(name, value[0])}")
            for name, value in values.items() if value[0] is not None]


def _format_configuration(context: ReportContext, configuration: int, reference: int | None = None) -> str:
    """Format ``configuration``, or only the values in which it differs from ``reference``."""
    def format_assignments(index: int) -> list[str]:
        return _format_assignments(context, context.ranking.configurations.get_parameter_values(np.array([index])))

    assignments = format_assignments(configuration)
    reference_assignments = [] if reference is None else format_assignments(reference)
    return join_html([value for value in assignments if value not in reference_assignments] or assignments)


def _format_change(context: ReportContext, change: Interval, difference: Interval) -> str:
    """Format a change as "X% lower" or "X% higher" with its interval, or ``difference`` if the ratio is undefined."""
    direction, opposite, sign = ("lower", "higher", -1) if difference.value[0] < 0 else ("higher", "lower", 1)
    change, difference = change.divide_by(sign), difference.divide_by(sign)
    if np.isnan(change.value[0]) or (np.isnan(change.low[0]) and not np.isnan(difference.low[0])):
        return format_html("<strong>{} {}</strong>", _format_estimate(context, difference), direction)
    limits = "" if np.isnan(
        change.low[0]) else f" ({_format_percentage(change.low)} to {_format_percentage(change.high)})"
    if change.low[0] < 0:
        limits = (f" (but could be anything from {_format_percentage(-change.low)} {opposite} "
                  f"to {_format_percentage(change.high)} {direction})")
    return format_html("<strong>{} {}</strong>{}", _format_percentage(change.value), direction, limits)


def _compare_with_average(ranking: Ranking) -> PairedMeans:
    """Compare the best configuration with the mean of all eligible ones, paired by context and repeat."""
    groups = ranking.configurations.groups
    is_eligible = ranking.configurations.is_eligible[groups.group_indices]
    samples = ranking.samples[is_eligible]
    samples = samples[:, ~np.isnan(samples).any(axis=0)]
    contexts = np.unique(groups.contexts[is_eligible], return_inverse=True)[1]
    sums = np.zeros((contexts.max() + 1, samples.shape[1]))
    np.add.at(sums, contexts, samples)
    is_best = groups.group_indices[is_eligible] == ranking.best
    averages = (sums / np.bincount(contexts)[:, None])[contexts[is_best]]
    return compute_paired_means(samples[is_best], averages, np.zeros(is_best.sum(), dtype=int), 1)


def _describe_gain(context: ReportContext) -> str:
    """Describe the best configuration's gain over the baseline, or over the average if there is no other baseline.

    The interval is simultaneous over all configurations, so it is valid whichever ranked first.
    """
    ranking = context.ranking
    baselines = ranking.configurations.find_containing(context.is_baseline)
    is_eligible = ranking.configurations.is_eligible
    is_sampled = any(axis.is_sample and axis.names[0] in context.decision_columns for axis in context.study.axes)
    is_baseline = ranking.best in baselines[:1]
    if (is_sampled and not context.options.baseline) or is_baseline or not len(baselines):
        if is_eligible.sum() == 1:
            return ""
        result, index, test_count = _compare_with_average(ranking), 0, ranking.configurations.size
        reference: str = f"the average of all settings{'' if is_eligible.all() else ' that complete as much'}"
    elif not is_eligible[baselines[0]]:
        return format_html("The baseline, {}, completes {} of the work, so its {} is not comparable.",
                           _format_configuration(context, baselines[0]),
                           format_completion(ranking.configurations.completion[baselines[0]]),
                           get_inline_title(context.metric))
    else:
        result, index, test_count = ranking.compare_with(baselines[0]), ranking.best, ranking.configurations.size - 1
        reference = format_html("under the baseline, {}", _format_configuration(context, baselines[0]))
    if np.isnan(result.difference.value[index]):
        return ""
    if result.difference.value[index] == 0:
        return format_html("That is the same as {}.", reference)
    alpha = context.alpha / test_count
    margin = _format_change(context, result.compute_relative_change(alpha).take([index]),
                            result.difference.compute_interval(alpha).take([index]))
    start = "It is the baseline itself, and" if is_baseline and not is_sampled else "That is"
    return format_html("{} {} than {}.", start, margin, reference)


def _describe_significance(context: ReportContext, tie_count: int) -> str:
    ranking, confidence = context.ranking, f"{100 * context.options.confidence:g}%"
    rival_count, other_count = int(ranking.contenders.sum()) - 1, int(ranking.configurations.is_eligible.sum()) - 1
    if ranking.means.repeats[ranking.best] < 2:
        return format_html("<strong>One repeat cannot tell a lead from noise.</strong> Run again with more, such as "
                           "<code>--set repeats=10</code>.")
    if rival_count == 0:
        return format_html("<strong>Its lead is more than noise,</strong> at {} confidence, allowing for its being the "
                           "pick of {}.", confidence, format_count(other_count + 1, "setting"))
    if rival_count == tie_count < other_count:
        return format_html("<strong>Its lead over all that it does not tie with is more than noise,</strong> at {} "
                           "confidence.", confidence)
    quantifier = "any" if rival_count == other_count else f"{rival_count:,}"
    rival_phrase = "the other setting" if other_count == 1 else f"{quantifier} of the other {other_count:,}"
    return format_html("<strong>Its lead may be noise:</strong> at {} confidence, {} could be the best instead.",
                       confidence, rival_phrase)


def _describe_lead(context: ReportContext) -> str:
    ranking = context.ranking
    difference, is_eligible = ranking.difference_from_best.difference, ranking.configurations.is_eligible
    if is_eligible.sum() == 1:
        return ""
    tie_count = int((is_eligible & (difference.value == 0) & ~difference.residuals.any(axis=1)).sum()) - 1
    tie_note = f"It ties exactly with {format_count(tie_count, 'other setting')}." if tie_count else ""
    second = ranking.order[1:2]
    runner_up = ""
    # The runner-up may be ahead on the few repeats that it ran.
    if ranking.sign * difference.value[second] > 0:
        change = abs(ranking.difference_from_best.compute_relative_change(context.alpha).value[second])
        gap = _format_estimate(context, _make_point_estimate(abs(difference.value[second]))) if np.isnan(
            change) else _format_percentage(change)
        runner_up = format_html("The runner-up, with {}, is {} behind.",
                                _format_configuration(context, second[0], ranking.best), gap)
    return join_html([_describe_significance(context, tie_count), tie_note, runner_up])


def _describe_ineligible(context: ReportContext) -> str:
    """Describe the configurations below the maximum completion, and whether their deficit is significant."""
    ranking, completions = context.ranking, context.study.get_completions(context.metric)
    configurations, groups = ranking.configurations, ranking.configurations.groups
    if completions is None or configurations.is_eligible.all():
        return ""
    ineligible = ranking.order[~configurations.is_eligible[ranking.order]]
    best_ineligible = ineligible[0]
    best_indices = find_baseline_indices(groups.contexts, groups.group_indices == ranking.best)
    is_paired = (groups.group_indices == best_ineligible) & (best_indices >= 0)
    deficit = compute_paired_means(completions[groups.members[is_paired]],
                                   completions[groups.members[best_indices[is_paired]]],
                                   np.zeros(is_paired.sum(), dtype=int), 1)
    may_be_noise = deficit.difference.value[0] < 0 and not deficit.difference.compute_p_values()[0] <= context.alpha
    return format_html(
        "The best setting completes {} of the work. {} less, and so cannot win: {} completes {}{}.{}",
        format_completion(configurations.completion[ranking.best]),
        "One setting completes" if len(ineligible) == 1 else f"{len(ineligible):,} settings complete",
        _format_configuration(context, best_ineligible), format_completion(configurations.completion[best_ineligible]),
        "" if len(ineligible) == 1 else ", the most of those",
        " That difference may be noise, so run more repeats." if may_be_noise else "")


def _describe_best_policy(context: ReportContext) -> str:
    """Describe the best policy averaged over all other axes, which may differ from the best configuration's."""
    policy_axis = context.policy_axis
    if (policy_axis is None or set(context.decision_columns) <= set(policy_axis.names)
            or policy_axis.names[0] not in context.decision_columns):
        return ""
    baseline = context.get_baseline_values(policy_axis)
    frame = compare(context.study, [context.metric], baseline, confidence=context.options.confidence, goal=context.goal)
    alternative_count = frame["difference"].count()
    frame = frame[frame["difference"].notna() & (frame["difference"] != 0)]
    if "completion" in frame:
        is_comparable = (frame["completion"] == frame["baseline_completion"]) | (frame["verdict"] == "better")
        frame = frame[is_comparable & (frame["completion"] == frame["completion"].max())]
    if frame.empty:
        return ""
    row = frame.iloc[[(context.ranking.sign * frame["difference"]).argmin()]]
    treatment_label, baseline_label = (join_html(_format_assignments(context, values)) for values in (
        {name: row[get_parameter_heading(name)].to_numpy() for name in baseline},
        {name: np.array([value], dtype=object) for name, value in baseline.items()}))
    return format_html(
        "Averaged over all other axes, {} is {} under {}{} than under {}.", get_inline_title(context.metric),
        _format_change(context, get_interval(row, "change"), get_interval(row, "difference")), treatment_label,
        f", the best of {alternative_count} alternatives," if alternative_count > 1 else "", baseline_label)


def _make_warnings(context: ReportContext) -> list[Block]:
    """Return warnings about anything that biases the best configuration's mean."""
    ranking = context.ranking
    groups = ranking.configurations.groups
    best_members = groups.members[groups.group_indices == ranking.best]
    messages = [groups.warning]
    if failure_count := int(context.study.has_status("failed")[best_members].sum()):
        messages.append(f"The best setting failed in {format_count(failure_count, 'run')}, which its mean leaves out.")
    for metric, event in (("jobs_failed", "jobs failed"), ("jobs_dropped", "jobs were dropped"),
                          ("shed_bytes", "input was shed")):
        if metric == context.metric or not context.has_metric(metric):
            continue
        if (context.study.get_samples(metric)[best_members] > 0).any():
            messages.append(f"Under the best setting {event}, and its figures leave that work out; see {metric}.")
    return [Paragraph(text, "warning") for text in messages if text]


def _format_single_combination(context: ReportContext, metric: str) -> str:
    """Format the title and mean of ``metric`` in a sweep of one combination."""
    means = compute_group_means(context.study.get_samples(metric), np.array([0]), 1)
    return f"{get_inline_title(metric)} {_format_mean(context, means, 0, metric)}"


def _describe_range(context: ReportContext) -> list[Block]:
    """Describe the metric's value or range, for a sweep that has nothing to rank."""
    study, samples = context.study, context.study.get_samples(context.metric)
    means = compute_group_means(samples, np.arange(study.combination_count), study.combination_count)
    completions = study.get_completions(context.metric)
    completion = np.ones(study.combination_count) if completions is None else round_completions(
        compute_row_means(completions))
    has_value = ~np.isnan(means.value)
    is_excluded = has_value & (completion < completion[has_value].max())
    comparable = np.where(is_excluded, np.nan, means.value)
    lowest, highest = int(np.nanargmin(comparable)), int(np.nanargmax(comparable))
    completion_note = ("" if completion[lowest] == 1
                       else f"Only {format_completion(completion[lowest])} of the work was done.")
    if is_excluded.any():
        excluded = format_count(int(is_excluded.sum()), "combination")
        completion_note = f"{completion_note} It leaves out {excluded} with less work done.".strip()
    repeat_note = "" if means.repeats[[lowest, highest]].min() > 1 else "There is one repeat, and so no interval."
    if study.combination_count == 1 or means.value[lowest] == means.value[highest]:
        secondary_metrics = [_format_single_combination(context, metric)
                             for metric in context.resolve_metrics(SECONDARY_METRICS) if study.combination_count == 1
                             and metric != context.metric and context.has_metric(metric)]
        detail = (f"Beside it: {join_with_and(secondary_metrics)}."
                  if secondary_metrics else "It is the same wherever there are results.")
        detail = "" if is_excluded.any() else detail
        return [
            Paragraph(f"{get_title(context.metric)}: {_format_mean(context, means, lowest)}", "headline"),
            Paragraph(join_html([detail, repeat_note or f"Intervals are {100 * context.options.confidence:g}%, from "
                                 f"{means.repeats[lowest]:,} repeats."])), Paragraph(completion_note, "warning")]
    names = get_axis_names(study.axes)
    extreme_labels = [
        join_html(_format_assignments(context, get_parameter_columns(study, names, np.array([combination]))))
        for combination in (lowest, highest)]
    reason = format_html("The sweep changes the workload, the faults or the hardware, so no value is the best. To rank "
                         "them all the same, add <code>--given</code> with no axis after it.")
    return [Paragraph(f"{get_title(context.metric)}: from {_format_mean(context, means, lowest)} to "
                      f"{_format_mean(context, means, highest)}", "headline"),
            Paragraph(format_html("It is lowest at {}, and highest at {}. {}", *extreme_labels, repeat_note)),
            Paragraph(completion_note, "warning"),
            Paragraph(reason if not context.decision_columns and context.options.given is None else "", "note")]


def _rank_per_condition(context: ReportContext) -> tuple[pd.DataFrame, int]:
    """Return the best configuration per condition, and the number of conditions that the overall best wins."""
    study, overall = context.study, context.ranking
    conditions = study.group_by(context.condition_columns)
    has_values = has_any_value(study.get_samples(context.metric))
    decision_codes = study.group_by(context.decision_columns).codes
    rows: list[dict[str, Any]] = []
    win_count = 0
    for condition in np.unique(conditions.codes[has_values]):
        mask = conditions.codes == condition
        ranking = Ranking(study, context.metric, context.goal, context.decision_columns,
                          context.alpha / conditions.size, mask)
        best = np.array([ranking.best])
        overall_best_indices = ranking.configurations.find_containing(
            mask & (decision_codes == decision_codes[overall.configurations.groups.representatives[overall.best]]))
        win_count += int(((ranking.difference_from_best.difference.value == 0)
                          & ranking.configurations.is_eligible)[overall_best_indices].any())
        representative = ranking.configurations.groups.representatives[best]
        parameters = {**get_parameter_columns(study, context.condition_columns, representative),
                      **ranking.configurations.get_parameter_values(best)}
        rows.append(
            {"parameters": parameters, "mean": ranking.means.compute_interval(context.alpha).take(ranking.best),
             "rivals": int(ranking.contenders.sum()) - 1, "completion": ranking.configurations.completion[best[0]]})
    completions = [row["completion"] for row in rows]
    parameters = {name: np.concatenate([row["parameters"][name] for row in rows]) for name in rows[0]["parameters"]}
    statistics = {"metric": context.metric,
                  "mean": Interval(*np.array([row["mean"] for row in rows]).T),
                  "rivals": [row["rivals"] for row in rows],
                  **({"completion": completions} if min(completions) < 1 else {})}
    return make_result_frame(study, parameters, statistics), win_count


def make_summary_sections(context: ReportContext) -> list[Section]:
    """Return the summary section, followed by the ranking sections if there is anything to rank."""
    if not context.has_metric(context.metric):
        return [Section("Answer", [Paragraph("No run has a result, so there is no answer", "headline")])]
    ranking = context.ranking
    if ranking.configurations.size == 1 or not context.is_varying(context.metric):
        return [Section("Answer", _describe_range(context))]

    averaged_over = ranking.configurations.groups.averaged_over
    averaging_note = f", on average over {join_with_and(averaged_over)}" if averaged_over else ""
    extreme = "Lowest" if context.goal == "min" else "Highest"
    best_mean = _format_mean(context, ranking.means, ranking.best)
    headline = f"{get_inline_title(context.metric)}: {best_mean}{averaging_note}"
    if ranking.configurations.is_eligible.all():
        headline = f"{extreme} {headline}"
    elif ranking.configurations.is_eligible.sum() == 1:
        headline = f"Most work completed, with {headline}"
    else:
        headline = f"{extreme} {headline}, among the settings that complete the most work"
    blocks: list[Block] = [Paragraph(headline, "headline"), Paragraph(_format_configuration(context, ranking.best),
                                                                      "setting"), Paragraph(_describe_gain(context)),
                           Paragraph(_describe_lead(context)), Paragraph(_describe_ineligible(context))]
    caption = (f"The best of {format_count(ranking.configurations.size, 'distinct setting')}{averaging_note}. "
               "Behind is the paired difference from the first. A contender cannot be ruled out as the true best.")
    leaders = ranking.make_table(ranking.order[:RANKING_ROWS])
    if "completion" in leaders:
        caption += " Completion, the share of the work that was done, orders the settings before the metric does."
    if any(value is None for value in leaders.to_numpy().flat):
        caption += " A dash is a parameter that the setting does not read."
    sections = [Section("Answer", blocks), Section("Ranking", [make_table_block(leaders, "ranking", caption)])]
    if context.condition_columns and context.study.group_by(context.condition_columns).size <= MAX_CONDITIONS:
        winners, win_count = _rank_per_condition(context)
        blocks.append(Paragraph(f"It comes first under {win_count} of the {format_count(len(winners), 'condition')}."))
        sections.append(Section("Best under each condition", [make_table_block(
            winners, "conditions", "Rivals are the other settings that could be the best there. The confidence holds "
                                   "for all conditions together.")]))
    blocks += [Paragraph(_describe_best_policy(context)), *_make_warnings(context)]
    return sections
