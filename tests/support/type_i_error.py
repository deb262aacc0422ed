"""Measures the type I error rates of the statistics on synthetic sweeps, for the tests and the benchmark.

Each function runs many independent studies, and returns the fraction with an error. Nearly all the noise is common to a
repeat, or to a system in a repeat, which misleads any method that assumes independent rows.
"""

import numpy as np

from pherosweep import compare, rank, summarize
from synthetic_data import make_grid, sample_noise

TRUE_MEAN = 100


def _make_studies(study_count, system_count, repeats, seed, missing_fraction=0):
    """Return one table with independent noise for each value of "study". All systems have the same true mean."""
    generator = np.random.default_rng(seed)
    runs = make_grid({"study": range(study_count), "split.blocks": [1, 2, 3], "system": range(system_count)}, repeats)
    runs["job_latency"] = (TRUE_MEAN + 5 * sample_noise(runs, generator, "study") + 2
                           * sample_noise(runs, generator, "study", "system") + generator.normal(size=len(runs)))
    runs.loc[(generator.random(len(runs)) < missing_fraction) & (runs["repeat"] > 1), "job_latency"] = np.nan
    return runs


def measure_mean_miss_rate(study_count, repeats, seed, missing_fraction=0):
    table = summarize(_make_studies(study_count, 2, repeats, seed, missing_fraction), by="study")
    return 1 - table.eval(f"mean_low < {TRUE_MEAN} < mean_high").mean()


def measure_comparison_error_rate(study_count, repeats, seed, missing_fraction=0):
    table = compare(_make_studies(study_count, 2, repeats, seed, missing_fraction), None, {"system": 0}, "study",
                    correction="none")
    return (table.verdict != "unclear").mean()


def measure_change_miss_rate(study_count, repeats, seed):
    """Return how often the interval of ``change`` misses the true change of -20%."""
    runs = _make_studies(study_count, 2, repeats, seed)
    runs["job_latency"] -= 0.2 * TRUE_MEAN * runs.system
    table = compare(runs, None, {"system": 0}, "study", correction="none")
    return 1 - table.eval("change_low < -0.2 < change_high").mean()


def _iterate_studies(study_count, system_count, repeats, seed):
    return (runs.drop(columns="study")
            for _, runs in _make_studies(study_count, system_count, repeats, seed).groupby("study"))


def measure_familywise_error_rate(study_count, repeats, seed, correction="bonferroni"):
    """Return how often any of ten comparisons with one baseline is significant."""
    return np.mean([(compare(runs, None, {"system": 0}, correction=correction).verdict != "unclear").any()
                    for runs in _iterate_studies(study_count, 11, repeats, seed)])


def measure_ranking_error_rates(study_count, repeats, seed, system_count):
    """Return how often there is only one contender, and how often system 0, a true best, is not a contender."""
    tables = [rank(runs, given="split.blocks") for runs in _iterate_studies(study_count, system_count, repeats, seed)]
    return (np.mean([table.contender.sum() == 1 for table in tables]),
            np.mean([not table.contender[table.system == 0].any() for table in tables]))
