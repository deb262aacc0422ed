"""Sensitivity analysis: the fraction of the variance of the combination means that each parameter explains."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd
from scipy import sparse

from pherosweep.design.factors import Factor
from pherosweep.design.study import Runs, Study
from pherosweep.numeric import Array, has_any_value, safe_divide
from pherosweep.stats.inference import (DEFAULT_CONFIDENCE, Interval, compute_jackknife_interval, compute_row_means,
                                        get_alpha)
from pherosweep.stats.result_frames import make_result_frame

MAX_KNOTS = 256
MAX_SAMPLED_KNOTS = 64
MAX_FOLDS = 10


def _make_linear_basis(factor: Factor, knot_count: int) -> sparse.csr_matrix:
    """Return a piecewise-linear basis with evenly spaced knots. One knot per level gives indicator columns."""
    knot_count = max(2, min(knot_count, factor.size))
    positions = factor.codes * (knot_count - 1) / max(factor.size - 1, 1)
    lower_knots = np.minimum(positions.astype(int), knot_count - 2)
    weights = np.column_stack([1 - (positions - lower_knots), positions - lower_knots])
    basis = sparse.csr_matrix((weights.ravel(), np.column_stack([lower_knots, lower_knots + 1]).ravel(),
                               np.arange(0, weights.size + 1, 2)), (len(positions), knot_count))
    basis.eliminate_zeros()
    return basis


def _make_model_terms(study: Study, rows: Array) -> list[tuple[tuple[str, ...], sparse.csr_matrix, int]]:
    """Return each term's columns, basis and sample point count, which is 0 if the axis is not a sample."""
    terms = []
    for axis in study.axes:
        if not axis.is_sample:
            terms.append((axis.names, _make_linear_basis(axis.points.take(rows), MAX_KNOTS), 0))
            continue
        point_count = axis.points.take(rows).size
        # Few knots prevent overfitting: 3 knots for 64 points of six parameters.
        knot_count = min(MAX_SAMPLED_KNOTS, 1 + math.isqrt(2 * point_count // len(axis.columns)) // 2)
        terms += [((column,), _make_linear_basis(study.get_factor(column).take(rows),
                                                 knot_count if study.is_numeric(column) else MAX_KNOTS), point_count)
                  for column in axis.columns]
    return terms


def _compute_jackknife_means(samples: Array) -> Array:
    """Return a column of row means, followed by one column per fold with that fold's repeats excluded."""
    fold_count = min(samples.shape[1], MAX_FOLDS)
    fold_indices = np.arange(samples.shape[1]) % fold_count
    return np.column_stack([compute_row_means(samples),
                            *(compute_row_means(samples[:, fold_indices != fold]) for fold in range(fold_count))])


def compute_variance_fractions(study: Study, metric: str, alpha: float) -> tuple[list[tuple[str, ...]], Interval]:
    """Return the model terms and their fractions of the variance, in descending order."""
    samples = study.get_samples(metric)
    samples = samples[:, ~np.isnan(samples).all(axis=0)]
    rows = np.flatnonzero(has_any_value(samples))
    if len(rows) < 2:
        raise ValueError(f"fewer than two combinations have a value of {metric}")
    means = _compute_jackknife_means(samples[rows])
    has_interval = not np.isnan(means).any()
    means = means if has_interval else means[:, :1]
    means = means - means[0]  # Makes equal means exactly zero, without rounding error.
    means -= means.mean(axis=0)

    terms = _make_model_terms(study, rows)
    design = sparse.hstack([basis for _, basis, _ in terms], format="csr")
    term_indices = np.repeat(np.arange(len(terms)), [basis.shape[1] for _, basis, _ in terms])
    gram, moments = (design.T @ design).toarray(), design.T @ means

    def fit_model(column_mask: Array) -> tuple[Array, int]:
        if not column_mask.any():
            return np.zeros(means.shape[1]), 1
        fit, _, rank, _ = np.linalg.lstsq(gram[np.ix_(column_mask, column_mask)], moments[column_mask], rcond=1e-10)
        return (fit * moments[column_mask]).sum(axis=0), int(rank)

    total = (means**2).sum(axis=0)
    full_explained, rank = fit_model(term_indices >= 0)
    fractions = []
    for term, (_, _, point_count) in enumerate(terms):
        reduced_explained, reduced_rank = fit_model(term_indices != term)
        # In a sample, a parameter without effect still fits some of the other parameters' interactions by chance.
        bias = (rank - reduced_rank) * (total - full_explained) / max(len(rows) - rank, 1) if point_count else 0
        fractions.append(safe_divide(full_explained - reduced_explained - bias, total))
    order = np.argsort([-fraction[0] for fraction in fractions], kind="stable")
    values = np.array(fractions)[order]
    interval = compute_jackknife_interval(values[:, 0], values[:, 1:] if has_interval else values, alpha)
    return [terms[term][0] for term in order], Interval(*(np.clip(component, 0, 1) for component in interval))


def importance(runs: Runs, metric: str | None = None, *, confidence: float = DEFAULT_CONFIDENCE) -> pd.DataFrame:
    """Return the fraction of the variance of the combination means that each axis or sampled parameter explains.

    The column ``share`` is the explained variance that an additive model loses without that term. On a full grid it is
    the first-order Sobol index. The remainder is interaction and noise. The interval covers the noise of the repeats,
    but not the choice of sample points.
    """
    study = Study.from_runs(runs)
    terms, fractions = compute_variance_fractions(study, metric or study.default_metric, get_alpha(confidence))
    return make_result_frame(study, {"parameter": [", ".join(term) for term in terms]}, {"share": fractions})
