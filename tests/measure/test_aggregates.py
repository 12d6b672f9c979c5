import numpy as np
import pytest
from scipy import stats

from ludometer.figure import exact, normal
from ludometer.measure.aggregates import interquartile_band, rank_correlation, summarise


@pytest.mark.parametrize("count", range(1, 14))
def test_the_interquartile_mean_is_scipys_trimmed_mean(count):
    values = np.random.default_rng(count).random(count)
    summary = summarise("agent", [exact(value) for value in values])
    assert summary.iqm.value == pytest.approx(stats.trim_mean(values, 0.25))
    assert 0 <= summary.iqm.low <= summary.iqm.high <= 1


@pytest.mark.parametrize("count", [2, 3, 5, 10, 40])
@pytest.mark.parametrize("law", [stats.norm(), stats.expon()], ids=["normal", "skewed"])
def test_intervals_cover_the_truth(count, law):
    values = law.rvs((count, 1000), random_state=np.random.default_rng(count))
    truth = law.expect(lb=law.ppf(0.25), ub=law.ppf(0.75), conditional=True)
    _, low, high = interquartile_band("elo_span", values, values, values)
    assert 0.93 <= np.mean((low <= truth) & (truth <= high)) <= 0.995


@pytest.mark.parametrize("count", [6, 8, 10, 20])
@pytest.mark.parametrize("failing", [0.4, 0.5])
def test_intervals_cover_the_truth_where_some_seeds_fail_outright(count, failing):
    rng = np.random.default_rng(count)
    values = rng.exponential(0.001, (count, 1000)) + 0.4 * (rng.random((count, 1000)) < failing)
    truth = stats.trim_mean(values.ravel(), 0.25)
    _, low, high = interquartile_band("regret", values, values, values, ceiling=0.5)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.93


@pytest.mark.parametrize(
    ("name", "values", "ends"),
    [
        ("exploitability", [0, 0, 0.5], (0, 0.5)),
        ("regret", [0, 0, 0, 0, 0.5], (0, 0.5)),
        ("worst_case", [0.5, 0.5, 0], (0, 0.5)),
        ("best_response_gain", [0, 0, 1], (0, 1)),
        # Outside a constant sum, a best response may help.
        ("exploitability", [-0.5, 0.5], (-1, 0.5)),
    ],
)
def test_an_interval_holds_a_few_seeds_and_nothing_impossible(name, values, ends):
    found = summarise(name, [exact(value) for value in values], ceiling=0.5).iqm
    assert (found.low, found.high) == ends


@pytest.mark.parametrize("spread", [0, 0.03])
def test_the_spread_between_seeds_is_kept_apart_from_sampling_error(spread):
    rng = np.random.default_rng(0)
    seen = rng.normal(0.5, spread, 1000) + rng.normal(0, 0.04, 1000)
    summary = summarise("agent", [normal(value, 0.04, "sampled") for value in seen])
    assert summary.sampling_error == pytest.approx(0.04)
    assert summary.seed_spread**2 == pytest.approx(spread**2, abs=3e-4)


def test_seeds_that_agree_keep_their_sampling_error():
    summary = summarise("agent", [normal(0.5, 0.02, "sampled")] * 4)
    assert summary.iqm.high == pytest.approx(normal(0.5, 0.01, "sampled").high)


def test_the_rank_correlations_interval_covers_the_truth():
    rng, truth = np.random.default_rng(0), 6 / np.pi * np.arcsin(0.6 / 2)
    samples = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], (400, 12))
    found = [rank_correlation(*sample.T.tolist()) for sample in samples]
    assert 0.92 <= np.mean([figure.low <= truth <= figure.high for figure in found]) <= 0.99


def test_perfect_agreement_among_four_games_is_not_certainty():
    correlation = rank_correlation([1, 2, 3, 4], [1, 5, 7, 90])
    assert correlation.value == 1
    assert correlation.low < 0


def test_a_correlation_needs_four_games_that_differ():
    assert rank_correlation([1, 2, 3], [1, 2, 3]) is None
    assert rank_correlation([1, 2, 3, 4], [5, 5, 5, 5]) is None
