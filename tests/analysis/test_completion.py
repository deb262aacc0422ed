"""A configuration never ranks above one with a higher completion."""

import numpy as np
import pandas as pd
import pytest

from pherosweep import compare, pareto_front, plot, rank, summarize, to_markdown
from synthetic_data import make_grid, make_system_runs


def test_completion_matches_hand_computed_values():
    runs = make_system_runs(
        complete=[9, 9], failing=[1, 1], shedding=[2, 2], crashing=[3, np.nan], running=[8, np.nan]).assign(
            jobs=[4, 4, 1, 2, 4, 4, 4, np.nan, 4, np.nan], jobs_failed=[0, 0, 2, 2, 0, 0, 0, np.nan, 0, np.nan],
            jobs_dropped=[0, 0, 1, *[0] * 7], shed_share=[0, 0, 0, 0, 0.1, 0.3, 0, np.nan, 0, np.nan],
            status=[*["ok"] * 7, "failed", "ok", "pending"])
    assert list(summarize(runs).completion) == [1, 0.375, 0.8, 0.5, 1]
    assert list(rank(runs).system) == ["complete", "running", "shedding", "crashing", "failing"]
    assert "37.5%" in to_markdown(rank(runs))


def test_more_complete_side_can_still_be_better():
    runs = make_system_runs(complete=[1, 1, 1], failing=[5, 5, 5]).assign(jobs=[2] * 3 + [1] * 3,
                                                                          jobs_failed=[0] * 3 + [1] * 3)
    assert list(compare(runs, ["job_latency", "jobs_failed"], {"system": "complete"}).verdict) == ["worse", "worse"]
    assert list(compare(runs, "job_latency", {"system": "failing"}).verdict) == ["better"]
    assert rank(runs, "jobs_failed", goal="max").system[0] == "failing"


def test_shed_bytes_lower_completion_without_shed_share():
    runs = make_system_runs(heavy=[1], light=[2], none=[3]).assign(shed_bytes=[9e9, 1e9, 0])
    assert list(rank(runs).system) == ["none", "light", "heavy"]


def test_heat_map_does_not_shade_a_less_complete_cell():
    runs = make_grid({"x.a": [1, 2], "x.b": [1, 2]}, 1).assign(job_latency=[1.0, 5, 6, 7], jobs_failed=[1, 0, 0, 0])
    assert plot.heat_map(runs, "job_latency", "x.a", "x.b").axes[0].images[0].get_clim() == (5, 7)


@pytest.mark.parametrize("seed", range(40))
def test_no_statistic_prefers_a_less_complete_configuration(seed):
    generator = np.random.default_rng(seed)
    runs = make_grid({"workload.input": [1, 2], "system": list("abcd")}, 3)
    is_unreliable = runs.system.isin(generator.choice(list("abcd"), 3))
    runs["jobs_failed"] = generator.binomial(2, 0.1 * is_unreliable).astype(float)
    runs["jobs"] = 2 - runs.jobs_failed
    runs["status"] = np.where(generator.random(len(runs)) < 0.1 * is_unreliable, "failed", "ok")
    for metric in ("job_latency", "energy"):
        runs[metric] = (generator.random(len(runs)) + 9 * ~is_unreliable).where(runs.status == "ok")
    expected = pd.Series(np.where(runs.status == "ok", runs.jobs / 2, 0)).groupby(runs.system).mean().round(9)

    ranking = rank(runs)
    assert expected[ranking.system].is_monotonic_decreasing
    assert (expected[ranking.system[ranking.contender]] == expected.max()).all()
    assert set(expected[pareto_front(runs, "job_latency", "energy").system]) == {expected.max()}
    for _, row in compare(runs, "energy", {"system": "a"}).iterrows():
        assert row.verdict != "better" or expected[row.system] >= expected["a"]
        assert row.verdict != "worse" or expected[row.system] <= expected["a"]
