"""Whether players win together, at each other's cost, or neither, as games' outcomes show.

Outcomes are games × players, from 0 to 1. Those that differ only by rounding count as equal.
"""

from typing import Literal

import numpy as np

from ludometer.scale import ROUNDING, magnitude
from ludometer.support.arrays import Floats, Ints

Kind = Literal["duel", "team", "other"]


def is_team(outcomes: Floats, rounding: float = ROUNDING) -> bool:
    """Whether every player always gets the same outcome, as a lone player does."""
    return bool((np.ptp(outcomes, axis=1) <= rounding * magnitude(outcomes.max(axis=1))).all())


def is_duel(outcomes: Floats, rounding: float = ROUNDING) -> bool:
    """Whether there are two players, whose outcomes have a constant sum."""
    return outcomes.shape[1] == 2 and has_constant_sum(outcomes, rounding)


def has_constant_sum(outcomes: Floats, rounding: float = ROUNDING) -> bool:
    return bool(np.ptp(outcomes.sum(axis=1)) <= rounding * magnitude(outcomes.max()))


def kind_of(outcomes: Floats, rounding: float = ROUNDING) -> Kind:
    """What a sample of games shows. Players who only ever drew are not a team for that."""
    only_draws = outcomes.shape[1] > 1 and np.allclose(outcomes, 0.5)
    if is_team(outcomes, rounding) and not only_draws:
        return "team"
    return "duel" if is_duel(outcomes, rounding) else "other"


def sides_of(outcomes: Floats, rounding: float = ROUNDING) -> Ints:
    """A number for each player, which is the same for those who form a team."""
    players = range(outcomes.shape[1])
    firsts = [
        next(other for other in players if is_team(outcomes[:, [other, own]], rounding))
        for own in players
    ]
    return np.unique(firsts, return_inverse=True)[1]


def are_opposed(outcomes: Floats) -> bool:
    """Whether this is a duel once each player's outcomes are put in units of their own."""
    if outcomes.shape[1] != 2:
        return False
    (first, second), (rise, fall) = outcomes.T, np.ptp(outcomes, axis=0)
    if not (rise and fall):
        return bool(rise == fall)
    return _same((first - first.min()) * (fall / rise), second.max() - second, outcomes)


def are_partners(outcomes: Floats) -> bool:
    """`is_team` for a solver that works in units of the outcomes' range, however narrow."""
    return _same(outcomes, outcomes[:, :1], outcomes)


def _same(one: Floats, other: Floats, shares: Floats) -> bool:
    """Whether they differ by no more than rounding in the `shares` that they came from."""
    return bool(
        np.abs(one - other).max() <= ROUNDING * np.ptp(shares) + 4 * np.spacing(np.max(shares))
    )
