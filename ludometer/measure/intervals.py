"""Win rates with their uncertainty, and what follows from two of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, ndtri

from ludometer.arrays import Floats
from ludometer.figure import TAILS, Figure, Method, exact, normal

# Equally likely points of a posterior. A grid, not random draws, so results are repeatable.
_QUANTILES = (np.arange(400) + 0.5) / 400
_JEFFREYS_PRIOR = 0.5


def win_rate(wins: float, games: int) -> Figure:
    """The share of games won, with Jeffreys's Beta credible interval. A draw is half a win."""
    low, high = _beta_quantiles(wins, games, np.array(TAILS))
    value = wins / games
    return Figure(value, min(low, value), max(high, value), "sampled")


def _beta_quantiles(wins: float, games: int, levels: Floats) -> Floats:
    quantiles: Floats = betaincinv(wins + _JEFFREYS_PRIOR, games - wins + _JEFFREYS_PRIOR, levels)
    return quantiles


def mean(samples: Floats, method: Method) -> Figure:
    """The mean of independent samples, with the central limit theorem's interval."""
    return normal(float(samples.mean()), _standard_error(samples), method)


def _standard_error(samples: Floats) -> float:
    return float(samples.std(ddof=1) / np.sqrt(len(samples)))


@dataclass(frozen=True, eq=False)
class Rate:
    """A win rate's figure, with the posterior that its interval came from."""

    figure: Figure
    posterior: Floats

    @classmethod
    def exact(cls, value: float) -> "Rate":
        return cls(exact(value), np.array([value]))

    @classmethod
    def counted(cls, outcomes: Floats) -> "Rate":
        wins, games = float(outcomes.sum()), len(outcomes)
        return cls(win_rate(wins, games), _beta_quantiles(wins, games, _QUANTILES))

    @classmethod
    def adjusted(cls, scores: Floats) -> "Rate":
        posterior = scores.mean() + _standard_error(scores) * ndtri(_QUANTILES)
        return cls(mean(scores, "oracle-adjusted"), posterior)


def derive(formula: Callable[[Floats, Floats], Floats], first: Rate, second: Rate) -> Figure:
    """A function of two independent rates, its interval taken over both posteriors."""
    value = float(formula(np.array(first.figure.value), np.array(second.figure.value)))
    methods = {first.figure.method, second.figure.method}
    if methods == {"exact"}:
        return exact(value)
    spread = formula(first.posterior[:, None], second.posterior[None, :])
    low, high = np.quantile(spread, TAILS, method="hazen")
    method: Method = "sampled" if "sampled" in methods else "oracle-adjusted"
    return Figure(value, min(low, value), max(high, value), method)
