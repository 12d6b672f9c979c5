"""Win rates and mean outcomes with their uncertainty, and what follows from two of them."""

from collections.abc import Callable
from dataclasses import dataclass
from math import hypot

import numpy as np
from scipy.special import betaincinv, ndtri

from ludometer.figure import TAILS, Figure, Method, exact, normal
from ludometer.scale import ROUNDING, WINS, Scale
from ludometer.support.arrays import Floats

# Equally likely points of a posterior. A grid, not random draws, so results are repeatable.
_QUANTILES = (np.arange(400) + 0.5) / 400
_JEFFREYS_PRIOR = 0.5
_WEAKEST_FIRST: tuple[Method, ...] = ("estimated", "sampled", "oracle-adjusted", "bounded")


def win_rate(wins: float, games: float) -> Figure:
    """The share of games won, with Jeffreys's Beta credible interval. A draw is half a win."""
    low, high = _beta_quantiles(wins, games, np.array(TAILS))
    value = wins / games
    return Figure(value, min(low, value), max(high, value), "sampled")


def _beta_quantiles(wins: float, games: float, levels: Floats) -> Floats:
    quantiles: Floats = betaincinv(wins + _JEFFREYS_PRIOR, games - wins + _JEFFREYS_PRIOR, levels)
    return quantiles


def mean(samples: Floats, method: Method) -> Figure:
    """The mean of independent samples, with the central limit theorem's interval."""
    return normal(float(samples.mean()), _standard_error(samples), method)


def bounded_mean(samples: Floats, method: Method) -> Figure:
    """The mean of samples from about 0 to 1, with an interval that allows for rare large ones."""
    value, (low, high) = samples.mean(), _bounded_quantiles(samples, np.array(TAILS))
    return Figure(value, min(low, value), max(high, value), method)


def _standard_error(samples: Floats) -> float:
    return float(samples.std(ddof=1) / np.sqrt(len(samples)))


def _bounded_quantiles(samples: Floats, levels: Floats) -> Floats:
    """Limits on the mean of points scaled to 0..1, however skewed. These are Gaffke's bounds.

    The Bayesian bootstrap is given one more game: the worst possible for a lower limit, and the
    best for an upper one. That game stands for any jackpot too rare to have been seen.
    """
    worst, best = min(0, samples.min()), max(1, samples.max())
    lower = _bootstrap_quantiles(np.append(samples, worst), levels[levels < 0.5])
    upper = _bootstrap_quantiles(np.append(samples, best), levels[levels >= 0.5])
    quantiles: Floats = np.concatenate([lower, upper]).clip(worst, best)
    return quantiles


def _bootstrap_quantiles(samples: Floats, levels: Floats) -> Floats:
    """Of the mean under uniform Dirichlet weights.

    For a sample of two values that is a Beta distribution, so the sample is replaced by the two
    values that have its mean, variance and skewness.
    """
    count, centre, deviation = len(samples), samples.mean(), samples.std()
    if deviation < ROUNDING:
        return np.full_like(levels, centre)
    scores = (samples - centre) / deviation
    skewness = np.mean(scores**2 * scores)
    higher = (1 - skewness / np.sqrt(skewness**2 + 4)) / 2
    shares = betaincinv(count * higher, count * (1 - higher), levels)
    quantiles: Floats = centre + deviation * (shares - higher) / np.sqrt(higher * (1 - higher))
    return quantiles


@dataclass(frozen=True, eq=False)
class Rate:
    """A win rate, or mean points scaled to 0..1, with the posterior that its interval came from."""

    figure: Figure
    posterior: Floats

    @classmethod
    def exact(cls, value: float) -> "Rate":
        return cls(exact(value), np.array([value]))

    @classmethod
    def within(cls, figure: Figure) -> "Rate":
        """A rate of which nothing is known but that it lies in the figure's interval."""
        return cls(figure, np.unique([figure.low, figure.high]))

    @classmethod
    def counted(cls, outcomes: Floats, scale: Scale = WINS) -> "Rate":
        if scale.in_points:
            return cls._of_points(outcomes, "sampled")
        wins, games = float(outcomes.sum()), len(outcomes)
        return cls(win_rate(wins, games), _beta_quantiles(wins, games, _QUANTILES))

    @classmethod
    def adjusted(cls, scores: Floats, scale: Scale = WINS) -> "Rate":
        if scale.in_points:
            return cls._of_points(scores, "oracle-adjusted")
        posterior = scores.mean() + _standard_error(scores) * ndtri(_QUANTILES)
        return cls(mean(scores, "oracle-adjusted"), posterior)

    @classmethod
    def _of_points(cls, samples: Floats, method: Method) -> "Rate":
        return cls(bounded_mean(samples, method), _bounded_quantiles(samples, _QUANTILES))


def estimated(value: float, low: float, high: float, at_most: float = 1) -> Figure:
    """A forecast whose range holds its value, cut off at 0 and `at_most`."""
    value, low, high = np.clip([value, min(low, value), max(high, value)], 0, at_most).tolist()
    return Figure(value, low, high, "estimated")


def widened(value: float, low: float, high: float, below: float, above: float) -> Figure:
    """An interval with a further error at each end. That is independent, so they add in squares."""
    return estimated(value, value - hypot(value - low, below), value + hypot(high - value, above))


def derive(formula: Callable[[Floats, Floats], Floats], first: Rate, second: Rate) -> Figure:
    """A function of two independent rates, its interval taken over both posteriors."""
    value = float(formula(np.array(first.figure.value), np.array(second.figure.value)))
    methods = {first.figure.method, second.figure.method}
    if methods == {"exact"}:
        return exact(value)
    spread = formula(first.posterior[:, None], second.posterior[None, :])
    brackets = methods <= {"exact", "bounded", "estimated"}
    low, high = np.quantile(spread, (0, 1) if brackets else TAILS, method="hazen")
    method = next(method for method in _WEAKEST_FIRST if method in methods)
    return Figure(value, min(low, value), max(high, value), method)
