"""Student's t intervals and tests on plain arrays, with the repeat as the independent unit.

Repeat k gives every combination the same cluster and noise, so values of one repeat are correlated. A ``samples`` array
has a row per combination and a column per repeat, with NaN for missing values.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special

from pherosweep.formatting.text import make_unknown_name_error
from pherosweep.numeric import Array, safe_divide

DEFAULT_CONFIDENCE = 0.95
CORRECTIONS = ("bonferroni", "holm", "none")
# A relative difference below this is floating-point error, and must not be reported as significant.
RELATIVE_TOLERANCE = 1e-9


class Interval(NamedTuple):
    value: Array
    low: Array
    high: Array

    def take(self, indices: Any) -> Interval:
        return Interval(*(component[indices] for component in self))

    def divide_by(self, factor: float) -> Interval:
        """Divide by ``factor``, swapping the limits if it is negative."""
        value, low, high = (component / factor for component in self)
        return Interval(value, low, high) if factor > 0 else Interval(value, high, low)


def get_alpha(confidence: float) -> float:
    if not 0 < confidence < 1:
        raise ValueError(f"confidence is {confidence!r}; allowed: above 0 and below 1, such as 0.95")
    return 1 - confidence


def get_t_critical(repeats: Array, alpha: float) -> Array:
    """Return the two-sided critical value of Student's t at level ``alpha``, or NaN for fewer than 2 ``repeats``."""
    counts, indices = np.unique(repeats, return_inverse=True)
    return np.where(counts > 1, -special.stdtrit(np.maximum(counts - 1, 1), alpha / 2), np.nan)[indices]


class Means(NamedTuple):
    """The mean of each group of combinations."""

    value: Array
    residuals: Array  # Each repeat's contribution to each mean's error. The squares sum to the variance.
    repeats: Array  # The minimum repeat count among each group's combinations.

    def compute_covariance(self, other: Means) -> Array:
        return np.asarray(np.einsum("gr,gr->g", self.residuals, other.residuals))

    def compute_interval(self, alpha: float) -> Interval:
        half_width = get_t_critical(self.repeats, alpha) * np.sqrt(self.compute_covariance(self))
        return Interval(self.value, self.value - half_width, self.value + half_width)

    def compute_p_values(self) -> Array:
        """Test each mean against zero, two-sided. With zero variance, p is 1 if the mean is zero, and otherwise 0."""
        with np.errstate(divide="ignore", invalid="ignore"):
            t_statistics = np.where(self.value == 0, 0, np.abs(self.value) / np.sqrt(self.compute_covariance(self)))
        is_testable = self.repeats > 1
        p_values = np.full(len(t_statistics), np.nan)
        p_values[is_testable] = 2 * special.stdtr(self.repeats[is_testable] - 1, -t_statistics[is_testable])
        return p_values


def compute_row_means(samples: Array) -> Array:
    is_present = ~np.isnan(samples)
    return safe_divide(np.where(is_present, samples, 0).sum(axis=1), is_present.sum(axis=1))


def compute_group_means(samples: Array, groups: Array, group_count: int) -> Means:
    """Average each combination over its repeats, and then the combinations of each group with equal weight.

    The variance is cluster-robust, with Bell and McCaffrey's correction. Without missing values, it equals the usual
    variance of the mean of the group's per-repeat means.
    """
    is_present = ~np.isnan(samples)
    counts = is_present.sum(axis=1)
    row_means = compute_row_means(samples)
    with np.errstate(invalid="ignore"):
        residuals = np.where(is_present, samples - row_means[:, None], 0)
    residuals[np.abs(residuals) <= RELATIVE_TOLERANCE * np.abs(row_means)[:, None]] = 0
    residuals /= np.sqrt(np.maximum(counts * (counts - 1.0), 1))[:, None]

    nonempty_rows = np.flatnonzero(counts)
    member_counts = np.bincount(groups[nonempty_rows], minlength=group_count)
    weights = sparse.csr_matrix((1 / member_counts[groups[nonempty_rows]], (groups[nonempty_rows], nonempty_rows)),
                                (group_count, len(samples)))
    repeats = np.zeros(group_count, dtype=int)
    by_descending_count = nonempty_rows[np.argsort(-counts[nonempty_rows], kind="stable")]
    repeats[groups[by_descending_count]] = counts[by_descending_count]
    total = np.bincount(groups[nonempty_rows], row_means[nonempty_rows], minlength=group_count)
    return Means(safe_divide(total, member_counts), weights @ residuals, repeats)


class PairedMeans(NamedTuple):
    """The means of a treatment, a baseline and their difference, over their common repeats."""

    treatment: Means
    baseline: Means
    difference: Means

    def compute_relative_change(self, alpha: float) -> Interval:
        """Return difference / baseline, with Fieller's interval.

        The interval excludes zero if and only if the interval of the difference does. Its limits are NaN if the
        baseline's interval contains zero.
        """
        difference, baseline = self.difference, self.baseline
        ratio = safe_divide(difference.value, baseline.value)
        t_squared = get_t_critical(difference.repeats, alpha) ** 2
        # Solving for the offset from the ratio avoids cancellation when the interval is narrow.
        adjusted_difference = difference._replace(residuals=difference.residuals - ratio[:, None] * baseline.residuals)
        curvature = baseline.value**2 - t_squared * baseline.compute_covariance(baseline)
        curvature[~(curvature > 0)] = np.nan
        shift = -t_squared * adjusted_difference.compute_covariance(baseline) / curvature
        half_width = np.sqrt(
            shift**2 + t_squared * adjusted_difference.compute_covariance(adjusted_difference) / curvature)
        sign = np.sign(baseline.value)
        return Interval(sign * ratio, sign * (ratio + shift) - half_width, sign * (ratio + shift) + half_width)


def compute_paired_means(treatment: Array, baseline: Array, groups: Array, group_count: int) -> PairedMeans:
    """Pair each row of ``treatment`` with the same row of ``baseline``, and average the pairs of each group."""
    with np.errstate(invalid="ignore"):
        differences = treatment - baseline
    differences[np.abs(differences) < RELATIVE_TOLERANCE * np.abs(baseline)] = 0
    missing = np.isnan(differences)
    return PairedMeans(*(compute_group_means(np.where(missing, np.nan, side), groups, group_count)
                         for side in (treatment, baseline, differences)))


def adjust_p_values(p_values: Array, correction: str) -> tuple[Array, int]:
    """Return p-values adjusted for multiple testing, and the divisor of alpha for simultaneous intervals."""
    if correction not in CORRECTIONS:
        raise make_unknown_name_error("correction", correction, CORRECTIONS)
    test_count = int((~np.isnan(p_values)).sum())
    if correction == "none" or test_count == 0:
        return p_values, 1
    if correction == "bonferroni":
        return np.minimum(p_values * test_count, 1), test_count
    order = np.argsort(p_values)[:test_count]
    result = p_values.copy()
    result[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(test_count, 0, -1)), 1)
    return result, test_count


def compute_jackknife_interval(estimates: Array, leave_one_out: Array, alpha: float) -> Interval:
    """Return intervals for ``estimates``. Column k of ``leave_one_out`` has their values without repeat k."""
    repeat_count = leave_one_out.shape[1]
    half_width = get_t_critical(np.array([repeat_count]),
                                alpha) * np.sqrt((repeat_count - 1) * leave_one_out.var(axis=1))
    return Interval(estimates, estimates - half_width, estimates + half_width)
