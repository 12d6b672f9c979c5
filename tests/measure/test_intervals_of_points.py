"""Intervals on mean points: they cover the truth however skewed the outcomes, and stay useful."""

import numpy as np
import pytest
from scipy.stats import beta, binom

from ludometer.figure import Z95
from ludometer.measure.intervals import Rate
from ludometer.measure.scores import difference, skill_score
from ludometer.scale import Scale

POINTS = Scale(0, 1000)
GEOMETRIC = 0.5 ** np.arange(1, 11)
# Outcomes with their chances.
LOTTERIES = {
    "a jackpot or nothing": ([0, 1000], [0.998, 0.002]),
    "a jackpot among small prizes": ([0, 2, 10, 1000], [0.6, 0.3, 0.099, 0.001]),
    "a rare ruin": ([0, 900, 910], [0.004, 0.5, 0.496]),
    "rare ruin and rare riches": ([0, 99, 101, 1000], [0.002, 0.5, 0.495, 0.003]),
    "St Petersburg": (2.0 ** np.arange(10), GEOMETRIC / GEOMETRIC.sum()),
    "even": ([0, 250, 750, 1000], [0.25] * 4),
}


def sampled(name, games, rng):
    outcomes, chances = LOTTERIES[name]
    return Rate.counted(np.repeat(outcomes, rng.multinomial(games, chances)) / 1000, POINTS)


def truth(name):
    return np.dot(*LOTTERIES[name]) / 1000


def coverage(figures, value):
    return np.mean([figure.low <= value <= figure.high for figure in figures if figure])


def at_least_95(trials):
    """The least share that a true 95% gives, short of a one in a thousand fluke."""
    return 0.95 - 3.1 * np.sqrt(0.95 * 0.05 / trials)


@pytest.mark.parametrize("name", LOTTERIES)
@pytest.mark.parametrize(
    ("sizes", "trials"),
    [([500], 100), pytest.param([2, 20, 100, 1000, 5000], 1000, marks=pytest.mark.slow)],
)
def test_skewed_means_are_covered(name, sizes, trials):
    rng = np.random.default_rng(0)
    for games in sizes:
        figures = [sampled(name, games, rng).figure for _ in range(trials)]
        assert coverage(figures, truth(name)) >= at_least_95(trials)
        assert all(0 <= figure.low <= figure.high <= 1 for figure in figures)


@pytest.mark.parametrize("games", [2, 3, 10, 50, 200])
def test_two_outcomes_are_covered_at_every_chance(games):
    """No simulation here: the coverage is summed over every count of jackpots."""
    counts, chances = np.arange(games + 1), np.linspace(0.0005, 0.9995, 1000)[:, None]
    figures = [Rate.counted(1.0 * (counts[1:] <= count), POINTS).figure for count in counts]
    lows, highs = np.array([(figure.low, figure.high) for figure in figures]).T
    covered = binom.pmf(counts, games, chances) * ((lows <= chances) & (chances <= highs))
    assert covered.sum(axis=1).min() >= 0.95


def test_two_outcomes_give_clopper_and_pearsons_interval():
    figure = Rate.counted(1.0 * (np.arange(2000) < 7), POINTS).figure
    limits = beta.ppf(0.025, 7, 1994), beta.ppf(0.975, 8, 1993)
    assert (figure.low, figure.high) == pytest.approx(limits, rel=1e-6)


@pytest.mark.parametrize("name", LOTTERIES)
def test_the_default_number_of_games_is_nearly_as_tight_as_the_normal_interval(name):
    (outcomes, chances), rng = LOTTERIES[name], np.random.default_rng(0)
    deviation = np.sqrt(np.dot((np.divide(outcomes, 1000) - truth(name)) ** 2, chances))
    figures = [sampled(name, 20_000, rng).figure for _ in range(20)]
    width = np.mean([figure.high - figure.low for figure in figures])
    assert width < 1.15 * 2 * Z95 * deviation / np.sqrt(20_000)


@pytest.mark.slow
@pytest.mark.parametrize("games", [50, 2000])
@pytest.mark.parametrize(
    ("floor", "ceiling"),
    [("a jackpot or nothing", "St Petersburg"), ("a jackpot among small prizes", "a rare ruin")],
)
def test_edge_and_skill_are_covered(floor, ceiling, games):
    rng = np.random.default_rng(0)
    pairs = [(sampled(floor, games, rng), sampled(ceiling, games, rng)) for _ in range(500)]
    edges, skills = [difference(b, a) for a, b in pairs], [skill_score(a, b) for a, b in pairs]
    assert coverage(edges, truth(ceiling) - truth(floor)) >= at_least_95(500)
    assert coverage(skills, 1 - truth(floor) / truth(ceiling)) >= at_least_95(500)


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_games_that_all_end_alike_leave_room_for_another_ending(share):
    figure = Rate.counted(np.full(1000, share), POINTS).figure
    unseen = 1 - 0.025 ** (1 / 1000)
    limits = share * (1 - unseen), share + (1 - share) * unseen
    assert (figure.low, figure.high) == pytest.approx(limits, abs=1e-9)
