"""Ranks configurations, and finds the contenders: those that are not significantly worse than the best."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pherosweep.column_metadata import get_goal_sign
from pherosweep.design.factors import Factor, combine_factors, compact_codes, group_by_member_set
from pherosweep.design.study import Columns, Runs, Study, to_column_list
from pherosweep.formatting.text import make_no_values_error
from pherosweep.numeric import Array, has_any_value
from pherosweep.stats.grouping import BalancedGroups, compute_group_completions, find_baseline_indices, group_balanced
from pherosweep.stats.inference import DEFAULT_CONFIDENCE, PairedMeans, compute_paired_means, get_alpha
from pherosweep.stats.result_frames import get_parameter_columns, make_result_frame

# Comparing with more leaders eliminates more configurations, but each leader costs a pass over all samples.
MAX_LEADERS = 32
MAX_COMPARED_VALUES = 4_000_000


def get_decision_columns(study: Study, given: Columns) -> list[str]:
    """Return the columns that define a configuration: those of all axes that are not ``given`` as conditions."""
    if given is None and study.is_raced:
        given = [name for name in study.parameters if name == study.file_attributes.get("race.across")]
    if given is None:
        axes = [axis for axis in study.axes if not study.is_condition(axis)]
    else:
        axes = study.get_other_axes(to_column_list(given))
    return [name for axis in axes for name in axis.names if name not in study.child_index_columns]


def _group_for_max_completion(study: Study, samples: Array, completions: Array, columns: Sequence[str],
                              mask: Array | None) -> tuple[Array, BalancedGroups]:
    """Return the completion of each combination's configuration, and the balanced groups of ``samples``.

    A context is kept even if a configuration below the maximum completion has no value in it, since that cannot rank
    first.
    """
    means, finished_groups = compute_group_completions(study, completions, columns, mask)
    is_included = np.isin(np.arange(study.combination_count), finished_groups.members_with_duplicates)
    max_completion = means[is_included & has_any_value(samples)].max(initial=0)
    groups = group_balanced(study, samples, columns, is_included,
                            required=means == max_completion) if is_included.any() else finished_groups
    return means, groups._replace(warning=groups.warning or finished_groups.warning)


class Configurations:
    """The distinct value tuples of ``columns``, each averaged over the other axes.

    Tuples with identical simulations are one configuration. ``completion`` is each configuration's mean of
    ``completions``, and ``is_eligible`` marks those with the maximum.
    """

    def __init__(self, study: Study, samples: Array, completions: Array | None, columns: Sequence[str],
                 mask: Array | None = None) -> None:
        self.study, self.columns = study, columns
        if completions is None:
            mean_completions = np.ones(study.combination_count)
            all_groups = group_balanced(study, samples, columns, mask)
        else:
            mean_completions, all_groups = _group_for_max_completion(study, samples, completions, columns, mask)
        groups = compact_codes(all_groups.group_indices, len(all_groups.representatives))
        self._representatives = all_groups.representatives[all_groups.group_indices[groups.get_first_indices()]]
        cells = combine_factors([compact_codes(all_groups.contexts, study.combination_count),
                                 study.simulation_groups.take(all_groups.members)], len(all_groups.members), sort=False)
        self._aliases = group_by_member_set(groups, cells.codes)
        first_indices = self._aliases.get_first_indices()
        is_canonical = np.isin(groups.codes, first_indices)
        configurations = Factor(self._aliases.codes[groups.codes[is_canonical]], len(first_indices))
        self.groups = all_groups._replace(
            members=all_groups.members[is_canonical],
            group_indices=configurations.codes, contexts=all_groups.contexts[is_canonical],
            representatives=all_groups.members[is_canonical][configurations.get_first_indices()])
        self.size = configurations.size
        self.completion = mean_completions[self.groups.representatives]
        self.is_eligible = self.completion == self.completion.max(initial=0)

    def get_completion_column(self, configurations: Array) -> dict[str, Array]:
        """Return the ``completion`` column for ``configurations``, or {} if every completion is 1."""
        return {"completion": self.completion[configurations]} if (self.completion < 1).any() else {}

    def find_containing(self, combinations: Array) -> Array:
        """Return the configurations that contain any combination in the mask ``combinations``."""
        groups = self.study.group_by(self.columns).codes
        configurations: Array = np.unique(
            self._aliases.codes[np.isin(groups[self._representatives], groups[combinations])])
        return configurations

    def get_parameter_values(self, configurations: Array) -> dict[str, Array]:
        """Return the parameter columns for ``configurations``, with None where one does not read a parameter."""
        values = get_parameter_columns(self.study, self.columns, self.groups.representatives[configurations])
        case_columns = [axis.names[0] for axis in self.study.axes if axis.is_case_axis]
        for column in (column for column in self.columns if column not in case_columns):
            codes = self.study.get_factor(column).codes
            differs = codes[self._representatives] != codes[self.groups.representatives][self._aliases.codes]
            is_unused = (np.bincount(self._aliases.codes, differs, minlength=self.size) > 0)[configurations]
            if is_unused.any():
                values[column] = np.where(is_unused, np.array(None), values[column].astype(object))
        return values

    def get_run_column(self, configurations: Array) -> dict[str, Array]:
        """Return the ``run`` column, one run per configuration for ``pherosweep replay``, or {} if it is absent."""
        return get_parameter_columns(self.study, ["run"] if "run" in self.study.runs else [],
                                     self.groups.representatives[configurations])


class Ranking:
    """Configurations from best to worst, by completion and then by paired difference.

    The mean of a configuration that ran only easy repeats is biased. Each is therefore compared, on common repeats,
    with the best of those that have the most repeats. After a race, an eliminated configuration cannot rank first.
    """

    def __init__(self, study: Study, metric: str, goal: str | None, columns: Sequence[str], alpha: float,
                 mask: Array | None = None) -> None:
        self.study, self.metric, self.alpha = study, metric, alpha
        self.sign = get_goal_sign(study.get_goal(metric, goal))
        samples = study.get_samples(metric)
        self.configurations = Configurations(study, samples, study.get_completions(metric), columns, mask)
        if self.configurations.size == 0:
            raise make_no_values_error(metric)
        groups = self.configurations.groups
        self.samples = samples[groups.members]
        self.means = groups.compute_means(samples)
        self.best = self._choose_best()
        self.difference_from_best = self.compare_with(self.best)
        deficits = self.sign * self.difference_from_best.difference.value
        self.order = np.lexsort(
            (deficits, -self.configurations.completion, np.arange(self.configurations.size) != self.best))
        self.contenders = self._find_contenders()

    def _find_contenders(self) -> Array:
        """Return a mask of the configurations that no leader beats in a one-sided test at alpha / their count.

        The true best can lose fewer tests than that count, so it remains with the stated confidence, whichever
        configurations lead. To be the only contender, the first must itself beat every other, so that claim has the
        same confidence.
        """
        def is_unbeaten(result: PairedMeans) -> Array:
            is_worse = self.sign * result.difference.value > 0
            return np.asarray(
                ~(is_worse & (result.difference.compute_p_values() / 2 <= self.alpha / self.configurations.size)))

        unbeaten_by_best: Array = is_unbeaten(self.difference_from_best) & self.configurations.is_eligible
        remaining = unbeaten_by_best.copy()
        if self.means.repeats.max() < 2:
            return unbeaten_by_best
        leader_count = min(MAX_LEADERS, MAX_COMPARED_VALUES // self.samples.size,
                           int(self.configurations.is_eligible.sum()))
        for leader in self.order[1:leader_count]:
            remaining &= is_unbeaten(self.compare_with(leader))
        remaining[self.best] = True
        return remaining if remaining.sum() > 1 else unbeaten_by_best

    def compare_with(self, configuration: int) -> PairedMeans:
        groups = self.configurations.groups
        baseline_indices = find_baseline_indices(groups.contexts, groups.group_indices == configuration)
        baseline_samples = np.where(baseline_indices[:, None] >= 0, self.samples[baseline_indices], np.nan)
        return compute_paired_means(self.samples, baseline_samples, groups.group_indices, self.configurations.size)

    def _choose_best(self) -> int:
        groups = self.configurations.groups
        value_counts = np.bincount(groups.group_indices, (~np.isnan(self.samples)).sum(axis=1))
        dropped_counts = np.zeros_like(value_counts)
        if self.study.is_raced:
            dropped_counts = np.bincount(groups.group_indices,
                                         self.study.has_status("dropped")[groups.members].sum(axis=1))
        leader = int(np.lexsort((self.sign * self.means.value, -value_counts, dropped_counts,
                                 ~self.configurations.is_eligible))[0])
        difference = self.compare_with(leader).difference
        is_candidate = ((dropped_counts == dropped_counts[leader])
                        & (difference.repeats >= min(2, difference.repeats[leader])))
        costs = np.where(is_candidate & self.configurations.is_eligible, self.sign * difference.value, np.inf)
        return int(costs.argmin()) if costs.min() < 0 else leader

    def make_table(self, configurations: Array) -> pd.DataFrame:
        return make_result_frame(
            self.study, self.configurations.get_parameter_values(configurations),
            {"metric": self.metric, "mean": self.means.compute_interval(self.alpha).take(configurations),
             "behind": self.sign * self.difference_from_best.difference.value[configurations] + 0.0,
             "repeats": self.means.repeats[configurations],
             "contender": self.contenders[configurations], **self.configurations.get_completion_column(configurations),
             **self.configurations.get_run_column(configurations)})


def rank(runs: Runs, metric: str | None = None, *, goal: str | None = None, given: Columns = None,
         confidence: float = DEFAULT_CONFIDENCE) -> pd.DataFrame:
    """Return the distinct configurations, best first.

    ``behind`` is the paired difference from the best. With the stated confidence, the true best is among the rows
    marked ``contender``, for any number of configurations.

    If any configuration has incomplete work, the table has the column ``completion``, which is the primary sort key.

    The axes in ``given`` are conditions, which are averaged over instead of ranked. The default is the axes that change
    the workload, the faults or the hardware, or after a race the axis of ``race.across``.
    """
    study = Study.from_runs(runs, given)
    ranking = Ranking(study, metric or study.default_metric, goal, get_decision_columns(study, given),
                      get_alpha(confidence))
    ranking.configurations.groups.warn_if_unbalanced()
    return ranking.make_table(ranking.order)
