"""A game's own units: chips, points or a place.

Engines, oracles, learners and measurements all work on shares: outcomes scaled so that the lowest
is 0 and the highest 1. The game's own units appear only where numbers enter and leave.
"""

from math import floor, log10
from typing import Any, Final, Literal, NamedTuple

import numpy as np

from ludometer.figure import Figure, exact
from ludometer.game import Game

# A level is an expected outcome, and a difference is one level less another. A figure of "odds"
# reads levels as probabilities, so points have none.
Unit = Literal["level", "difference", "unit-free", "odds"]

# Exact shares carry rounding error: two are equal if they are this near, times their `magnitude`.
ROUNDING: Final = 1e-12
# In a wide range, points that differ as printed must still differ, as far as floats can tell.
_FINEST_POINTS, _LEAST_ROUNDING = 1e-6, 2e-15

_WORDS_FOR_POINTS: Final = {
    "win rate": "mean outcome",
    "never wins": "always gets the lowest outcome",
    "never won": "always got the lowest outcome",
}


def magnitude(share: Any) -> Any:
    """What a share's rounding error is in proportion to: 1, or less if the share is under 0.01.

    Chances are only multiplied and added, so a tiny one has as many sound digits as any other.
    """
    return np.maximum(share, np.minimum(1.0, 100 * share))


class Scale(NamedTuple):
    """The lowest and the highest outcome that a game can give."""

    low: float = 0
    high: float = 1

    @property
    def in_points(self) -> bool:
        """Whether outcomes are anything other than wins, draws and losses."""
        return self != WINS

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def rounding(self) -> float:
        """`ROUNDING`, or less where that much of the range would show in points."""
        return min(ROUNDING, max(_FINEST_POINTS / self.span, _LEAST_ROUNDING))

    @property
    def origin(self) -> str:
        """What to print after a skill score, which in points moves with the lowest outcome."""
        return f" (low = {self.low:.12g})" if self.in_points else ""

    def share(self, outcome: float) -> float:
        """An outcome, scaled to lie from 0 to 1."""
        return (float(outcome) - self.low) / self.span

    def number(self, share: float, unit: Unit = "level") -> float:
        """A level or a difference of shares, in the game's own units."""
        if not self.in_points or unit == "unit-free":
            return share
        return share * self.span + (self.low if unit == "level" else 0)

    def figure(self, shares: Figure | None, unit: Unit) -> Figure | None:
        """A figure that was worked out on shares, in the game's own units."""
        if shares is None or not self.in_points or unit == "unit-free":
            return shares
        if unit == "odds":
            return None
        value, low, high = (self.number(n, unit) for n in (shares.value, shares.low, shares.high))
        # A level of 0 points comes from cancelling `low`, which leaves a rounding error.
        error = self.rounding * magnitude(self.share(0)) * self.span
        if shares.method == "exact" and unit == "level" and abs(value) < error:
            return exact(0)
        return Figure(value, low, high, shares.method)

    def show(self, share: float, unit: Unit = "level", decimals: int = 1, sign: str = "") -> str:
        """A chance as a percentage, or points to about the same part of their range."""
        if not self.in_points:
            return f"{share:{sign}z.{decimals}%}"
        decimals = max(0, decimals + 2 - floor(log10(self.span)))
        return f"{self.number(share, unit):{sign}z.{decimals}f}"

    def reword(self, text: str) -> str:
        """A label or a reason that speaks of wins, as it should read for this game."""
        if self.in_points:
            for wins, points in _WORDS_FOR_POINTS.items():
                text = text.replace(wins, points)
        return text


WINS: Final = Scale()


def scale_of(game: Game) -> Scale:
    """The game's `outcome_bounds`, which the checks on its rules have vetted."""
    bounds = getattr(game, "outcome_bounds", None)
    return WINS if bounds is None else Scale(float(bounds[0]), float(bounds[1]))
