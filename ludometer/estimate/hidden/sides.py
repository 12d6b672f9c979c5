"""Who wins with whom, as a sample of games shows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ludometer.interests import is_duel, is_team, kind_of
from ludometer.scale import ROUNDING
from ludometer.support.arrays import Floats

Side = tuple[int, ...]
Kind = Literal["team", "duel", "other"]


@dataclass(frozen=True)
class Sides:
    """A "team" is one side. A "duel" is two, each with one result, which have a constant sum."""

    kind: Kind
    # For each seat: itself and its allies, who are all whose results do not go against its own.
    of: list[Side]


def find_sides(outcomes: Floats, rounding: float = ROUNDING) -> Sides:
    """From outcomes that are games × players."""
    seats = range(outcomes.shape[1])
    match kind_of(outcomes, rounding):
        case "team":
            return Sides("team", [tuple(seats) for _ in seats])
        case "duel":
            return Sides("duel", [(seat,) for seat in seats])
    allied = np.cov(outcomes.T) >= -(ROUNDING**2)
    sides = [tuple(np.flatnonzero(allies).tolist()) for allies in allied]
    distinct = list(dict.fromkeys(sides))
    united = all(is_team(outcomes[:, side], rounding) for side in distinct)
    opposed = is_duel(outcomes[:, [side[0] for side in distinct]], rounding)
    return Sides("duel" if united and opposed else "other", sides)
