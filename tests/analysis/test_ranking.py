"""Ranking, Pareto fronts, parameter importance and axis inference."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pherosweep import Study, importance, pareto_front, rank
from pherosweep.stats.summaries import find_pareto_indices
from synthetic_data import make_grid, make_system_runs, sample_noise

NAN = np.nan


def test_contenders_exclude_only_significantly_worse_configurations():
    table = rank(make_system_runs(slow=[30, 41, 52, 60], fast=[10, 20, 30, 40], close=[11, 19, 32, 40]))
    assert list(table.system) == ["fast", "close", "slow"]
    assert list(table.behind) == [0, 0.5, 20.75] and list(table.contender) == [True, True, False]
    assert list(rank(make_system_runs(slow=[30, 41, 52], fast=[10, 20, 30]), goal="max").system) == ["slow", "fast"]


@pytest.mark.parametrize("seed", range(10))
def test_ranking_of_two_configurations_matches_a_paired_t_test(seed):
    first, second = np.random.default_rng(seed).normal([[0], [1.2]], size=(2, 6))
    p = stats.ttest_rel(first, second).pvalue
    counts = [rank(make_system_runs(a=first, b=second), confidence=1 - alpha).contender.sum()
              for alpha in (0.99 * p, 1.01 * p)]
    assert counts == [2, 1]


def test_ranking_uses_paired_differences_on_common_repeats():
    runs = make_system_runs(stopped=[15, 16, 17, NAN, NAN], survivor=[10, 11, 13, 90, 95])
    assert runs.groupby("system").job_latency.mean().idxmin() == "stopped"
    table = rank(runs)
    assert list(table.system) == ["survivor", "stopped"] and table.behind[1] == pytest.approx(14 / 3)


def test_configuration_with_fewer_repeats_ranks_first_unless_a_race_dropped_it():
    runs = make_system_runs(many=[15, 16, 17, 90, 95],
                            few=[10, 11, 13, NAN, NAN]).rename(columns={"job_latency": "cost"})
    runs["status"] = np.where(runs.cost.isna(), "dropped", "ok")
    assert rank(runs, "cost").system[0] == "few"
    runs.attrs["file"] = {"race.metric": "cost", "race.goal": "min"}
    assert rank(runs).system[0] == "many"


def test_race_across_sets_the_condition_axis():
    runs = make_grid({"cluster.vms": [10, 20], "split.blocks": [1, 2]}, 2).assign(job_latency=1.0)
    runs.attrs["file"] = {"race.metric": "job_latency", "race.across": "split.blocks"}
    assert list(rank(runs).columns[:2]) == ["cluster.vms", "metric"]


def test_single_repeat_cannot_outrank_many():
    assert rank(make_system_runs(many=[10, 11, 12], lucky=[9, NAN, NAN])).system[0] == "many"


def test_workload_axes_are_conditions_by_default():
    runs = make_grid({"workload.input": [1, 10], "workload.reducers": [1, 2]}, 2)
    runs["job_latency"] = runs["workload.input"] / runs["workload.reducers"] + runs["repeat"]
    table = rank(runs)
    assert "workload.input" not in table and list(table["mean"]) == [3.25, 6]
    assert list(rank(runs, given=())["mean"]) == [1, 1.5, 5.5, 10.5]


def test_configurations_with_identical_simulations_are_merged():
    runs = make_grid({"scheduler": ["fair", "idlaco"], "aco.ants": [1, 2]}, 2)
    ants = runs["aco.ants"].where(runs.scheduler == "idlaco", 0)
    runs["simulation"], runs["job_latency"] = (2 * ants + runs["repeat"]).astype(str), 1.0 * ants
    assert list(rank(runs)["aco.ants"]) == [None, 1, 2]


@pytest.mark.parametrize("seed", range(30))
def test_pareto_indices_match_brute_force(seed):
    generator = np.random.default_rng(seed)
    x, y = generator.choice([0, 1, 2, 3, 4, 5, NAN], size=(2, generator.integers(1, 30)))
    expected = [index for index in range(len(x)) if not np.isnan(x[index] + y[index])
                and not ((x <= x[index]) & (y <= y[index]) & ((x < x[index]) | (y < y[index]))).any()]
    assert sorted(find_pareto_indices(x, y)) == expected


def test_pareto_front_follows_metric_direction():
    runs = make_system_runs(a=[1], b=[2], c=[3]).assign(fairness=[0.5, 0.4, 0.9])
    assert list(pareto_front(runs, "job_latency", "fairness").system) == ["a", "c"]


def test_importance_matches_hand_computed_values():
    # With a and b at -1 and 1, the variances of 3a, b and 2ab are 9, 1 and 4.
    runs = make_grid({"x.b": [-1, 1], "x.a": [-1, 1], "x.c": [0, 1, 2]}, 2)
    runs["job_latency"] = 3 * runs["x.a"] + runs["x.b"] + 2 * runs["x.a"] * runs["x.b"] + 50.0 * runs["repeat"]
    table = importance(runs)
    assert list(table.parameter) == ["x.a", "x.b", "x.c"]
    for name in ("share", "share_low", "share_high"):
        assert list(table[name]) == pytest.approx([9 / 14, 1 / 14, 0], abs=1e-9)


def test_importance_finds_the_sobol_indices_of_ishigamis_function():
    points = np.pi * (2 * stats.qmc.Sobol(3, seed=1).random(2048) - 1)
    runs = pd.DataFrame(points, columns=["x.a", "x.b", "x.c"]).assign(repeat=0)
    a, b, c = points.T
    runs["job_latency"] = np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a)
    first, second = (1 + 0.1 * np.pi**4 / 5) ** 2 / 2, 49 / 8
    total = first + second + 0.01 * np.pi**8 * (1 / 18 - 1 / 50)
    fractions = importance(runs).set_index("parameter").share
    assert fractions.to_dict() == pytest.approx({"x.a": first / total, "x.b": second / total, "x.c": 0}, abs=0.01)


def test_incomplete_grid_gives_zero_importance_to_an_unused_parameter():
    runs = make_grid({"x.a": range(4), "x.b": range(4)}, 3).query("`x.a` <= `x.b`")
    runs = runs.assign(job_latency=runs["x.a"] + sample_noise(runs, np.random.default_rng(0)))
    assert importance(runs).set_index("parameter").share["x.b"] == pytest.approx(0, abs=1e-9)


def test_axes_are_inferred_from_rows():
    runs = make_grid({"x.grid": [1, 2], "x.first": [1, 2, 3], "system": ["a", "b", "c"], "x.fixed": [7]}, 2)
    runs.insert(2, "x.second", 10 * runs["x.first"])
    runs.insert(4, "x.of_the_case", runs.system == "a")
    assert [(axis.columns, axis.names) for axis in Study(runs).axes] == [
        (("x.grid",),) * 2, (("x.first", "x.second"),) * 2, (("system", "x.of_the_case"), ("system",))]


def test_sample_of_flags_is_one_axis():
    flags = pd.DataFrame(np.random.default_rng(0).random((40, 9)) < 0.5).add_prefix("x.").drop_duplicates()
    runs = make_grid({"x.grid": [1, 2]}, 1).merge(flags, how="cross")[["x.grid", *flags, "repeat"]]
    assert [(len(axis.columns), axis.is_sample) for axis in Study(runs).axes] == [(1, False), (9, True)]
