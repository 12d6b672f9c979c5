"""Fitting the 4PL to a role's win rates, with its asymptotes fixed at the floor and the ceiling."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import least_squares
from scipy.special import ndtri

from ludometer.figure import TAILS, Figure, exact
from ludometer.measure.intervals import Rate
from ludometer.measure.logits import expit
from ludometer.measure.skill_curve.records import ABILITIES, Curve
from ludometer.support.arrays import Floats

_REFITS = 200
# Exact rates carry rounding error, which is neither a dip nor a misfit.
_DECIMALS = 9
# Slope and difficulty. The limits only keep a fit to pure noise finite.
_BOUNDS = ([1e-3, -50], [50, 50])


def flat_curve(win_rate: float) -> Curve:
    """The curve of a role whose choices do not matter."""
    level = exact(win_rate)
    return Curve([level] * len(ABILITIES), level, level, None, None, exact(0), False, True)


def fit_curve(
    rates: Sequence[Rate], lower: float, upper: float, games: int, rng: np.random.Generator
) -> Curve:
    """Fit by least squares. Rates sampled on `games` games are redrawn to give the intervals."""
    observed = np.array([rate.figure.value for rate in rates])
    best, gaps = _fit(observed, lower, upper)
    sampled = any(rate.figure.method != "exact" for rate in rates)
    redrawn = redraw(rates, _REFITS if sampled else 0, rng)
    refits = [(best, gaps), *(_fit(row, lower, upper) for row in redrawn)]
    parameters, regaps = map(np.array, zip(*refits, strict=True))
    slope, difficulty = map(_fitted, best, *np.quantile(parameters, TAILS, axis=0))

    # Noise only ever seems to add to the largest gap, so its interval is a bound: the true
    # largest gap differs from this one by no more than the largest noise in any gap.
    misfit = np.abs(gaps).max()
    noise = np.quantile(np.abs(regaps - gaps).max(axis=1), TAILS[1] - TAILS[0])
    return Curve(
        [rate.figure for rate in rates],
        exact(lower),
        exact(upper),
        slope,
        difficulty,
        _fitted(misfit, max(misfit - noise, 0), misfit + noise),
        dips=_dips([Rate.exact(lower), *rates, Rate.exact(upper)], games),
        flat=False,
    )


def redraw(rates: Sequence[Rate], times: int, rng: np.random.Generator) -> Floats:
    """Independent draws from each rate's posterior, times × rates."""
    return np.column_stack([rng.choice(rate.posterior, times) for rate in rates])


def _fit(observed: Floats, lower: float, upper: float) -> tuple[Floats, Floats]:
    """Slope and difficulty, and how far each rate lies above the fitted curve."""
    shares = (observed - lower) / (upper - lower)

    def gaps(parameters: Floats) -> Floats:
        slope, difficulty = parameters
        return shares - expit(slope * (ABILITIES - difficulty))

    def derivatives(parameters: Floats) -> Floats:
        slope, difficulty = parameters
        rise = expit(slope * (ABILITIES - difficulty))
        steepness = rise * (1 - rise)
        return np.column_stack([steepness * (difficulty - ABILITIES), steepness * slope])

    halfway = ABILITIES[np.abs(shares - 0.5).argmin()]
    found = least_squares(
        gaps, [1, halfway], derivatives, _BOUNDS, ftol=1e-12, xtol=1e-12, gtol=1e-12
    )
    return found.x, found.fun * (upper - lower)


def _fitted(value: float, low: float, high: float) -> Figure:
    # Adding 0 turns −0.0 into 0.0.
    value, low, high = (round(number, _DECIMALS) + 0.0 for number in (value, low, high))
    return Figure(value, min(low, value), max(high, value), "fitted")


def _dips(rates: Sequence[Rate], games: int) -> bool:
    """Whether any rate lies below an earlier one by more than noise would explain."""
    values = np.array([rate.figure.value for rate in rates])
    errors = np.array([rate.posterior.std() for rate in rates])
    earlier, later = np.triu_indices(len(rates), k=1)
    # Bonferroni's correction, as every pair has its chance to look like a dip.
    z = -ndtri(TAILS[0] / len(earlier))
    error = np.hypot(errors[earlier], errors[later])
    # The second term is Wilson's: a count of few wins, or none, understates its own error.
    allowance = np.where(error > 0, z * error + z**2 / (2 * games), 0)
    return bool((np.round(values[earlier] - values[later] - allowance, _DECIMALS) > 0).any())
