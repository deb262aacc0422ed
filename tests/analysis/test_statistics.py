"""Means and comparisons, checked against SciPy and hand-computed values."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from pherosweep import UnbalancedWarning, compare, gaps, summarize
from pherosweep.stats.inference import adjust_p_values
from synthetic_data import make_grid, make_system_runs, sample_noise

NAN = np.nan
FAIR = {"system": "fair"}


def get_limits(row, name):
    return row[f"{name}_low"], row[f"{name}_high"]


def compute_t_interval(values, confidence=0.95):
    return stats.t.interval(confidence, len(values) - 1, np.mean(values), stats.sem(values))


def test_mean_matches_hand_computed_values():
    # The deviations are -3, -1, 1 and 3, so the standard error is sqrt(20 / 3 / 4). Tables give t = 3.1824.
    row = summarize(make_system_runs(fair=[7, 9, 11, 13])).iloc[0]
    assert (row["mean"], row.repeats, row.simulations) == (10, 4, 4)
    assert get_limits(row, "mean") == pytest.approx((10 - 4.1085, 10 + 4.1085), abs=1e-4)


def test_paired_difference_matches_hand_computed_values():
    # The differences are -1, -2 and -3, so t = -2 sqrt(3). With two degrees of freedom p = 1 - |t| / sqrt(t^2 + 2).
    row = compare(make_system_runs(fair=[100, 200, 300], new=[99, 198, 297]), None, FAIR).iloc[0]
    assert (row.system, row["mean"], row.baseline, row.difference, row.verdict) == ("new", 198, 200, -2, "unclear")
    assert row.p == pytest.approx(1 - (12 / 14) ** 0.5)
    assert get_limits(row, "difference") == pytest.approx((-2 - 4.3027 / 3**0.5, -2 + 4.3027 / 3**0.5), abs=1e-4)
    assert row.change == pytest.approx(-0.01)


@pytest.mark.parametrize("seed", range(20))
def test_random_sweeps_agree_with_scipy(seed):
    generator = np.random.default_rng(seed)
    systems, confidence = ["fair", "a", "b", "c"][:generator.integers(2, 5)], generator.choice([0.8, 0.95, 0.999])
    runs = make_grid({"split.blocks": range(generator.integers(1, 4)), "system": systems}, generator.integers(6, 30))
    runs["job_latency"] = 100 + 5 * sample_noise(runs, generator) + generator.normal(size=len(runs))
    runs = runs.sample(frac=1, random_state=seed)
    repeats = runs.pivot_table("job_latency", "repeat", "system")

    for _, row in summarize(runs, by="system", confidence=confidence).iterrows():
        assert get_limits(row, "mean") == pytest.approx(compute_t_interval(repeats[row.system], confidence))
    test_count = len(systems) - 1
    for _, row in compare(runs, None, FAIR, confidence=confidence).iterrows():
        treatment, fair = repeats[row.system], repeats["fair"]
        p = stats.ttest_rel(treatment, fair).pvalue
        assert (row.p, row.p_adjusted) == pytest.approx((p, min(1, test_count * p)))
        assert get_limits(row, "difference") == pytest.approx(
            compute_t_interval(treatment - fair, 1 - (1 - confidence) / test_count))

        # Fieller's interval ends at the ratios that a paired test just rejects.
        def get_p_value_excess(change):
            return stats.ttest_rel(treatment, (1 + change) * fair).pvalue - (1 - confidence) / test_count

        assert get_limits(row, "change") == pytest.approx(
            [optimize.brentq(get_p_value_excess, row.change, row.change + offset) for offset in (-0.9, 0.9)], abs=1e-8)


def test_holm_and_bonferroni_match_hand_computed_values():
    p_values = np.array([0.04, 0.01, NAN, 0.03, 0.005])
    np.testing.assert_allclose(adjust_p_values(p_values, "holm")[0], [0.06, 0.03, NAN, 0.06, 0.02])
    np.testing.assert_allclose(adjust_p_values(p_values, "bonferroni")[0], [0.16, 0.04, NAN, 0.12, 0.02])


def test_comparison_uses_only_common_repeats():
    runs = make_system_runs(fair=[10, 20, 30, 900, NAN], new=[12, 21, 33, NAN, 1])
    row = compare(runs, None, FAIR).iloc[0]
    assert (row["mean"], row.baseline, row.difference, row.repeats) == (22, 20, 2, 3)
    assert row.p == pytest.approx(stats.ttest_rel([12, 21, 33], [10, 20, 30]).pvalue)


def test_combinations_have_equal_weight_regardless_of_repeat_count():
    row = summarize(make_system_runs(a=[9, 11, NAN, NAN], b=[20] * 4), by=()).iloc[0]
    # Only the first has an error, of 1, and that is halved. With one degree of freedom t = 12.706.
    assert (row["mean"], row.repeats, row.simulations) == (15, 2, 6)
    assert row.mean_high == pytest.approx(15 + 12.706 / 2, abs=1e-3)


def make_shared_simulation_runs():
    """The baseline does not read aco.ants, so its three rows of a repeat are one simulation."""
    runs = make_grid({"system": ["fair", "new"], "aco.ants": [1, 2, 3]}, 3)
    ants = runs["aco.ants"].where(runs.system == "new", 0)
    runs["simulation"] = ants.astype(str) + "/" + runs["repeat"].astype(str)
    runs["job_latency"] = 100.0 - 10 * ants + runs["repeat"] * (1 + ants)
    return runs


def test_rows_that_share_a_simulation_count_once():
    runs = make_shared_simulation_runs()
    distinct = runs.drop_duplicates("simulation")
    overall = summarize(runs, by=()).iloc[0]
    assert (overall["mean"], overall.simulations) == (pytest.approx(distinct.job_latency.mean()), 12)
    assert get_limits(overall,
                      "mean") == pytest.approx(compute_t_interval(distinct.groupby("repeat").job_latency.mean()))
    fair = summarize(runs, by="system").iloc[0]
    assert (fair.simulations, get_limits(fair, "mean")) == (3, pytest.approx(compute_t_interval([100, 101, 102])))
    pd.testing.assert_frame_equal(summarize(pd.concat([runs, runs]), by="system"), summarize(runs, by="system"))


@pytest.mark.parametrize("seed", range(10))
def test_overlapping_copies_of_one_table_count_each_simulation_once(seed):
    generator = np.random.default_rng(seed)
    runs = make_grid({"seed": [1, 2], "system": ["fair", "new"]}, 3)
    runs = runs.assign(simulation=runs.index.astype(str), status="ok", job_latency=generator.random(len(runs)))
    copies = [runs.sample(5, random_state=seed + offset).eval(f"repeat = repeat + {offset}") for offset in (0, 3, 6)]
    unfinished = runs.assign(status="pending", job_latency=NAN)
    joined = pd.concat([unfinished, runs, *copies, unfinished], ignore_index=True)
    for _, row in summarize(joined).iterrows():
        assert (row.repeats, row.simulations) == (6, 6)
        assert get_limits(row, "mean") == pytest.approx(compute_t_interval(runs.job_latency[runs.system == row.system]))


def test_policy_that_does_not_read_a_parameter_does_not_dilute_its_effect():
    assert list(compare(make_shared_simulation_runs(), None, {"aco.ants": 1}).difference) == [-9, -18]
    by_system = compare(make_shared_simulation_runs(), None, {"aco.ants": 1}, by="system")
    assert list(by_system.verdict[by_system.system == "fair"]) == ["same", "same"]


def test_excluded_combination_does_not_bias_means():
    runs = make_grid({"split.blocks": [1, 2, 8], "system": ["fair", "new"]}, 2)
    runs["job_latency"] = 100.0 * runs["split.blocks"] - (runs.system == "new") + runs["repeat"]
    runs = runs[(runs.system == "new") | (runs["split.blocks"] < 8)]
    with pytest.warns(UnbalancedWarning, match="leaves out 1 combination"):
        assert list(summarize(runs, by="system")["mean"]) == [150.5, 149.5]
    assert list(compare(runs, None, FAIR).difference) == [-1]


def test_groups_without_common_contexts_warn():
    runs = make_grid({"split.blocks": [1, 2], "system": ["fair", "new"]}, 2)
    runs["job_latency"] = np.where((runs.system == "new") == (runs["split.blocks"] == 1), 5, NAN)
    with pytest.warns(UnbalancedWarning, match="not like for like"):
        assert list(summarize(runs, by="system")["mean"]) == [5, 5]
    assert list(compare(runs, None, FAIR).verdict) == ["untested"]


def test_one_repeat_gives_no_interval_and_no_verdict():
    runs = make_system_runs(fair=[10], new=[8])
    assert summarize(runs)[["mean_low", "mean_high"]].isna().all(axis=None)
    row = compare(runs, None, FAIR).iloc[0]
    assert (row.difference, row.change, row.verdict) == (-2, -0.2, "untested")
    assert np.isnan([row.p, row.change_low]).all()


def test_zero_variance_and_rounding_error_give_exact_verdicts():
    runs = make_system_runs(fair=[0.3] * 3, tied=[0.3] * 3, rounded=[0.1 + 0.2] * 3, less=[0.1] * 3)
    table = compare(runs, None, FAIR)
    assert list(table.verdict) == ["same", "same", "better"] and list(table.p) == [1, 1, 0]
    assert list(table.difference_low) == list(table.difference_high)


def test_baseline_near_zero_gives_no_relative_change():
    zero = compare(make_system_runs(fair=[0, 0, 0], new=[4, 5, 6]), None, FAIR).iloc[0]
    assert (zero.difference, zero.verdict) == (5, "worse") and np.isnan(zero.change)
    near = compare(make_system_runs(fair=[0, 0, 3], new=[4, 5, 6]), None, FAIR).iloc[0]
    assert near.change == 4 and np.isnan(get_limits(near, "change")).all()


def test_verdict_follows_metric_direction_and_goal():
    runs = make_system_runs(fair=[1, 2, 3], new=[11, 12, 14])
    runs["fairness"] = runs.job_latency
    assert list(compare(runs, ["job_latency", "fairness"], FAIR).verdict) == ["worse", "better"]
    assert list(compare(runs, "job_latency", FAIR, goal="max").verdict) == ["better"]


def test_derived_column_groups_like_a_parameter():
    runs = make_grid({"split.blocks": [1, 2, 4, 8]}, 2)
    runs["job_latency"], runs["large"] = runs["split.blocks"] + runs["repeat"], runs["split.blocks"] > 2
    assert list(summarize(runs, by="large")["mean"]) == [2, 6.5]


def test_gaps_to_the_bounds():
    runs = make_system_runs(fair=[110, 130, 150]).rename(columns={"job_latency": "makespan"})
    runs = runs.assign(makespan_bound=[100.0, 100, 100], nnle=[3.0, 4, 5], nnle_bound=0.0)
    makespan, nnle = (row for _, row in gaps(runs).iterrows())
    assert (makespan.gap, makespan.relative_gap, nnle.gap) == (30, 0.3, 4) and np.isnan(nnle.relative_gap)
    assert get_limits(makespan, "relative_gap") == pytest.approx(compute_t_interval([0.1, 0.3, 0.5]))


@pytest.mark.parametrize("call, message", [
    (lambda runs: summarize(runs, "job_latancy"), r"'job_latancy' \(did you mean 'job_latency'\?\); allowed"),
    (lambda runs: summarize(runs, by="sistem"), "did you mean 'system'"),
    (lambda runs: summarize(runs, by="repeat"), "differs among the repeats"),
    (lambda runs: summarize(runs, confidence=95), "confidence is 95; allowed"),
    (lambda runs: summarize(runs[:0]), "no rows"),
    (lambda runs: summarize(runs.drop(columns="system")), "distinguishes them"),
    (lambda runs: summarize(runs.drop(columns="repeat")), "parameters=True"),
    (lambda runs: compare(runs, None, {"system": "fiar"}), "did you mean 'fair'.*allowed: fair, new"),
    (lambda runs: compare(runs, None, "fair"), "such as"),
    (lambda runs: compare(runs, None, FAIR, by="system"), "in both"),
    (lambda runs: compare(runs, None, FAIR, correction="holmes"), "did you mean 'holm'"),
    (lambda runs: compare(runs, None, FAIR, goal="low"), "allowed: min, max"),
    (gaps, "no bounds"),
])
def test_errors_name_the_allowed_values(call, message):
    with pytest.raises(ValueError, match=message):
        call(make_system_runs(fair=[1, 2], new=[3, 4]))
