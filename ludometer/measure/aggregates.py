"""Statistics across runs: a figure over seeds, and the rank correlation of games."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import atanh, hypot, sqrt, tanh
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, stdtrit

from ludometer.figure import TAILS, Z95, Figure
from ludometer.glossary import limits
from ludometer.measure.logits import ELO_PER_LOGIT, logit
from ludometer.measure.runs import Run
from ludometer.scale import ROUNDING, WINS, Scale
from ludometer.support.arrays import Floats
from ludometer.support.seeding import generator

FEWEST_TO_CORRELATE = 4
# Fewer seeds than this all fall on one side of the median more than 5% of the time.
FEWEST_SEEDS = 6

_RESAMPLES = 2000


@dataclass(frozen=True)
class Summary:
    """A figure over the `runs` that define it.

    `seed_spread` is the standard deviation between seeds' true values, and `sampling_error` that
    of one run's measurement. Their squares add up to the variance of what the runs report.
    Of a figure that is not `known`, only the range may be shown.
    """

    iqm: Figure
    runs: int
    seed_spread: float | None
    sampling_error: float
    known: bool = True


def summarise_role(runs: Sequence[Run], role: str) -> dict[str, Summary | None]:
    """A role's figures over the runs. None is a figure that no run defines."""
    having = [(run, run.record.roles[role]) for run in runs if role in run.record.roles]
    ceiling = max((f.high for _, own in having if (f := own.get("optimal"))), default=None)
    summaries: dict[str, Summary | None] = {name: None for _, own in having for name in own}
    for name in summaries:
        if seen := [(run, figure) for run, own in having if (figure := own.get(name))]:
            summary = summarise(name, [f for _, f in seen], runs[0].record.outcome_bounds, ceiling)
            summaries[name] = replace(summary, known=all(run.result.knows(f) for run, f in seen))
    return summaries


def summarise(
    name: str, figures: Sequence[Figure], scale: Scale = WINS, ceiling: float | None = None
) -> Summary:
    """The interquartile mean of the named figure. Its interval keeps to what is possible."""
    values, lows, highs = np.array([(f.value, f.low, f.high) for f in figures]).T
    sampling_variance = float(np.mean(((highs - lows) / (2 * Z95)) ** 2))
    count, sampling_error = len(figures), sqrt(sampling_variance)
    if count == 1:
        return Summary(figures[0], 1, None, sampling_error)
    if sampling_error == 0 and np.ptp(values) <= ROUNDING * max(scale.span, 1):
        return Summary(figures[0], count, 0.0, 0.0)
    if any(figure.method in ("estimated", "bounded") for figure in figures):
        return Summary(averaged(figures), count, None, sampling_error)
    centre, low, high = interquartile_band(name, values, lows, highs, scale=scale, ceiling=ceiling)
    spread = sqrt(max(values.var(ddof=1) - sampling_variance, 0))
    return Summary(Figure(centre, low, high, "sampled"), count, spread, sampling_error)


def averaged(figures: Sequence[Figure]) -> Figure:
    """The mean value and mean ends. An allowance for what all seeds miss does not shrink."""
    value, low, high = np.mean([(f.value, f.low, f.high) for f in figures], axis=0)
    estimated = any(figure.method == "estimated" for figure in figures)
    return Figure(value, low, high, "estimated" if estimated else figures[0].method)


def interquartile_band(
    name: str,
    values: Floats,
    lows: Floats,
    highs: Floats,
    *,
    scale: Scale = WINS,
    ceiling: float | None = None,
) -> Floats:
    """The interquartile mean over the first axis, which is of runs, and its low and high ends."""
    count = len(values)
    if count == 1:
        return np.concatenate([values, lows, highs]).reshape(3, *values.shape[1:])
    ordered = np.sort(values, axis=0)
    centre = _middle(ordered).mean(axis=0)
    # The bootstrap's standard error with Student's t. Its percentiles never leave the seeds'
    # range, so with three seeds they would cover the truth only three times in four.
    resampled = _resampling_weights(count) @ ordered
    error = resampled.std(axis=0) * sqrt(count / (count - 1))
    margin = stdtrit(count - 1, TAILS[1]) * error
    # Seeds that agree by chance do not make sampling error go away.
    below = np.maximum(margin, (values - lows).mean(axis=0) / sqrt(count))
    above = np.maximum(margin, (highs - values).mean(axis=0) / sqrt(count))
    # Student's t knows nothing of skew, as when some seeds fail outright. The percentiles do, and
    # the sign test's interval for the median assumes no shape: with few seeds it holds them all.
    outside = max(int(np.sum(bdtr(np.arange(count), count, 0.5) <= TAILS[0])) - 1, 0)
    lowest, highest = np.quantile(resampled, TAILS, axis=0)
    ends = (
        np.min([centre - below, lowest, ordered[outside]], axis=0),
        np.max([centre + above, highest, ordered[-1 - outside]], axis=0),
    )
    low, high = np.clip(ends, *_possible(name, ordered, scale, ceiling))
    return np.array([centre, np.minimum(low, centre), np.maximum(high, centre)])


def _possible(
    name: str, values: Floats, scale: Scale, ceiling: float | None
) -> tuple[float, float]:
    """A figure's range in this game, whose `optimal` is at most `ceiling`.

    No policy beats the ceiling against a rival. Where interests are not opposed it can, and the
    runs' own `values` then show it.
    """
    low, high = limits(name, scale)
    if ceiling is None:
        return low, high
    rounding = ROUNDING * scale.span
    if name in ("regret", "exploitability"):
        return 0 if values.min() >= -rounding else low, ceiling - scale.low
    if name in ("vs_optimal", "worst_case") and values.max() <= ceiling + rounding:
        return low, ceiling
    return (0 if name == "best_response_gain" and values.min() >= -rounding else low), high


def _middle(ordered: NDArray[Any]) -> NDArray[Any]:
    quarter = len(ordered) // 4
    return ordered[quarter : len(ordered) - quarter]


@lru_cache(maxsize=32)
def _resampling_weights(count: int) -> Floats:
    """Resamples × ranks: each resample's interquartile mean as a weighted sum of sorted values."""
    ranks = generator(0, "bootstrap", count).integers(count, size=(count, _RESAMPLES))
    kept = _middle(np.sort(ranks, axis=0))
    return np.array([np.bincount(resample, minlength=count) for resample in kept.T]) / len(kept)


def elo_gap(floor: Figure, ceiling: Figure) -> Figure:
    """The Elo points between two win rates that were sampled apart, and are neither 0 nor 1."""
    (low, bottom, above_bottom), (below_top, top, high) = (
        ELO_PER_LOGIT * logit(np.array([f.low, f.value, f.high])) for f in (floor, ceiling)
    )
    # The two rates are independent, so their errors add in quadrature.
    down, up = hypot(top - below_top, above_bottom - bottom), hypot(high - top, bottom - low)
    return Figure(top - bottom, top - bottom - down, top - bottom + up, "sampled")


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
    margin = Z95 * sqrt((1 + rho**2 / 2) / (count - 3))
    return Figure(rho, min(tanh(centre - margin), rho), max(tanh(centre + margin), rho), "sampled")
