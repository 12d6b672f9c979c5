"""Summing up a number or a text that each game gives."""

from collections import Counter
from collections.abc import Sequence
from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from ludometer.figure import Figure
from ludometer.measure.intervals import mean, win_rate
from ludometer.measure.play_statistics.records import Bin, Distribution, Tally
from ludometer.support.arrays import Floats

_MOST_BINS = 28
_USUAL = (0.05, 0.95)
_DECIMALS = 9
THE_REST = "(all others)"


def share(happened: ArrayLike) -> Figure:
    """The share of games in which something happened. A game may count in part."""
    counts = np.asarray(happened, np.float64)
    return win_rate(float(counts.sum()), len(counts))


def average(values: ArrayLike) -> Figure:
    """A mean over games, whose interval stays within what was seen or, for yes and no, 0 and 1."""
    samples = np.asarray(values, np.float64)
    if np.isin(samples, (0, 1)).all():
        return share(samples)
    if np.ptp(samples) == 0:
        return Figure(samples[0], samples[0], samples[0], "sampled")
    found = mean(samples, "sampled")
    low, high = max(found.low, samples.min()), min(found.high, samples.max())
    return Figure(found.value, min(low, found.value), max(high, found.value), "sampled")


def distribution(values: ArrayLike) -> Distribution:
    """The mean, the usual range and a histogram."""
    samples = np.asarray(values, np.float64)
    low, high = np.quantile(samples, _USUAL, method="nearest").tolist()
    return Distribution(len(samples), average(samples), (low, high), _bins(samples))


def summary(values: Sequence[float | str]) -> Distribution | Tally:
    """Of a measure whose values are all numbers, or all text."""
    if not isinstance(values[0], str):
        return distribution(values)
    counts = Counter(map(str, values))
    if len(counts) > _MOST_BINS:
        counts = Counter(dict(counts.most_common(_MOST_BINS - 1)))
        counts[THE_REST] += len(values) - counts.total()
    shares = {text: win_rate(count, len(values)) for text, count in counts.most_common()}
    return Tally(len(values), shares)


def unlisted(tally: Tally) -> Figure:
    """The share of a value that a tally does not list. It may be among the rest."""
    if THE_REST not in tally.shares:
        return win_rate(0, tally.games)
    rarest = min(tally.shares.values(), key=lambda share: share.value)
    return Figure(rarest.value / 2, 0, rarest.high, "bounded")


def _bins(samples: Floats) -> list[Bin]:
    """Whole numbers get bins that each hold as many of them, or the bars would alternate."""
    least, span = float(samples.min()), float(np.ptp(samples))
    rounded = samples.round(_DECIMALS)
    if whole := bool((rounded == rounded.round()).all() and span < 2**53):
        samples, least, span = rounded, round(least), round(span)
        step = int(np.gcd.reduce((samples - least).astype(np.int64))) or 1
        width: float = step * ceil((span / step + 1) / _MOST_BINS)
    else:
        step, width = 0, span / _MOST_BINS
    places = ((samples - least) // (width or 1)).astype(np.int64)
    counts = np.bincount(places if whole else places.clip(max=_MOST_BINS - 1))
    return [
        Bin(least + place * width, least + (place + 1) * width - step, win_rate(n, len(samples)))
        for place, n in enumerate(counts.tolist())
    ]
