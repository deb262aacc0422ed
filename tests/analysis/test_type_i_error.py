"""Without a true difference, the type I error rate is the nominal 5%. The benchmark `findings` uses more studies."""

import pytest
from scipy import stats

import type_i_error


def get_rate_limits(study_count):
    """Return the 99.9% interval of the observed rate if the true rate is 5%."""
    return [count / study_count for count in stats.binom.interval(0.999, study_count, 0.05)]


@pytest.mark.parametrize("repeats", [3, 10])
@pytest.mark.parametrize("measure_rate",
                         [type_i_error.measure_mean_miss_rate, type_i_error.measure_comparison_error_rate,
                          type_i_error.measure_change_miss_rate])
def test_single_interval_has_the_nominal_error_rate(measure_rate, repeats):
    low, high = get_rate_limits(4000)
    assert low <= measure_rate(4000, repeats, seed=1) <= high


@pytest.mark.parametrize("measure_rate",
                         [type_i_error.measure_mean_miss_rate, type_i_error.measure_comparison_error_rate])
def test_missing_repeats_make_intervals_conservative(measure_rate):
    assert 0 < measure_rate(4000, 10, seed=2, missing_fraction=0.2) <= get_rate_limits(4000)[1]


def test_bonferroni_controls_the_familywise_error_rate():
    high = get_rate_limits(300)[1]
    assert type_i_error.measure_familywise_error_rate(
        300, 8, seed=3) <= high < type_i_error.measure_familywise_error_rate(100, 8, 3, correction="none")


@pytest.mark.parametrize("system_count", [2, 6])
def test_ranking_controls_the_error_rate_of_selecting_the_best(system_count):
    assert max(type_i_error.measure_ranking_error_rates(200, 8, seed=4, system_count=system_count)) <= get_rate_limits(
        200)[1]
