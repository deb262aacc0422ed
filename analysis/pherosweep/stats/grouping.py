"""Selects the combinations that enter a mean or a paired comparison, so that groups are balanced.

The context of a combination is its position on the axes that are not grouped by.
"""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pherosweep.design.completion import round_completions
from pherosweep.design.factors import Factor, combine_factors, group_by_member_set
from pherosweep.design.study import Study
from pherosweep.formatting.text import format_count, join_with_and
from pherosweep.numeric import Array, has_any_value
from pherosweep.stats.inference import Means, PairedMeans, compute_group_means, compute_paired_means


class UnbalancedWarning(UserWarning):
    """Groups differ in which values of the other axes they have."""


class BalancedGroups(NamedTuple):
    """Combinations, partitioned into groups that have the same contexts."""

    members: Array  # Combination indices.
    group_indices: Array  # The group of each member.
    representatives: Array  # One combination of each group, even of a group without members.
    contexts: Array  # The context of each member.
    averaged_over: list[str]  # The columns of the axes on which the contexts differ.
    warning: str
    members_with_duplicates: Array  # The members, plus the combinations that were excluded only as their duplicates.

    def compute_means(self, samples: Array) -> Means:
        return compute_group_means(samples[self.members], self.group_indices, len(self.representatives))

    def count_simulations(self, study: Study, samples: Array) -> Array:
        """Count the distinct simulations behind each group's mean."""
        group_count = len(self.representatives)
        distinct_members = combine_factors(
            [Factor(self.group_indices, group_count), study.simulation_groups.take(self.members)], len(self.members),
            sort=False).get_first_indices()
        counts = (~np.isnan(samples[self.members[distinct_members]])).sum(axis=1)
        return np.bincount(self.group_indices[distinct_members], counts, minlength=group_count).astype(int)

    def warn_if_unbalanced(self) -> None:
        if self.warning:
            warnings.warn(self.warning, UnbalancedWarning, stacklevel=3)


def group_balanced(study: Study, samples: Array, by: Sequence[str], mask: Array | None = None,
                   required: Array | None = None) -> BalancedGroups:
    """Group the combinations in ``mask`` by the columns ``by``, keeping the contexts in which every group has a value.

    If the mask ``required`` is given, only the groups that it selects need a value in a context.
    """
    rows = np.arange(study.combination_count) if mask is None else np.flatnonzero(mask)
    other_axes = study.get_other_axes(by)
    groups = study.group_by(by).take(rows)
    contexts = combine_factors([axis.points for axis in other_axes], study.combination_count, sort=False).take(rows)
    averaged_over = [name for axis in other_axes if axis.points.take(rows).size > 1 for name in axis.names]

    has_value = has_any_value(samples[rows])
    is_included = _find_common_contexts(groups, contexts, has_value if required is None else has_value & required[rows])
    warning = ""
    is_included &= has_value
    if not is_included.any() and has_value.any():
        is_included = has_value
        warning = (f"No value of {join_with_and(averaged_over)} has results in every group, "
                   "so the means are not like for like.")
    elif excluded_count := int((~is_included & has_value).sum()):
        warning = (f"To compare like with like, the means keep to those values of {join_with_and(averaged_over)} "
                   f"that have results throughout. That leaves out {format_count(excluded_count, 'combination')}.")

    # Contexts that give every group the same simulations count once, which keeps the weights equal across groups.
    # Within a context, each simulation also counts once.
    cells = combine_factors([groups, study.simulation_groups.take(rows)], len(rows), sort=False)
    indices = np.flatnonzero(is_included)
    indices = indices[combine_factors([cells.take(indices), contexts.take(indices)], len(indices),
                                      sort=False).get_first_indices()]
    member_contexts = contexts.take(indices)
    indices = indices[np.isin(member_contexts.codes,
                              group_by_member_set(member_contexts, cells.codes[indices]).get_first_indices())]
    return BalancedGroups(rows[indices], groups.codes[indices], rows[groups.get_first_indices()],
                          contexts.codes[indices], averaged_over, warning, rows[is_included])


