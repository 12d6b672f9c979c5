"""Learners' scores summed up over games, by the methods of Agarwal's rliable.

Scores are seeds × games. Each interval is a stratified bootstrap's: seeds are drawn again within
each game, and the games stay as they are. Results are a value and its low and high ends.
"""

from math import sqrt

import numpy as np
from scipy.special import stdtrit

from ludometer.figure import TAILS, Z95
from ludometer.support.arrays import Floats
from ludometer.support.seeding import generator

_RESAMPLES = 2000


def interquartile_mean(scores: Floats) -> Floats:
    """The mean of all runs but the best and worst quarters. A further axis, of steps, is kept."""
    counts = _counts(scores).reshape(1 + _RESAMPLES, -1)
    total = counts.shape[1]
    first, last = total // 4, total - total // 4

    def of_resamples(values: Floats) -> Floats:
        order = values.argsort()
        ranks = counts[:, order].cumsum(axis=1).clip(first, last)
        means: Floats = np.diff(ranks, prepend=first) @ values[order] / (last - first)
        return means

    runs = scores.reshape(total, *scores.shape[2:])
    means = _with_interval(np.apply_along_axis(of_resamples, 0, runs), _widening(scores))
    return means.clip(max=max(scores.max(), 1))  # which is optimal play


def performance_profile(scores: Floats, thresholds: Floats) -> Floats:
    """The share of runs that score above each threshold."""
    counts = _counts(scores).reshape(1 + _RESAMPLES, -1)
    shares = counts @ (scores.reshape(-1, 1) > thresholds) / scores.size
    return _with_interval(shares, _widening(scores)).clip(0, 1)


def probability_of_improvement(scores: Floats, rivals: Floats) -> Floats:
    """The chance that a run beats a rival's in a game chosen at random. A tie counts as half."""
    own, other = _counts(scores), _counts(rivals, "rival")
    wins = (1 + np.sign(scores.T[:, :, None] - rivals.T[:, None, :])) / 2
    by_game = [(own[..., g] @ wins[g] * other[..., g]).sum(axis=1) for g in range(len(wins))]
    widening = max(_widening(scores), _widening(rivals))
    return _with_interval(np.mean(by_game, axis=0) / wins[0].size, widening).clip(0, 1)


def _counts(scores: Floats, *purpose: str) -> Floats:
    """How often each resample draws each run. The first is the runs as they are."""
    seeds, games = scores.shape[:2]
    rng = generator(0, "stratified bootstrap", *purpose)
    drawn = rng.multinomial(seeds, np.full(seeds, 1 / seeds), (_RESAMPLES, games))
    return np.concatenate([np.ones((1, seeds, games)), drawn.swapaxes(1, 2)])


def _widening(scores: Floats) -> float:
    """A bootstrap of few seeds is too sure of itself. This is Hesterberg's correction.

    It understates the variance, and takes that for known. Only the middle half of the runs tell it.
    """
    seeds, games = scores.shape[:2]
    if seeds < 2:
        return 1
    freedom = max(games * (seeds - 1) / 2, seeds - 1)
    return sqrt(seeds / (seeds - 1)) * float(stdtrit(freedom, TAILS[1])) / Z95


def _with_interval(statistics: Floats, widening: float) -> Floats:
    value, (low, high) = statistics[0], np.quantile(statistics[1:], TAILS, axis=0)
    below, above = (value - low).clip(min=0), (high - value).clip(min=0)
    return np.array([value, value - widening * below, value + widening * above])
