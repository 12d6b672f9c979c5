"""A mechanic's chances of success, and the logistic curves nearest to them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate
from math import exp, pi, sqrt

import numpy as np
from scipy.optimize import minimize

from ludometer.measure.logits import expit
from ludometer.records.dice.mechanics import Die, Mechanic, explosions
from ludometer.support.arrays import Floats, Ints
from ludometer.support.errors import InputError

# Outcomes are whole, so reaching a difficulty is passing the point half below it.
_HALF_POINT = 0.5


@dataclass(frozen=True)
class Curve:
    """A logistic stand-in for an outcome, with its largest gap in the chance of success."""

    slope: float
    centre: float
    largest_gap: float

    def reaches(self, difficulties: Ints | Floats) -> Floats:
        """The chance of an outcome this high or higher."""
        return expit(self.slope * (self.centre - (difficulties - _HALF_POINT)))


@dataclass(frozen=True)
class Comparison:
    """`success` is skills × difficulties. Rolling under, a difficulty is the target."""

    mechanic: Mechanic
    roll_under: bool
    distribution: dict[int, float]
    mean: float
    deviation: float
    skills: list[int]
    difficulties: Ints
    success: Floats
    matched: Curve
    best: Curve | None
    notes: list[str]

    @property
    def row(self) -> int:
        """The place of the mechanic's own skill in `skills`."""
        return self.skills.index(self.mechanic.skill)

    @property
    def worth(self) -> Floats:
        """What one more point adds to the chance, for each skill but the last."""
        return np.diff(self.success, axis=0)

    def stand_in(self, curve: Curve, difficulties: Floats) -> Floats:
        """A curve's chances of success, to set beside the mechanic's."""
        return _success(curve.reaches, difficulties, self.roll_under)


def compare(mechanic: Mechanic, *, roll_under: bool = False) -> Comparison:
    """Tabulate a mechanic, and fit the logistic at its own skill."""
    if roll_under and not mechanic.adds_skill:
        raise InputError(
            f"--under needs dice with a modifier, such as 3d6, and {mechanic.name} has none. "
            "Turn its faces over instead: 4 or less on a d10 is as likely as 7 or more."
        )
    # Rolling under, skill comes off the roll.
    sign = -1 if roll_under else 1
    outcomes = {skill: mechanic.outcome(sign * skill) for skill in mechanic.skills()}
    lowest = min(die.min_outcome() for die in outcomes.values())
    highest = max(die.max_outcome() for die in outcomes.values())
    # From one that everybody makes to one that nobody does.
    difficulties = np.arange(lowest, highest + 2) - roll_under
    success = [_success(_reaching(die), difficulties, roll_under) for die in outcomes.values()]

    own = outcomes[mechanic.skill]
    mean, deviation = float(own.mean()), sqrt(own.variance())
    # Beyond these the dice are certain, and any curve only comes closer to them.
    span = np.arange(own.min_outcome(), own.max_outcome() + 2)
    chances = _reaching(own)(span)
    matched = _measured(pi / sqrt(3) / deviation, mean, span, chances)
    two_valued = len(own) == 2
    notes = []
    if two_valued:
        notes.append(
            f"{mechanic.name} has two outcomes, so no logistic fits best: steeper is always closer."
        )
    if mechanic.rerolled and not mechanic.rerolls_once:
        notes.append(
            f"In {mechanic.name} a die is rolled again until it shows another face. To roll it "
            "again only once, write ro."
        )
    if mechanic.explodes:
        depth = explosions(mechanic.sides)
        notes.append(
            f"In {mechanic.name} a die explodes at most {depth} times. The chance that it would go "
            f"on is {mechanic.sides ** -(depth + 1):.0e}."
        )
    return Comparison(
        mechanic,
        roll_under,
        {outcome: weight / own.denominator() for outcome, weight in own.items()},
        mean,
        deviation,
        list(outcomes),
        difficulties,
        np.array(success),
        matched,
        None if two_valued else _closest(matched, span, chances),
        notes,
    )


def _success(
    reaches: Callable[[Ints | Floats], Floats], difficulties: Ints | Floats, roll_under: bool
) -> Floats:
    return 1 - reaches(difficulties + 1) if roll_under else reaches(difficulties)


def _reaching(die: Die) -> Callable[[Ints | Floats], Floats]:
    """The exact chance of an outcome this high or higher, rounded once."""
    ways = list(accumulate(reversed(die.quantities()), initial=0))[::-1]
    chances = np.array([way / ways[0] for way in ways])
    return lambda difficulties: chances[np.searchsorted(die.outcomes(), difficulties)]


def _measured(slope: float, centre: float, difficulties: Ints, chances: Floats) -> Curve:
    curve = Curve(slope, centre, 0)
    return replace(curve, largest_gap=float(np.abs(curve.reaches(difficulties) - chances).max()))


def _closest(matched: Curve, difficulties: Ints, chances: Floats) -> Curve:
    """The curve whose largest gap is smallest. That gap has corners, so no gradient is used."""

    def moved(change: Floats) -> Curve:
        log_scale, shift = change.tolist()
        centre = matched.centre + shift / matched.slope
        return _measured(matched.slope * exp(log_scale), centre, difficulties, chances)

    change = np.zeros(2)
    # The simplex can collapse on a ridge, so it is opened again from where it stopped.
    for size in (0.2, -0.05, 0.01):
        simplex = change + size * np.array([[0, 0], [1, 0], [0, 1]])
        options = {"initial_simplex": simplex, "xatol": 1e-9, "fatol": 1e-12}
        change = minimize(
            lambda trial: moved(trial).largest_gap, change, method="Nelder-Mead", options=options
        ).x
    return moved(change)
