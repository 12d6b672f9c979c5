"""Summing up a figure over seeds, and ranking games against a figure of the user's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import atanh, sqrt, tanh
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from ludometer.arrays import Floats
from ludometer.figure import TAILS, Z95, Figure
from ludometer.glossary import limits
from ludometer.scale import ROUNDING, WINS, Scale
from ludometer.seeding import generator

FEWEST_TO_CORRELATE = 4

_RESAMPLES = 2000


@dataclass(frozen=True)
class Summary:
    """A figure over the `runs` that define it.

    `seed_spread` is the standard deviation between seeds' true values, and `sampling_error` that
    of one run's measurement. Their squares add up to the variance of what the runs report.
    """

    iqm: Figure
    runs: int
    seed_spread: float | None
    sampling_error: float


def summarise(name: str, figures: Sequence[Figure], scale: Scale = WINS) -> Summary:
    """The interquartile mean of the named figure. Its interval keeps to that figure's range."""
    values, lows, highs = np.array([(f.value, f.low, f.high) for f in figures]).T
    sampling_variance = float(np.mean(((highs - lows) / (2 * Z95)) ** 2))
    count, sampling_error = len(figures), sqrt(sampling_variance)
    if count == 1:
        return Summary(figures[0], 1, None, sampling_error)
    if sampling_error == 0 and np.ptp(values) <= ROUNDING * max(scale.span, 1):
        return Summary(figures[0], count, 0.0, 0.0)
    if any(figure.method in ("estimated", "bounded") for figure in figures):
        return Summary(averaged(figures), count, None, sampling_error)
    centre, low, high = interquartile_band(name, values, lows, highs, scale=scale)
    spread = sqrt(max(values.var(ddof=1) - sampling_variance, 0))
    return Summary(Figure(centre, low, high, "sampled"), count, spread, sampling_error)


def averaged(figures: Sequence[Figure]) -> Figure:
    """The mean value and mean ends. An allowance for what all seeds miss does not shrink."""
    value, low, high = np.mean([(f.value, f.low, f.high) for f in figures], axis=0)
    return Figure(value, low, high, figures[0].method)


def interquartile_band(
    name: str, values: Floats, lows: Floats, highs: Floats, *, scale: Scale = WINS
) -> Floats:
    """The interquartile mean over the first axis, which is of runs, and its low and high ends."""
    count = len(values)
    if count == 1:
        return np.concatenate([values, lows, highs]).reshape(3, *values.shape[1:])
    ordered = np.sort(values, axis=0)
    centre = _middle(ordered).mean(axis=0)
    # The bootstrap's standard error with Student's t. Its percentiles never leave the seeds'
    # range, so with three seeds they would cover the truth only three times in four.
    error = (_resampling_weights(count) @ ordered).std(axis=0) * sqrt(count / (count - 1))
    reach = stdtrit(count - 1, TAILS[1]) * error
    # Seeds that agree by chance do not make sampling error go away.
    below = np.maximum(reach, (values - lows).mean(axis=0) / sqrt(count))
    above = np.maximum(reach, (highs - values).mean(axis=0) / sqrt(count))
    low, high = np.clip([centre - below, centre + above], *limits(name, scale))
    return np.array([centre, np.minimum(low, centre), np.maximum(high, centre)])


def _middle(ordered: NDArray[Any]) -> NDArray[Any]:
    quarter = len(ordered) // 4
    return ordered[quarter : len(ordered) - quarter]


@lru_cache(maxsize=32)
def _resampling_weights(count: int) -> Floats:
    """Resamples × ranks: each resample's interquartile mean as a weighted sum of sorted values."""
    ranks = generator(0, "bootstrap", count).integers(count, size=(count, _RESAMPLES))
    kept = _middle(np.sort(ranks, axis=0))
    return np.array([np.bincount(resample, minlength=count) for resample in kept.T]) / len(kept)


def rank_correlation(first: Sequence[float], second: Sequence[float]) -> Figure | None:
    """Spearman's, with Bonett and Wright's interval. None for too few pairs or no variation."""
    count = len(first)
    if count < FEWEST_TO_CORRELATE or len(set(first)) == 1 or len(set(second)) == 1:
        return None
    from scipy.stats import spearmanr

    rho = float(np.clip(spearmanr(first, second).statistic, -1, 1))
    # Perfect agreement among a few games is not certainty: go halfway to one swapped pair.
    nearest = 1 - 6 / (count**3 - count)
    centre = atanh(np.clip(rho, -nearest, nearest))
    reach = Z95 * sqrt((1 + rho**2 / 2) / (count - 3))
    return Figure(rho, min(tanh(centre - reach), rho), max(tanh(centre + reach), rho), "sampled")
