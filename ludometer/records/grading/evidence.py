"""How sure a grade is: its interval, and the evidence that it is more than luck."""

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import logsumexp

from ludometer.figure import Figure
from ludometer.measure.intervals import win_rate
from ludometer.support.arrays import Floats, Ints

# How far players are thought to differ, as a standard deviation in log-odds.
SKILL_SPREAD = 0.5

_NODES = 15
_MODE_STEPS, _MODE_TOLERANCE = 100, 1e-6
# A short log's chances are too near 0 and 1 by luck, and must not narrow an interval much.
_MOST_GAIN = 1.5


def grade_figure(wins: int, games: int, expected: float, variance: float) -> Figure:
    """Wins over expected wins. `variance` is that of the wins, the sum of p(1 − p).

    Unequal chances make wins vary less than a coin's heads, so the win rate's interval is taken at
    the larger number of tosses that would vary as little (Kish's effective sample size).
    """
    coin_variance = expected * (1 - expected / games)
    gain = min(coin_variance / variance, _MOST_GAIN) if variance > 0 else 1
    tosses = max(games, int(games * gain))
    rate, usual, grade = win_rate(wins * tosses / games, tosses), expected / games, wins / expected
    return Figure(grade, min(rate.low / usual, grade), max(rate.high / usual, grade), "sampled")


def log_bayes_factors(player: Ints, chances: Floats, wins: Floats) -> Floats:
    """For each player, a normally distributed shift in their log-odds against none.

    The integral is by Gauss-Hermite quadrature around each posterior's peak, since a long log's
    peak is far narrower than the prior.
    """
    precision = SKILL_SPREAD**-2

    def normaliser(shift: Floats) -> Floats:
        """What divides p × exp(shift) to make it a chance again."""
        return 1 + chances * np.expm1(shift)[player]

    peak = np.zeros(len(wins))
    for _ in range(_MODE_STEPS):
        shifted = chances * np.exp(peak)[player] / normaliser(peak)
        curvature = np.bincount(player, shifted * (1 - shifted)) + precision
        step = (wins - np.bincount(player, shifted) - precision * peak) / curvature
        peak += np.clip(step, -1, 1)
        if np.abs(step).max() < _MODE_TOLERANCE:
            break

    width = curvature**-0.5
    terms = []
    for node, weight in zip(*hermegauss(_NODES), strict=True):
        shift = peak + width * node
        log_ratio = wins * shift - np.bincount(player, np.log(normaliser(shift)))
        terms.append(log_ratio - precision * shift**2 / 2 + node**2 / 2 + np.log(weight))
    factors: Floats = logsumexp(terms, axis=0) + np.log(width / SKILL_SPREAD / np.sqrt(2 * np.pi))
    return factors
