from unittest.mock import patch

import numpy as np
import pytest
from scipy.stats import mannwhitneyu, trim_mean

from ludometer.measure.across_games import (
    interquartile_mean,
    performance_profile,
    probability_of_improvement,
)

THRESHOLDS = np.array([0.3, 0.5, 0.7])


def made_up(seeds, lead=0.0):
    """Seven games that differ more than their seeds do. Rounding makes ties."""
    noise = np.random.default_rng(seeds).normal(lead, 0.15, (seeds, 7))
    return (np.linspace(0.2, 0.8, 7) + noise).round(2)


OURS, THEIRS = made_up(5, lead=0.1), made_up(3)
# By rliable 1.2.0, in the last test: each value, and its interval's two ends.
RLIABLE = {
    "mean": [0.5726316, 0.5247237, 0.6215789],
    "profile": np.array([[30, 21, 11], [27, 18, 8], [33, 24, 15]]) / 35,
    "improvement": [0.6761905, 0.5333333, 0.8144048],
}


def ours():
    """Without the correction for few seeds, which rliable lacks."""
    with patch("ludometer.measure.across_games._widening", return_value=1):
        return {
            "mean": interquartile_mean(OURS),
            "profile": performance_profile(OURS, THRESHOLDS),
            "improvement": probability_of_improvement(OURS, THEIRS),
        }


def assert_agree(found, peers):
    """The ends differ by their resamples, and a profile's move in steps of one run."""
    for name, slack in {"mean": 0.006, "profile": 1.01 / OURS.size, "improvement": 0.015}.items():
        np.testing.assert_allclose(found[name][0], peers[name][0], atol=1e-6)
        np.testing.assert_allclose(found[name][1:], peers[name][1:], atol=slack)


def test_the_figures_are_those_that_rliable_gave():
    assert_agree(ours(), RLIABLE)


@pytest.mark.parametrize("seeds", [1, 2, 3, 4, 9])
def test_the_values_are_scipys(seeds):
    scores = made_up(seeds)
    assert interquartile_mean(scores)[0] == pytest.approx(trim_mean(scores, 0.25, axis=None))
    pairs = mannwhitneyu(scores, THEIRS).statistic.mean()
    assert probability_of_improvement(scores, THEIRS)[0] == pytest.approx(pairs / (3 * seeds))


def test_games_are_not_drawn_again():
    same_seeds = np.tile(np.linspace(0, 1, 8), (3, 1))
    assert interquartile_mean(same_seeds) == pytest.approx([0.5] * 3)


def test_each_step_of_a_curve_is_summed_up_by_itself():
    curve = interquartile_mean(np.stack([OURS, -OURS[:, ::-1]], axis=-1))
    assert curve[:, 0] == pytest.approx(interquartile_mean(OURS))
    assert curve[0, 1] == pytest.approx(-curve[0, 0])


@pytest.mark.slow
@pytest.mark.parametrize("seeds", [2, 3, 10])
def test_how_often_an_interval_holds_the_truth(seeds):
    """The games' scores are symmetric about 0.5, which is therefore their interquartile mean."""
    noise = np.random.default_rng(0).normal(0, 0.15, (500, seeds, 7))
    _, lows, highs = np.array([*map(interquartile_mean, np.linspace(0.2, 0.8, 7) + noise)]).T
    covered = np.mean((lows <= 0.5) & (highs >= 0.5))
    assert 0.92 < covered < 0.99


@pytest.mark.slow
def test_the_figures_are_rliables():
    library = pytest.importorskip("rliable.library")
    metrics = pytest.importorskip("rliable.metrics")

    def estimated(scores, metric):
        def statistic(*arrays):
            return np.array([metric(*arrays)])

        values, ends = library.get_interval_estimates({"": scores}, statistic, reps=4000)
        return np.append(values[""], ends[""])

    np.random.seed(0)  # noqa: NPY002
    values, ends = library.create_performance_profile({"": OURS}, THRESHOLDS, reps=4000)
    peers = {
        "mean": estimated(OURS, metrics.aggregate_iqm),
        "profile": np.vstack([values[""], ends[""]]),
        "improvement": estimated((OURS, THEIRS), metrics.probability_of_improvement),
    }
    assert_agree(ours(), peers)
    assert_agree(RLIABLE, peers)