def _find_common_contexts(groups: Factor, contexts: Factor, has_value: Array) -> Array:
    """Return a mask of the combinations whose context has a value in every group that has any value."""
    usable = np.flatnonzero(has_value)
    cells = usable[combine_factors([groups.take(usable), contexts.take(usable)], len(usable),
                                   sort=False).get_first_indices()]
    complete = np.bincount(contexts.codes[cells], minlength=contexts.size) == groups.take(usable).size
    return np.asarray(complete[contexts.codes])


def compute_group_completions(study: Study, completions: Array, by: Sequence[str],
                              mask: Array | None = None) -> tuple[Array, BalancedGroups]:
    """Return the mean completion of each combination's group, and the groups that were averaged."""
    groups, codes = group_balanced(study, completions, by, mask), study.group_by(by)
    means = np.full(codes.size, np.nan)
    means[codes.codes[groups.representatives]] = round_completions(groups.compute_means(completions).value)
    return means[codes.codes], groups


class BaselinePairs(NamedTuple):
    """Grouped treatment combinations, each paired with the baseline combination of the same context."""

    treatment: Array
    baselines: Array
    group_indices: Array
    representatives: Array

    def compare(self, samples: Array) -> PairedMeans:
        return compute_paired_means(samples[self.treatment], samples[self.baselines], self.group_indices,
                                    len(self.representatives))


def find_baseline_indices(contexts: Array, is_baseline: Array) -> Array:
    """Return for each row the index of the row in ``is_baseline`` that has the same context, or -1."""
    baseline_by_context = np.full(contexts.max(initial=0) + 1, -1)
    baseline_by_context[contexts[is_baseline]] = np.flatnonzero(is_baseline)
    return np.asarray(baseline_by_context[contexts])


def pair_with_baseline(study: Study, baseline: Mapping[str, Any], by: Sequence[str]) -> BaselinePairs:
    if not isinstance(baseline, Mapping) or not baseline:
        raise ValueError(f"the baseline is {baseline!r}; allowed: columns and their values, "
                         "such as {'scheduler': 'fair'}")
    if conflicting_columns := [column for column in by if column in baseline]:
        raise ValueError(f"{conflicting_columns[0]!r} is in both the baseline and by; allowed: one of them")
    is_baseline = study.match_combinations(baseline)
    other_axes = study.get_other_axes(list(baseline))
    contexts = combine_factors([*(axis.points for axis in other_axes), *map(study.get_factor, by)],
                               study.combination_count, sort=False).codes
    baseline_indices = find_baseline_indices(contexts, is_baseline)
    simulation_groups = study.simulation_groups.codes
    if (simulation_groups[baseline_indices] != simulation_groups)[is_baseline].any():
        names = [name for axis in study.axes if set(axis.columns) & set(baseline) for name in axis.names]
        raise ValueError(
            f"the baseline {dict(baseline)} matches several points of one axis; select one by {join_with_and(names)}")

    rows = np.flatnonzero(~is_baseline)
    groups = study.group_by([*by, *baseline]).take(rows)
    indices = np.flatnonzero(baseline_indices[rows] >= 0)
    treatment_simulations = simulation_groups[rows[indices]]
    baseline_simulations = simulation_groups[baseline_indices[rows[indices]]]
    # If a policy does not read the parameter, both sides are the same simulation. Its zero difference would dilute the
    # effect.
    has_effect = np.bincount(groups.codes[indices], treatment_simulations != baseline_simulations,
                             minlength=groups.size) > 0
    indices = indices[(treatment_simulations != baseline_simulations) | ~has_effect[groups.codes[indices]]]
    sides = [groups.take(indices), study.simulation_groups.take(rows[indices]),
             study.simulation_groups.take(baseline_indices[rows[indices]])]
    indices = indices[combine_factors(sides, len(indices), sort=False).get_first_indices()]
    return BaselinePairs(rows[indices], baseline_indices[rows[indices]], groups.codes[indices],
                         rows[groups.get_first_indices()])
